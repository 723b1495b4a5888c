#include "analyzer/ir.h"

#include <llvm-c/DebugInfo.h>
#include <stdlib.h>
#include <string.h>

LLVMValueRef first_instruction(LLVMValueRef function)
{
	LLVMBasicBlockRef entry = LLVMGetFirstBasicBlock(function);

	return entry ? LLVMGetFirstInstruction(entry) : NULL;
}

LLVMValueRef next_instruction(LLVMValueRef instruction)
{
	LLVMBasicBlockRef block;

	if (!instruction || LLVMGetNextInstruction(instruction))
		return instruction ? LLVMGetNextInstruction(instruction) : NULL;
	block = LLVMGetNextBasicBlock(LLVMGetInstructionParent(instruction));
	return block ? LLVMGetFirstInstruction(block) : NULL;
}

bool is_kernel(LLVMValueRef function)
{
	return LLVMGetFunctionCallConv(function) == LLVMSPIRKERNELCallConv &&
	       !LLVMIsDeclaration(function) && LLVMGetLinkage(function) != LLVMInternalLinkage &&
	       !strstr(name_of(function), "_block_invoke");
}

bool has_uniform_groups(LLVMValueRef kernel)
{
	static const char name[] = "uniform-work-group-size";
	LLVMAttributeRef uniform = LLVMGetStringAttributeAtIndex(kernel, LLVMAttributeFunctionIndex,
								 name, sizeof(name) - 1);
	unsigned length;

	return uniform && *LLVMGetStringAttributeValue(uniform, &length) == 't';
}

const char *name_of(LLVMValueRef value)
{
	size_t length;

	return LLVMGetValueName2(value, &length);
}

LLVMOpcode opcode_of(LLVMValueRef value)
{
	return LLVMIsAConstantExpr(value) ? LLVMGetConstOpcode(value)
					  : LLVMGetInstructionOpcode(value);
}

const char *callee_name(LLVMValueRef instruction)
{
	LLVMValueRef callee = LLVMIsACallInst(instruction) ? LLVMGetCalledValue(instruction) : NULL;

	return callee && LLVMIsAFunction(callee) ? name_of(callee) : "";
}

bool is_pointer(LLVMTypeRef type)
{
	return LLVMGetTypeKind(type) == LLVMPointerTypeKind;
}

enum space space_of(LLVMValueRef pointer)
{
	unsigned space = is_pointer(LLVMTypeOf(pointer))
				 ? LLVMGetPointerAddressSpace(LLVMTypeOf(pointer))
				 : SPACE_GENERIC;

	return space <= SPACE_GENERIC ? (enum space)space : SPACE_GLOBAL;
}

LLVMValueRef base_of(LLVMValueRef pointer)
{
	/* Unreachable code may define a pointer by itself. */
	for (int steps = 0; steps < 1000; steps++) {
		LLVMOpcode op = opcode_of(pointer);

		if (op != LLVMGetElementPtr && op != LLVMAddrSpaceCast && op != LLVMBitCast)
			break;
		pointer = LLVMGetOperand(pointer, 0);
	}
	return pointer;
}

LLVMValueRef switch_case(LLVMValueRef instruction, unsigned successor)
{
#if LLVM_VERSION_MAJOR >= 22
	return LLVMGetSwitchCaseValue(instruction, successor);
#else
	return LLVMGetOperand(instruction, 2 * successor);
#endif
}

LLVMTypeRef byval_type(LLVMValueRef function, unsigned index)
{
	LLVMAttributeRef byval = LLVMGetEnumAttributeAtIndex(
		function, index + 1, LLVMGetEnumAttributeKindForName("byval", 5));

	return byval ? LLVMGetTypeAttributeValue(byval) : NULL;
}

unsigned metadata_kind(LLVMValueRef value, const char *name)
{
	return LLVMGetMDKindIDInContext(LLVMGetTypeContext(LLVMTypeOf(value)), name, strlen(name));
}

LLVMValueRef metadata_of(LLVMValueRef value, const char *name)
{
	LLVMValueMetadataEntry *entries;
	LLVMValueRef node = NULL;
	size_t count;

	if (LLVMIsAInstruction(value))
		return LLVMGetMetadata(value, metadata_kind(value, name));
	entries = LLVMGlobalCopyAllMetadata(value, &count);
	for (unsigned i = 0; i < count; i++)
		if (LLVMValueMetadataEntriesGetKind(entries, i) == metadata_kind(value, name))
			node = LLVMMetadataAsValue(LLVMGetTypeContext(LLVMTypeOf(value)),
						   LLVMValueMetadataEntriesGetMetadata(entries, i));
	LLVMDisposeValueMetadataEntries(entries);
	return node;
}

LLVMValueRef metadata_item(LLVMValueRef node, unsigned index)
{
	return node && index < LLVMGetMDNodeNumOperands(node) ? LLVMGetOperand(node, index) : NULL;
}

unsigned member_count(LLVMTypeRef type)
{
	switch (LLVMGetTypeKind(type)) {
	case LLVMVectorTypeKind:
		return LLVMGetVectorSize(type);
	case LLVMArrayTypeKind:
		return LLVMGetArrayLength(type);
	case LLVMStructTypeKind:
		return LLVMCountStructElementTypes(type);
	default:
		return 0;
	}
}

LLVMTypeRef member_of(LLVMTargetDataRef layout, LLVMTypeRef type, unsigned index, int64_t *offset)
{
	if (LLVMGetTypeKind(type) == LLVMStructTypeKind) {
		*offset = (int64_t)LLVMOffsetOfElement(layout, type, index);
		return LLVMStructGetTypeAtIndex(type, index);
	}
	*offset = (int64_t)(index * LLVMABISizeOfType(layout, LLVMGetElementType(type)));
	return LLVMGetElementType(type);
}

struct gep_step gep_step(LLVMTargetDataRef layout, LLVMValueRef gep, int operand, LLVMTypeRef *type)
{
	struct gep_step step = {.index = LLVMGetOperand(gep, operand)};

	if (operand == 1) {
		*type = LLVMGetGEPSourceElementType(gep);
	} else if (LLVMGetTypeKind(*type) == LLVMStructTypeKind) {
		*type = member_of(layout, *type, LLVMConstIntGetZExtValue(step.index),
				  &step.offset);
		step.index = NULL;
		return step;
	} else {
		*type = LLVMGetElementType(*type);
	}
	step.stride = (int64_t)LLVMABISizeOfType(layout, *type);
	return step;
}
