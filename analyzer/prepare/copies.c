/* Struct copies. Drivers may skip padding and fields that were never set, so each field is stored
 * by itself, and the whole struct is marked as possibly written.
 */
#include "analyzer/prepare/prepare.h"

enum { MAX_FIELDS = 2048, MAX_SPELLED_ARRAY = 64 };

struct copy {
	struct editor *e;
	LLVMValueRef to, from;
	LLVMValueRef layout; /* Clang's list of (offset, size, tag) for the fields, or NULL */
	int64_t copied;
	int fields;
};

static int64_t layout_item(const struct copy *c, unsigned index)
{
	return (int64_t)LLVMConstIntGetZExtValue(metadata_item(c->layout, index));
}

/* LLVM's type spells some padding as arrays of bytes, which Clang's list leaves out. */
static bool is_data(const struct copy *c, int64_t offset)
{
	for (unsigned i = 0; metadata_item(c->layout, i); i += 3)
		if (offset >= layout_item(c, i) &&
		    offset < layout_item(c, i) + layout_item(c, i + 1))
			return true;
	return !c->layout;
}

/* A volatile memcpy stands for one whose padding is not known. */
static void copy_bytes(struct copy *c, int64_t offset, int64_t size, bool is_dense)
{
	struct editor *e = c->e;
	LLVMValueRef call = LLVMBuildMemCpy(e->builder, byte_offset(e, c->to, offset), 1,
					    byte_offset(e, c->from, offset), 1, int64_of(e, size));

	LLVMSetOperand(call, 3, LLVMConstInt(LLVMInt1TypeInContext(e->context), !is_dense, false));
	c->copied += size;
}

static void copy_field(struct copy *c, LLVMTypeRef type, int64_t offset)
{
	struct editor *e = c->e;
	LLVMValueRef load = LLVMBuildLoad2(e->builder, type, byte_offset(e, c->from, offset), "");

	LLVMBuildStore(e->builder, load, byte_offset(e, c->to, offset));
	c->copied += (int64_t)LLVMStoreSizeOfType(e->layout, type);
	c->fields++;
}

static int64_t data_size(LLVMTargetDataRef layout, LLVMTypeRef type)
{
	int64_t size = 0;

	if (LLVMGetTypeKind(type) == LLVMArrayTypeKind)
		return member_count(type) * data_size(layout, LLVMGetElementType(type));
	if (LLVMGetTypeKind(type) != LLVMStructTypeKind)
		return (int64_t)LLVMStoreSizeOfType(layout, type);
	for (unsigned i = 0; i < member_count(type); i++)
		size += data_size(layout, LLVMStructGetTypeAtIndex(type, i));
	return size;
}

static void copy_members(struct copy *c, LLVMTypeRef type, int64_t offset)
{
	LLVMTargetDataRef layout = c->e->layout;
	int64_t size = (int64_t)LLVMABISizeOfType(layout, type);
	bool is_array = LLVMGetTypeKind(type) == LLVMArrayTypeKind,
	     is_dense = data_size(layout, type) == size;

	if (LLVMGetTypeKind(type) != LLVMStructTypeKind && !is_data(c, offset))
		return;
	if (!is_array && LLVMGetTypeKind(type) != LLVMStructTypeKind) {
		copy_field(c, type, offset);
	} else if (is_array && ((is_dense && member_count(type) > MAX_SPELLED_ARRAY) ||
				c->fields + member_count(type) > MAX_FIELDS)) {
		copy_bytes(c, offset, size, is_dense);
	} else {
		for (unsigned i = 0; i < member_count(type); i++) {
			int64_t at;
			LLVMTypeRef member = member_of(layout, type, i, &at);

			copy_members(c, member, offset + at);
		}
	}
}

/* The type that a pointer was made for, if it has this size. */
static LLVMTypeRef pointee(LLVMTargetDataRef layout, LLVMValueRef pointer, int64_t size)
{
	LLVMTypeRef type = NULL;

	while (opcode_of(pointer) == LLVMAddrSpaceCast)
		pointer = LLVMGetOperand(pointer, 0);
	if (LLVMIsAAllocaInst(pointer))
		type = LLVMGetAllocatedType(pointer);
	else if (LLVMIsAGlobalVariable(pointer))
		type = LLVMGlobalGetValueType(pointer);
	for (int i = 1; opcode_of(pointer) == LLVMGetElementPtr && i < LLVMGetNumOperands(pointer);
	     i++)
		gep_step(layout, pointer, i, &type);
	return type && (int64_t)LLVMABISizeOfType(layout, type) == size ? type : NULL;
}

void expand_copy(struct editor *e, LLVMValueRef call)
{
	struct copy c = {e,
			 LLVMGetOperand(call, 0),
			 LLVMGetOperand(call, 1),
			 metadata_of(call, "tbaa.struct"),
			 0,
			 0};
	LLVMValueRef length = LLVMGetOperand(call, 2);
	LLVMTypeRef type;
	int64_t size;

	edit_before(e, call);
	add_touch(e, c.from, length, TOUCH_READ);
	if (space_of(c.to) == SPACE_PRIVATE || !LLVMIsAConstantInt(length))
		return;
	size = (int64_t)LLVMConstIntGetZExtValue(length);
	type = pointee(e->layout, c.to, size);
	type = type ? type : pointee(e->layout, c.from, size);
	if (type && starts_with(callee_name(call), "llvm.memcpy"))
		copy_members(&c, type, 0);
	else if (!c.layout)
		copy_bytes(&c, 0, size, false);
	for (unsigned i = 0; !type && metadata_item(c.layout, i); i += 3)
		copy_bytes(&c, layout_item(&c, i), layout_item(&c, i + 1), true);
	if (c.copied < size)
		add_touch(e, c.to, length, TOUCH_WRITE_PADDING);
	LLVMInstructionEraseFromParent(call);
}
