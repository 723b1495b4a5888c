#include "passes/schedule/costs.h"

#include "passes/base/wide.h"

/* Until the device is measured, gaps that are cheap even for memcpy. */
static const struct gaps least_gaps = {48, 8192};

/* A noisy measurement must not multiply the traffic. */
enum { MAX_GAP_FACTOR = 16 };

enum way best_way(const struct costs *c, enum direction direction, struct load load, bool is_pinned)
{
	if (is_pinned)
		return WAY_PINNED;
	return cost_seconds(&c->of[WAY_STAGED][direction], load) <
			       cost_seconds(&c->of[WAY_PAGEABLE][direction], load)
		       ? WAY_STAGED
		       : WAY_PAGEABLE;
}

static int64_t gap_for(double seconds, double per_byte, int64_t least)
{
	double bytes = seconds / per_byte;

	return bytes > (double)least ? (int64_t)MIN(bytes, (double)(MAX_GAP_FACTOR * least))
				     : least;
}

/* By the cheapest row and the dearest byte, so that closing a gap pays whichever way is taken. */
struct gaps cheap_gaps(const struct costs *c)
{
	const struct cost *cheap = &c->of[WAY_PINNED][UP];
	double per_byte = c->of[WAY_PAGEABLE][UP].per_byte;

	if (!c->are_measured)
		return least_gaps;
	return (struct gaps){gap_for(cheap->per_row, per_byte, least_gaps.row),
			     gap_for(cheap->fixed / 2, per_byte, least_gaps.box)};
}
