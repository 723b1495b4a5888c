/* Inlining folds what LLVM takes for undefined, such as x / 0 or x + 1 > x, and a driver may not.
 * So the operands of such operations pass through a call until it is done.
 */
#include "analyzer/clang/shim.h"
#include "analyzer/prepare/prepare.h"

#define SHIELD_NAME "reach.shield"

static bool may_be_undefined(LLVMValueRef instruction)
{
	switch (opcode_of(instruction)) {
	case LLVMUDiv:
	case LLVMSDiv:
	case LLVMURem:
	case LLVMSRem:
	case LLVMFPToUI:
	case LLVMFPToSI:
		return true;
	default:
		return has_no_signed_wrap(instruction);
	}
}

void shield_operands(struct editor *e, LLVMValueRef instruction)
{
	for (int i = 0; may_be_undefined(instruction) && i < LLVMGetNumOperands(instruction); i++) {
		LLVMValueRef operand = LLVMGetOperand(instruction, i),
			     shield = LLVMGetNamedFunction(e->module, SHIELD_NAME);
		LLVMTypeRef type = LLVMTypeOf(operand);

		type = LLVMFunctionType(type, &type, 1, false);
		edit_before(e, instruction);
		LLVMSetOperand(
			instruction, i,
			LLVMBuildCall2(e->builder, type,
				       shield ? shield
					      : LLVMAddFunction(e->module, SHIELD_NAME, type),
				       &operand, 1, ""));
	}
}

void drop_shields(LLVMModuleRef module)
{
	LLVMValueRef shield = LLVMGetNamedFunction(module, SHIELD_NAME);

	while (shield && LLVMGetFirstUse(shield)) {
		LLVMValueRef call = LLVMGetUser(LLVMGetFirstUse(shield));

		LLVMReplaceAllUsesWith(call, LLVMGetOperand(call, 0));
		LLVMInstructionEraseFromParent(call);
	}
}
