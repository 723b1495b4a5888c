/* Traces a verdict on a footprint back to an access and a work-item, after launch_evaluate. */
#ifndef PASSES_PLAN_VERDICT_H
#define PASSES_PLAN_VERDICT_H

#include "passes/plan/launch.h"

/* An access that keeps a footprint from being exact, and why. NULL if only a budget did. */
const struct piece *loosest_piece(struct launch *l, int object, int kind);

/* An access that certainly touches some of the bytes, and the first work-item with which it does,
 * by its global id. NULL "bytes" are those outside the object. NULL if there is none.
 */
const struct access *find_witness(struct launch *l, int object, int kind, const region *bytes,
				  uint64_t item[3]);

/* An access that may do so, with such a work-item or without; or NULL. */
const struct access *find_possible_witness(struct launch *l, int object, int kind,
					   const region *bytes, uint64_t item[3]);
const struct access *find_suspect(struct launch *l, int object, int kind, const region *bytes);

/* The access whose bytes lie farthest apart, or else the one that lies farthest on; or NULL. */
const struct access *widest_access(struct launch *l, int object);

/* REACH_ERROR_BOUNDS, with the witness in its message. */
reach_status refuse_outside(struct launch *l, int object, int kind, reach_error *err);

#endif
