/* Finds two work-groups that certainly touch one byte, of which one writes it. */
#ifndef PASSES_PLAN_CONFLICT_H
#define PASSES_PLAN_CONFLICT_H

#include "passes/plan/launch.h"

/* Where an object lies. Those without a "memory" are not looked at. */
struct placement {
	const void *memory;
	int64_t origin;
};

struct party {
	int object, kind;
	const struct access *access;
	uint64_t item[3];
};

/* Cuts each dimension after its first step of "steps" work-items, before its last, and into
 * "parts" parts, and compares the two sides of each cut, leaving "gap" work-items out between them.
 * "l" has the launch's arguments.
 */
bool find_conflict(struct launch *l, const struct geometry *g, const struct placement *placements,
		   const uint64_t steps[3], uint64_t gap, int parts, struct party parties[2]);

#endif
