/* Compiles the conjuncts of an access into the pieces of a plan. */
#ifndef PASSES_PLAN_COMPILE_H
#define PASSES_PLAN_COMPILE_H

#include "passes/plan/plan.h"
#include "passes/relation/search.h"

struct compiler {
	struct builder *b;
	struct plan *plan;
	struct arena *scratch;
	struct map parameters; /* from the builder's variables to the plan's parameters */
	const struct access *access;
	unsigned kinds;
};

/* Appends a piece of the compiler's access to its object's share. */
struct piece *add_piece(struct compiler *c, const struct doubt *doubt);

void compile_access(struct compiler *c);

/* Gives the plan every parameter whose range the builder has relied on. */
void compile_parameters(struct compiler *c);

#endif
