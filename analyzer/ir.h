/* Small questions about LLVM IR, and the markers that preparation leaves for extraction. */
#ifndef ANALYZER_IR_H
#define ANALYZER_IR_H

#include <llvm-c/Core.h>
#include <llvm-c/Target.h>
#include <llvm/Config/llvm-config.h>
#include <stdbool.h>

#include "passes/base/text.h"
#include "passes/base/wide.h"
#include "passes/model/model.h"

#define FOR_FUNCTIONS(f, module) \
	for (LLVMValueRef f = LLVMGetFirstFunction(module); f; f = LLVMGetNextFunction(f))
#define FOR_USES(use, value) \
	for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use))

/* The body may erase the instruction. */
#define FOR_INSTRUCTIONS(i, function)                                                       \
	for (LLVMValueRef i = first_instruction(function), after_ = next_instruction(i); i; \
	     i = after_, after_ = next_instruction(i))

/* A call (pointer, size, enum touch) that stands for an access. Passes delete and split loads,
 * so a load itself only gives a value.
 */
#define TOUCH_PREFIX "reach.touch."
enum touch { TOUCH_READ, TOUCH_READ_PADDING, TOUCH_WRITE_PADDING };

/* A variable that has not been set holds what was loaded from this global. */
#define UNSET_NAME "reach.unset"

/* Metadata of a store to a lane: the size of the vector. */
#define LANE_MARK "reach.lane"

/* An attribute of a function that touches only private memory and constants. */
#define PRIVATE_MARK "reach.private"

LLVMValueRef first_instruction(LLVMValueRef function);
LLVMValueRef next_instruction(LLVMValueRef instruction);
bool is_kernel(LLVMValueRef function);
bool has_uniform_groups(LLVMValueRef kernel);
const char *name_of(LLVMValueRef value);

/* Of an instruction or a constant expression; else 0. */
LLVMOpcode opcode_of(LLVMValueRef value);

/* "" unless it calls a function by name. */
const char *callee_name(LLVMValueRef instruction);

bool is_pointer(LLVMTypeRef type);
enum space space_of(LLVMValueRef pointer);

/* The pointer without its offsets and casts. */
LLVMValueRef base_of(LLVMValueRef pointer);

/* The value that leads to a successor other than the default. */
LLVMValueRef switch_case(LLVMValueRef instruction, unsigned successor);

/* The type that an argument passed by value has, or NULL. */
LLVMTypeRef byval_type(LLVMValueRef function, unsigned index);

unsigned metadata_kind(LLVMValueRef value, const char *name);
LLVMValueRef metadata_of(LLVMValueRef value, const char *name);

/* Operand "index" of a metadata node, or NULL. */
LLVMValueRef metadata_item(LLVMValueRef node, unsigned index);

/* The number of members of a vector, array or struct, and the type and offset of one. */
unsigned member_count(LLVMTypeRef type);
LLVMTypeRef member_of(LLVMTargetDataRef layout, LLVMTypeRef type, unsigned index, int64_t *offset);

/* One index of a GEP adds offset + stride * index. */
struct gep_step {
	LLVMValueRef index; /* NULL for a field */
	int64_t offset, stride;
};

/* For operand 1, 2, ... in turn; "*type" follows what the GEP points to. */
struct gep_step gep_step(LLVMTargetDataRef layout, LLVMValueRef gep, int operand,
			 LLVMTypeRef *type);

#endif
