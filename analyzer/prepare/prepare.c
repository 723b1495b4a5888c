/* Inlining and promotion, and little more: an optimiser deletes accesses that a driver performs. */
#include "analyzer/prepare/prepare.h"

#include <string.h>

static void remove_attribute(LLVMValueRef value, const char *name)
{
	unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));

	if (LLVMIsAFunction(value))
		LLVMRemoveEnumAttributeAtIndex(value, LLVMAttributeFunctionIndex, kind);
	else
		LLVMRemoveCallSiteEnumAttribute(value, LLVMAttributeFunctionIndex, kind);
}

static LLVMValueRef unset_memory(struct editor *e)
{
	LLVMValueRef unset = LLVMGetNamedGlobal(e->module, UNSET_NAME);

	return unset ? unset
		     : LLVMAddGlobal(e->module,
				     LLVMArrayType(LLVMInt8TypeInContext(e->context), 1 << 30),
				     UNSET_NAME);
}

/* Promotion would fold an undefined value into whatever it is joined with. */
static void fill_unset(struct editor *e, LLVMValueRef pointer, LLVMTypeRef type, LLVMValueRef size)
{
	if (type && (!member_count(type) || LLVMGetTypeKind(type) == LLVMVectorTypeKind))
		LLVMBuildStore(e->builder, LLVMBuildLoad2(e->builder, type, unset_memory(e), ""),
			       pointer);
	else
		LLVMBuildMemCpy(e->builder, pointer, 1, unset_memory(e), 1,
				size ? size
				     : int64_of(e, (int64_t)LLVMABISizeOfType(e->layout, type)));
}

/* Clang marks where a variable comes into being by zeroing it. */
static bool replace_auto_init(struct editor *e, LLVMValueRef instruction)
{
	bool is_store = LLVMIsAStoreInst(instruction);

	if ((!is_store && !starts_with(callee_name(instruction), "llvm.mem")) ||
	    !metadata_of(instruction, "annotation"))
		return false;
	edit_before(e, instruction);
	fill_unset(e, LLVMGetOperand(instruction, is_store),
		   is_store ? LLVMTypeOf(LLVMGetOperand(instruction, 0)) : NULL,
		   is_store ? NULL : LLVMGetOperand(instruction, 2));
	LLVMInstructionEraseFromParent(instruction);
	return true;
}

/* Whether the variable is filled as soon as it exists, as a parameter's copy is. */
static bool is_initialised(LLVMValueRef alloca)
{
	FOR_USES (use, alloca) {
		LLVMValueRef user = LLVMGetUser(use);

		if (metadata_of(user, "annotation") ||
		    (LLVMIsAStoreInst(user) && LLVMIsAArgument(LLVMGetOperand(user, 0))))
			return true;
	}
	return false;
}

/* Clang has folded a constant such as 1 / 0, and promotion would take it for any other value. */
static void replace_poison(struct editor *e, LLVMValueRef instruction)
{
	for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
		LLVMValueRef operand = LLVMGetOperand(instruction, i);

		if (!LLVMIsPoison(operand) ||
		    LLVMGetTypeKind(LLVMTypeOf(operand)) != LLVMIntegerTypeKind)
			continue;
		edit_before(e, LLVMIsAPHINode(instruction)
				       ? LLVMGetBasicBlockTerminator(
						 LLVMGetIncomingBlock(instruction, i))
				       : instruction);
		LLVMSetOperand(
			instruction, i,
			LLVMBuildLoad2(e->builder, LLVMTypeOf(operand), unset_memory(e), ""));
	}
}

static void mark_load(struct editor *e, LLVMValueRef load)
{
	LLVMValueRef pointer = LLVMGetOperand(load, 0);
	int64_t size = (int64_t)LLVMStoreSizeOfType(e->layout, LLVMTypeOf(load));
	int64_t padded = (int64_t)LLVMABISizeOfType(e->layout, LLVMTypeOf(load));

	if (space_of(pointer) == SPACE_PRIVATE)
		return;
	if (starts_with(name_of(load), "loadVec")) /* three lanes, loaded as four */
		size = size / 4 * 3;
	edit_before(e, load);
	add_touch(e, pointer, int64_of(e, size), TOUCH_READ);
	if (padded > size)
		add_touch(e, byte_offset(e, pointer, size), int64_of(e, padded - size),
			  TOUCH_READ_PADDING);
}

