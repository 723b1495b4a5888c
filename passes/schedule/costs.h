/* What copies between the host and one device take, as measured there. */
#ifndef PASSES_SCHEDULE_COSTS_H
#define PASSES_SCHEDULE_COSTS_H

#include "passes/region/region.h"

enum direction { UP, DOWN };

enum way {
	WAY_PAGEABLE, /* from ordinary memory, by the driver */
	WAY_PINNED,
	WAY_STAGED, /* from ordinary memory through pinned, by several threads */
	WAY_BOUNCED, /* the same by the calling thread */
	WAYS
};

/* In seconds. */
struct cost {
	double fixed, per_byte, per_row;
};

struct costs {
	bool are_measured;
	struct cost of[WAYS][2];
};

struct load {
	double bytes, rows;
};

static inline struct load load_of(const region *r)
{
	return (struct load){(double)region_bytes(r), (double)region_runs(r)};
}

static inline double cost_seconds(const struct cost *c, struct load load)
{
	return load.rows ? c->fixed + c->per_byte * load.bytes + c->per_row * load.rows : 0;
}

/* For memory that is pinned, or else the quicker of the driver and staging. */
enum way best_way(const struct costs *c, enum direction direction, struct load load,
		  bool is_pinned);

/* The widest gaps that are cheaper to copy than to skip: between rows, and between commands. */
struct gaps {
	int64_t row, box;
};

struct gaps cheap_gaps(const struct costs *c);

#endif
