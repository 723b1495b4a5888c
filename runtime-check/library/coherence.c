#include "runtime-check/library/coherence.h"

#include "runtime-check/library/transfer.h"

static enum memory other_than(enum memory memory)
{
	return memory == MEMORY_HOST ? MEMORY_DEVICE : MEMORY_HOST;
}

void coherence_free(struct coherence *c)
{
	for (int m = 0; m < MEMORY_COUNT; m++) {
		region_free(&c->stale[m]);
		region_free(&c->held[m]);
		region_free(&c->held_to_write[m]);
	}
	region_free(&c->scratch[0]);
	region_free(&c->scratch[1]);
}

static bool meet(struct coherence *c, const region *a, const region *b)
{
	if (region_is_empty(b))
		return false;
	region_combine(&c->scratch[0], a, REGION_INTERSECT, b, NULL);
	return !region_is_empty(&c->scratch[0]);
}

void coherence_plan(struct coherence *c, enum memory to, const region *needed, region *out)
{
	enum memory from = other_than(to);
	region *cover = &c->scratch[1];

	region_combine(out, needed, REGION_INTERSECT, &c->stale[to], NULL);
	if (!out->count)
		return;
	transfer_cover(cover, out);
	if (!meet(c, cover, &c->stale[from]) && !meet(c, cover, &c->held_to_write[from]) &&
	    !meet(c, cover, &c->held[to]))
		region_swap(out, cover);
}

void coherence_copied(struct coherence *c, enum memory to, const region *r)
{
	region_update(&c->stale[to], REGION_SUBTRACT, r, &c->scratch[0]);
}

void coherence_written(struct coherence *c, enum memory in, const region *r)
{
	region *stale = &c->stale[other_than(in)];

	/* In a loop of launches nothing changes, and one sweep finds that out. */
	region_combine(&c->scratch[1], r, REGION_SUBTRACT, stale, NULL);
	if (region_is_empty(&c->scratch[1]))
		return;
	region_update(stale, REGION_UNION, r, &c->scratch[0]);
	region_update(&c->stale[in], REGION_SUBTRACT, r, &c->scratch[0]);
}

bool coherence_conflicts(struct coherence *c, enum memory holder, const region *r, bool writes)
{
	return meet(c, r, writes ? &c->held[holder] : &c->held_to_write[holder]);
}

void coherence_hold(struct coherence *c, enum memory in, const region *r, bool writes)
{
	region_update(&c->held[in], REGION_UNION, r, &c->scratch[0]);
	if (writes) {
		region_update(&c->held_to_write[in], REGION_UNION, r, &c->scratch[0]);
		coherence_written(c, in, r);
	}
}

void coherence_let_go(struct coherence *c, enum memory in)
{
	region_clear(&c->held[in]);
	region_clear(&c->held_to_write[in]);
}
