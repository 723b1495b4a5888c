/* A kernel's footprints for all launches that agree on some inputs and are near on the rest. */
#ifndef PASSES_PLAN_PLAN_H
#define PASSES_PLAN_PLAN_H

#include "passes/plan/piece.h"

/* Budgets, in operations. Past any of them the answer is coarser, and still sound. */
struct effort {
	long relation; /* building a plan */
	long enumeration; /* running work-items one by one, for a plan */
	long boxes; /* of one buffer */
	long region; /* joining the boxes of one buffer */
};

struct parameter {
	struct source source;
	struct range range;
};

/* The union of the pieces that one shift moves and no parameter reshapes, as in a harvest. */
struct shape {
	poly shift; /* or NULL */
	region regions[2][2];
};

/* The pieces of one object. */
struct share {
	struct piece *pieces;
	struct shape *shapes;
	int count, shape_count;
	uint64_t parameters; /* that its pieces depend on, by input_bit */
};

struct plan {
	struct arena arena;
	const struct model *model;
	uint64_t fixed;
	uint64_t *inputs; /* of the launch that it was built for */
	bool free_local;
	struct parameter *parameters; /* from index 1 */
	int parameter_count;
	wide *values; /* of the parameters, set by plan_bind */
	uint64_t changed; /* those that it has changed, by input_bit; the caller clears it */
	struct share *shares;
};

/* Builds for "inputs", with as few of them fixed besides "*fixed" as keeps things affine, and adds
 * those to "*fixed". "harvest" is scratch. Returns NULL if memory runs out.
 */
struct plan *plan_build(const struct model *m, const uint64_t *inputs, bool free_local,
			uint64_t *fixed, const struct effort *effort, struct harvest *harvest);
void plan_free(struct plan *plan);

/* Whether the plan serves the launch that the interpreter is set to. */
bool plan_bind(struct plan *plan, struct interpreter *in, bool free_local);

/* Empties the harvest into regions. One that was too costly to join becomes its hull. */
void harvest_take(struct harvest *harvest, region out[2][2]);

#endif
