#include "passes/plan/conflict.h"

#include <stdlib.h>

#include "passes/plan/verdict.h"

/* Past these, only the middle and the ends are cut. */
enum { MAX_NEW_PLANS = 6 };

struct comparison {
	struct launch *l;
	const struct placement *placements;
	struct geometry sides[2];
	region (*first)[2]; /* what the first side certainly touches, by object and kind */
	region moved, shared;
};

static bool name_party(struct comparison *c, int side, int64_t byte, struct party *p)
{
	byte -= c->placements[p->object].origin;
	region_set_range(&c->moved, byte, byte + 1);
	p->access = launch_evaluate(c->l, &c->sides[side], NULL)
			    ? NULL
			    : find_witness(c->l, p->object, p->kind, &c->moved, p->item);
	return p->access;
}

/* The launch stands at the second side. */
static bool collide(struct comparison *c, struct party p[2])
{
	const struct placement *a = &c->placements[p[0].object], *b = &c->placements[p[1].object];
	const region *second = c->l->footprints[p[1].object].must[p[1].kind];
	long work = c->l->effort->region;

	if (!a->memory || a->memory != b->memory || (p[0].kind == READS && p[1].kind == READS) ||
	    !second->count)
		return false;
	region_move(&c->moved, second, b->origin);
	region_combine(&c->shared, &c->first[p[0].object][p[0].kind], REGION_INTERSECT, &c->moved,
		       &work);
	return c->shared.count && !c->shared.failed;
}

static bool compare_sides(struct comparison *c, struct party p[2])
{
	int count = 2 * c->l->model->object_count;

	if (launch_evaluate(c->l, &c->sides[0], NULL))
		return false;
	for (int i = 0; i < count; i++)
		if (c->placements[i / 2].memory)
			region_move(&c->first[i / 2][i % 2], c->l->footprints[i / 2].must[i % 2],
				    c->placements[i / 2].origin);
	if (launch_evaluate(c->l, &c->sides[1], NULL))
		return false;
	for (int i = count * count - 1; i >= 0; i--) {
		p[0] = (struct party){.object = i / count / 2, .kind = i / count % 2};
		p[1] = (struct party){.object = i % count / 2, .kind = i % 2};
		if (collide(c, p))
			return name_party(c, 1, region_start(&c->shared), &p[1]) &&
			       name_party(c, 0, region_start(&c->shared), &p[0]);
	}
	return false;
}

bool find_conflict(struct launch *l, const struct geometry *g, const struct placement *placements,
		   const uint64_t steps[3], uint64_t gap, int parts, struct party parties[2])
{
	struct comparison c = {l, placements,
			       .first = calloc(l->model->object_count + 1, sizeof(*c.first))};
	bool found = false;

	for (int d = 0; d < g->dims && c.first; d++) {
		uint64_t count =
			g->global[d] > gap ? (g->global[d] - gap + steps[d] - 1) / steps[d] : 0;
		uint64_t previous = 0;
		long plans = l->plans_built;

		for (int i = 0; i <= parts && count > 1 && !found; i++) {
			uint64_t cut = MIN(MAX((uint64_t)((wide)count * i / parts), 1), count - 1);

			if (cut == previous ||
			    (l->plans_built > plans + MAX_NEW_PLANS && 2 * i % parts))
				continue;
			c.sides[0] = c.sides[1] = *g;
			c.sides[0].end[d] = cut * steps[d];
			c.sides[1].first[d] = cut * steps[d] + gap;
			found = compare_sides(&c, parties);
			previous = cut;
		}
	}
	for (int i = 0; c.first && i < 2 * l->model->object_count; i++)
		region_free(&c.first[i / 2][i % 2]);
	free(c.first);
	region_free(&c.moved);
	region_free(&c.shared);
	return found;
}
