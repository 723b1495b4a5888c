#include <llvm-c/DebugInfo.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <stdio.h>

#include "analyzer/prepare/prepare.h"

struct editor editor_of(LLVMModuleRef module, struct arena *arena)
{
	LLVMContextRef context = LLVMGetModuleContext(module);

	return (struct editor){module, context, LLVMGetModuleDataLayout(module),
			       LLVMCreateBuilderInContext(context), arena};
}

void run_passes(LLVMModuleRef module, const char *pipeline)
{
	LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
	LLVMErrorRef error = LLVMRunPasses(module, pipeline, NULL, options);

	if (error)
		die(EXIT_REFUSED, "LLVM cannot run %s: %s", pipeline, LLVMGetErrorMessage(error));
	LLVMDisposePassBuilderOptions(options);
}

void edit_before(struct editor *e, LLVMValueRef instruction)
{
	LLVMPositionBuilderBefore(e->builder, instruction);
	LLVMSetCurrentDebugLocation2(e->builder, LLVMInstructionGetDebugLoc(instruction));
}

LLVMValueRef int64_of(struct editor *e, int64_t value)
{
	return LLVMConstInt(LLVMInt64TypeInContext(e->context), (uint64_t)value, true);
}

LLVMValueRef byte_offset(struct editor *e, LLVMValueRef pointer, int64_t offset)
{
	LLVMValueRef index = int64_of(e, offset);

	return offset ? LLVMBuildGEP2(e->builder, LLVMInt8TypeInContext(e->context), pointer,
				      &index, 1, "")
		      : pointer;
}

void add_touch(struct editor *e, LLVMValueRef pointer, LLVMValueRef size, enum touch touch)
{
	LLVMTypeRef int64 = LLVMInt64TypeInContext(e->context),
		    params[] = {LLVMTypeOf(pointer), int64, int64};
	LLVMTypeRef type = LLVMFunctionType(LLVMVoidTypeInContext(e->context), params, 3, false);
	LLVMValueRef function;
	char name[32];

	if (space_of(pointer) == SPACE_PRIVATE)
		return;
	snprintf(name, sizeof(name), TOUCH_PREFIX "%u", LLVMGetPointerAddressSpace(params[0]));
	function = LLVMGetNamedFunction(e->module, name);
	LLVMBuildCall2(
		e->builder, type, function ? function : LLVMAddFunction(e->module, name, type),
		(LLVMValueRef[]){pointer, LLVMBuildZExtOrBitCast(e->builder, size, int64, ""),
				 int64_of(e, touch)},
		3, "");
}

void add_mark(struct editor *e, LLVMValueRef instruction, const char *name, int64_t value)
{
	LLVMMetadataRef item = LLVMValueAsMetadata(int64_of(e, value));

	LLVMSetMetadata(
		instruction, metadata_kind(instruction, name),
		LLVMMetadataAsValue(e->context, LLVMMDNodeInContext2(e->context, &item, 1)));
}
