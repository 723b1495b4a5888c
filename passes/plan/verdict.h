/* Traces a verdict on a footprint back to an access and a work-item, after launch_evaluate. */
#ifndef PASSES_PLAN_VERDICT_H
#define PASSES_PLAN_VERDICT_H

#include "passes/plan/launch.h"

/* An access that keeps a footprint from being exact, and why. NULL if only a budget did. */
const struct piece *loosest_piece(struct launch *l, int object, int kind);

/* For a footprint that certainly leaves its object: the access, and the first work-item with
 * which it does, by its global id. NULL if memory runs out.
 */
const struct access *outside_witness(struct launch *l, int object, int kind, uint64_t item[3]);

/* REACH_ERROR_BOUNDS, with the witness in its message. */
reach_status refuse_outside(struct launch *l, int object, int kind, reach_error *err);

#endif
