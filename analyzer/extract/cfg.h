/* The reachable blocks of a function, and its natural loops. */
#ifndef ANALYZER_EXTRACT_CFG_H
#define ANALYZER_EXTRACT_CFG_H

#include <llvm-c/Core.h>
#include <stdbool.h>

#include "passes/base/map.h"

struct block {
	LLVMBasicBlockRef llvm;
	int order; /* in reverse postorder */
	struct block **preds;
	int pred_count;
	bool is_header;
	struct block *around; /* the header of the innermost loop around it, other than its own */
	struct block *first,
		*next; /* a header's members, in order, with inner loops as their headers */

	struct edge *edges; /* flow.c: those that lead here */
	int edge_count;
};

struct cfg {
	struct map blocks;
	struct block *first; /* of the outermost level */
};

/* Returns false if a loop has several entries. */
bool cfg_build(struct cfg *cfg, LLVMValueRef function, struct arena *arena);
struct block *cfg_block(const struct cfg *cfg, LLVMBasicBlockRef llvm);

#endif
