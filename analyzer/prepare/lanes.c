/* Clang lowers `p[i].y = v` to a load of the vector, an insertion and a store, all through one
 * pointer value. After promotion that could no longer be told from a real load and store.
 */
#include "analyzer/prepare/prepare.h"

static bool is_load_of(LLVMValueRef value, LLVMValueRef pointer)
{
	return value && LLVMIsALoadInst(value) && LLVMGetOperand(value, 0) == pointer;
}

static bool has_one_use(LLVMValueRef value)
{
	return LLVMGetFirstUse(value) && !LLVMGetNextUse(LLVMGetFirstUse(value));
}

static void store_lane(struct editor *e, LLVMValueRef store, LLVMValueRef element,
		       LLVMValueRef lane)
{
	LLVMValueRef pointer = LLVMBuildGEP2(e->builder, LLVMTypeOf(element),
					     LLVMGetOperand(store, 1), &lane, 1, "");

	add_mark(e, LLVMBuildStore(e->builder, element, pointer), LANE_MARK,
		 (int64_t)LLVMABISizeOfType(e->layout, LLVMTypeOf(LLVMGetOperand(store, 0))));
}

/* Whether nothing but shuffles lies between the load and the store. */
static bool is_adjacent(LLVMValueRef load, LLVMValueRef store)
{
	LLVMValueRef at = LLVMGetPreviousInstruction(store);

	while (at && at != load && (LLVMIsAShuffleVectorInst(at) || LLVMIsAInsertElementInst(at)))
		at = LLVMGetPreviousInstruction(at);
	return at == load;
}

void split_lane_store(struct editor *e, LLVMValueRef store)
{
	LLVMValueRef value = LLVMGetOperand(store, 0), pointer = LLVMGetOperand(store, 1), load;
	bool shuffles = LLVMIsAShuffleVectorInst(value);
	int lanes = (int)member_count(LLVMTypeOf(value));

	if (!lanes || space_of(pointer) == SPACE_PRIVATE)
		return;
	/* A store to every lane, as to p[i].wzyx, leaves its load unused. */
	load = LLVMGetPreviousInstruction(shuffles ? value : store);
	if (is_load_of(load, pointer) && !LLVMGetFirstUse(load))
		LLVMInstructionEraseFromParent(load);
	if ((!shuffles && !LLVMIsAInsertElementInst(value)) ||
	    starts_with(name_of(value), "vecinit"))
		return;
	load = LLVMGetOperand(value, 0);
	if (!is_load_of(load, pointer) || !has_one_use(load) || !has_one_use(value) ||
	    !is_adjacent(load, store))
		return;
	for (int i = 0; shuffles && i < lanes; i++)
		if (LLVMGetMaskValue(value, i) != i && LLVMGetMaskValue(value, i) < lanes)
			return;
	edit_before(e, store);
	if (!shuffles)
		store_lane(e, store, LLVMGetOperand(value, 1), LLVMGetOperand(value, 2));
	for (int i = 0; shuffles && i < lanes; i++) {
		int from = LLVMGetMaskValue(value, i) - lanes;

		if (from >= 0)
			store_lane(e, store,
				   LLVMBuildExtractElement(e->builder, LLVMGetOperand(value, 1),
							   int64_of(e, from), ""),
				   int64_of(e, i));
	}
	LLVMInstructionEraseFromParent(store);
	LLVMInstructionEraseFromParent(value);
	LLVMInstructionEraseFromParent(load);
}