/* A kernel may change a struct that it is given by value. */
static void copy_struct_args(struct editor *e, LLVMValueRef kernel)
{
	for (unsigned i = 0; i < LLVMCountParams(kernel); i++) {
		LLVMTypeRef type = byval_type(kernel, i);
		LLVMValueRef copy;

		if (!type)
			continue;
		edit_before(e, first_instruction(kernel));
		copy = LLVMBuildAlloca(e->builder, type, name_of(LLVMGetParam(kernel, i)));
		LLVMReplaceAllUsesWith(LLVMGetParam(kernel, i), copy);
		LLVMBuildMemCpy(e->builder, copy, 1, LLVMGetParam(kernel, i), 1,
				int64_of(e, (int64_t)LLVMABISizeOfType(e->layout, type)));
	}
}

static void mark_function(struct editor *e, LLVMValueRef function)
{
	LLVMValueRef body = first_instruction(function);

	remove_attribute(function, "optnone");
	remove_attribute(function, "noinline");
	remove_attribute(function, "alwaysinline");
	while (LLVMIsAAllocaInst(body))
		body = LLVMGetNextInstruction(body);
	for (LLVMValueRef i = first_instruction(function); LLVMIsAAllocaInst(i);
	     i = LLVMGetNextInstruction(i)) {
		edit_before(e, body);
		if (!is_initialised(i))
			fill_unset(e, i, LLVMGetAllocatedType(i), NULL);
	}
	FOR_INSTRUCTIONS (i, function) {
		replace_poison(e, i);
		/* Nothing else can see a private variable, volatile or not. */
		if ((LLVMIsALoadInst(i) || LLVMIsAStoreInst(i)) &&
		    space_of(LLVMGetOperand(i, !LLVMIsALoadInst(i))) == SPACE_PRIVATE)
			LLVMSetVolatile(i, false);
		if (!replace_auto_init(e, i) && LLVMIsAStoreInst(i))
			split_lane_store(e, i);
	}
	FOR_INSTRUCTIONS (i, function) {
		const char *callee = callee_name(i);

		if (LLVMGetFirstUse(function))
			shield_operands(e, i);
		if (LLVMIsALoadInst(i)) {
			mark_load(e, i);
		} else if (starts_with(callee, "llvm.memcpy") ||
			   starts_with(callee, "llvm.memmove")) {
			expand_copy(e, i);
		} else if (*callee && !starts_with(callee, "llvm.")) {
			remove_attribute(i, "noinline");
			remove_attribute(i, "memory"); /* or an unused vload would go */
			remove_attribute(LLVMGetCalledValue(i), "memory");
		}
	}
	if (is_kernel(function))
		copy_struct_args(e, function);
}

/* A generic pointer may turn out to be to a private variable, which its marker then pins. */
static bool drop_private_touches(LLVMModuleRef module)
{
	LLVMValueRef touch = LLVMGetNamedFunction(module, TOUCH_PREFIX "4");
	bool dropped = false;

	for (LLVMUseRef use = touch ? LLVMGetFirstUse(touch) : NULL, next; use; use = next) {
		LLVMValueRef call = LLVMGetUser(use);

		next = LLVMGetNextUse(use);
		if (LLVMIsAAllocaInst(base_of(LLVMGetOperand(call, 0)))) {
			LLVMInstructionEraseFromParent(call);
			dropped = true;
		}
	}
	return dropped;
}

void promote(LLVMModuleRef module)
{
	do
		run_passes(module, "function(sroa)");
	while (drop_private_touches(module));
}

void prepare_module(LLVMModuleRef module, const char *only, struct arena *arena)
{
	struct editor e = editor_of(module, arena);
	LLVMValueRef wanted = only ? LLVMGetNamedFunction(module, only) : NULL;

	if (wanted && !is_kernel(wanted))
		wanted = NULL; /* so that the caller can list the kernels that there are */
	FOR_FUNCTIONS (function, module)
		if (!LLVMIsDeclaration(function) &&
		    (wanted ? function != wanted : !is_kernel(function)))
			LLVMSetLinkage(function, LLVMInternalLinkage);
	run_passes(module, "globaldce");
	FOR_FUNCTIONS (function, module)
		if (!LLVMIsDeclaration(function))
			mark_function(&e, function);
	run_passes(module, "function(sroa)");
	choose_inlining(&e);
	/* Promotion takes more than linear time, so most of it is done in the callees. */
	run_passes(module, "cgscc(inline<only-mandatory>,function(sroa)),globaldce");
	drop_shields(module);
	promote(module);
	LLVMDisposeBuilder(e.builder);
}
