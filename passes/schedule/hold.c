#include "passes/schedule/hold.h"

#include <stdlib.h>

struct hold {
	struct hold *next;
	enum side side;
	uintptr_t owner;
	region bytes[2]; /* all, and those to be written */
};

bool hold_conflicts(struct coherence *c, enum side side, const region *bytes, bool writes)
{
	for (const struct hold *h = c->holds; h; h = h->next)
		if (h->side == side &&
		    regions_meet(bytes, &h->bytes[writes ? READS : WRITES], &c->scratch[0]))
			return true;
	return false;
}

struct hold *hold_ask(struct coherence *c, enum side side, const region *bytes, bool writes)
{
	struct hold *h = malloc(sizeof(*h));

	if (!h)
		return NULL;
	*h = (struct hold){.next = c->holds, .side = side};
	for (int kind = READS; kind <= writes; kind++)
		region_copy(&h->bytes[kind], bytes);
	return c->holds = h;
}

static void unlink_hold(struct hold **link)
{
	struct hold *h = *link;

	*link = h->next;
	region_free(&h->bytes[READS]);
	region_free(&h->bytes[WRITES]);
	free(h);
}

void hold_withdraw(struct coherence *c, struct hold *hold)
{
	struct hold **link = &c->holds;

	while (*link != hold)
		link = &(*link)->next;
	unlink_hold(link);
}

void hold_assign(struct coherence *c, struct hold *hold, uintptr_t owner)
{
	struct hold *same = c->holds;

	while (same && (same->side != hold->side || same->owner != owner))
		same = same->next;
	hold->owner = owner;
	for (int kind = READS; same && kind <= WRITES; kind++)
		region_update(&same->bytes[kind], REGION_UNION, &hold->bytes[kind], &c->scratch[0]);
	if (same)
		hold_withdraw(c, hold);
}

bool hold_release(struct coherence *c, enum side side, uintptr_t owner)
{
	bool has_own = false, any_left = false;

	for (const struct hold *h = c->holds; h; h = h->next)
		has_own |= h->side == side && h->owner == owner;
	for (struct hold **link = &c->holds; *link;) {
		const struct hold *h = *link;

		if (h->side == side && h->owner && (!has_own || h->owner == owner)) {
			unlink_hold(link);
		} else {
			any_left |= h->side == side;
			link = &(*link)->next;
		}
	}
	return any_left;
}

void hold_grant(struct replica *in, enum side side, const region *bytes, bool writes)
{
	for (int kind = READS; kind <= writes; kind++)
		region_update(&in->of->in_use[side][kind], REGION_UNION, bytes,
			      &in->of->scratch[0]);
	if (writes)
		coherence_written(in, bytes);
}

void hold_end_grants(struct coherence *c, enum side side)
{
	region_clear(&c->in_use[side][READS]);
	region_clear(&c->in_use[side][WRITES]);
}
