#include "analyzer/extract/cfg.h"

struct visit {
	struct block *block;
	unsigned left; /* successors */
};

struct block *cfg_block(const struct cfg *cfg, LLVMBasicBlockRef llvm)
{
	union slot *slot = map_find(&cfg->blocks, KEY((uintptr_t)llvm));

	return slot ? slot->pointer : NULL;
}

static struct visit discover(struct cfg *cfg, LLVMBasicBlockRef llvm, struct arena *arena)
{
	struct block *block = NEW(arena, struct block, 1);

	block->llvm = llvm;
	map_put(arena, &cfg->blocks, KEY((uintptr_t)llvm))->pointer = block;
	return (struct visit){block, LLVMGetNumSuccessors(LLVMGetBasicBlockTerminator(llvm))};
}

/* Takes the successors last to first, so that the order follows the source. */
static int postorder(struct cfg *cfg, LLVMValueRef function, struct block **out,
		     struct arena *arena)
{
	struct visit *stack = NEW(arena, struct visit, LLVMCountBasicBlocks(function));
	int top = 0, count = 0;

	stack[top++] = discover(cfg, LLVMGetEntryBasicBlock(function), arena);
	while (top) {
		struct visit *v = &stack[top - 1];
		LLVMBasicBlockRef llvm;
		struct block *next;

		if (!v->left) {
			out[count++] = stack[--top].block;
			continue;
		}
		llvm = LLVMGetSuccessor(LLVMGetBasicBlockTerminator(v->block->llvm), --v->left);
		if (!cfg_block(cfg, llvm))
			stack[top++] = discover(cfg, llvm, arena);
		next = cfg_block(cfg, llvm);
		PUSH(arena, next->preds, next->pred_count, v->block);
	}
	for (int i = 0; i < count; i++)
		out[i]->order = count - 1 - i;
	return count;
}

/* Walks back from the header's back edges, stepping over the inner loops, which are known.
 * To get past the header that way is to find a second entry.
 */
static bool find_loop(struct block *header, struct arena *arena)
{
	struct block **stack = NULL;
	int top = 0;

	for (int i = 0; i < header->pred_count; i++)
		if (header->preds[i]->order >= header->order)
			PUSH(arena, stack, top, header->preds[i]);
	header->is_header = top;
	for (int at = 0; at < top; at++) {
		struct block *block = stack[at];

		while (block->around)
			block = block->around;
		if (block == header)
			continue;
		if (block->order < header->order)
			return false;
		block->around = header;
		for (int i = 0; i < block->pred_count; i++)
			PUSH(arena, stack, top, block->preds[i]);
	}
	return true;
}

bool cfg_build(struct cfg *cfg, LLVMValueRef function, struct arena *arena)
{
	struct block **blocks = NEW(arena, struct block *, LLVMCountBasicBlocks(function));
	int count = postorder(cfg, function, blocks, arena);

	for (int i = 0; i < count; i++)
		if (!find_loop(blocks[i], arena))
			return false;
	for (int i = 0; i < count; i++) {
		struct block **first = blocks[i]->around ? &blocks[i]->around->first : &cfg->first;

		blocks[i]->next = *first;
		*first = blocks[i];
	}
	return true;
}
