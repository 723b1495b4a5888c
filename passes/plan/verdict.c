#include "passes/plan/verdict.h"

#include <inttypes.h>

/* Scans one piece by itself into "found", which the caller frees. */
static void scan_alone(struct launch *l, const struct piece *piece, region found[2][2])
{
	l->harvest.boxes = l->effort->boxes;
	l->harvest.work = l->effort->region;
	piece_scan(piece, l->plans[0]->values, &l->harvest);
	harvest_take(&l->harvest, found);
}

/* The first piece that leaves the object for certain, or that adds possible bytes within it. */
static const struct piece *first_culprit(struct launch *l, int object, int kind, bool outside)
{
	const struct share *share = &l->plans[0]->shares[object];
	const struct footprint *f = &l->footprints[object];
	const struct piece *culprit = NULL;
	region found[2][2] = {0};

	region_set_range(&l->window, 0, f->size);
	for (const struct piece *p = share->pieces; p < share->pieces + share->count && !culprit;
	     p++) {
		region *r = &found[!outside][kind];

		if (!(p->kinds >> kind & 1) || (p->doubt != NULL) == outside)
			continue;
		scan_alone(l, p, found);
		region_update(r, outside ? REGION_SUBTRACT : REGION_INTERSECT, &l->window,
			      &l->scratch);
		if (!outside)
			region_update(r, REGION_SUBTRACT, f->must[kind], &l->scratch);
		culprit = r->count ? p : NULL;
	}
	for (int k = 0; k < 4; k++)
		region_free(&found[k / 2][k % 2]);
	return culprit;
}

const struct piece *loosest_piece(struct launch *l, int object, int kind)
{
	return first_culprit(l, object, kind, false);
}

static bool leaves(struct launch *l, const struct geometry *g, int object, int kind)
{
	return !launch_evaluate(l, g, NULL) &&
	       l->footprints[object].outside[kind] == OUTSIDE_CERTAIN;
}

/* Halves the range of work-items, in a launch of its own, which leaves the plans of "l" alone. */
const struct access *outside_witness(struct launch *l, int object, int kind, uint64_t item[3])
{
	const struct piece *piece = first_culprit(l, object, kind, true);
	const struct access *access = piece ? piece->access : NULL;
	struct effort effort = *l->effort;
	struct launch *probe = launch_create(l->model, &effort);
	struct geometry g = l->geometry;

	if (!probe)
		return NULL;
	if (piece && piece->base)
		effort.enumeration = 0;
	for (int i = 0; i < l->model->input_count; i++)
		probe->inputs[i] = l->inputs[i];
	probe->footprints[object].size = l->footprints[object].size;
	for (int d = 2; d >= 0; d--) {
		uint64_t end = l->inputs[INPUT_END + d];

		g.first[d] = l->inputs[INPUT_FIRST + d];
		while (end - g.first[d] > 1) {
			probe->pinned = ~(uint64_t)0;
			g.end[d] = g.first[d] + (end - g.first[d]) / 2;
			if (leaves(probe, &g, object, kind))
				end = g.end[d];
			else
				g.first[d] = g.end[d];
		}
		g.end[d] = end;
		item[d] = g.first[d] + l->inputs[INPUT_GLOBAL_OFFSET + d];
	}
	piece = leaves(probe, &g, object, kind) ? first_culprit(probe, object, kind, true) : NULL;
	access = piece ? piece->access : access;
	launch_free(probe);
	return access;
}

reach_status refuse_outside(struct launch *l, int object, int kind, reach_error *err)
{
	uint64_t item[3];
	const struct access *a = err ? outside_witness(l, object, kind, item) : NULL;

	if (!a)
		return fail(err, REACH_ERROR_BOUNDS, "kernel '%s' leaves '%s'", l->model->name,
			    l->model->objects[object].name);
	return fail(err, REACH_ERROR_BOUNDS,
		    "%s:%d:%d: work-item (%" PRIu64 ", %" PRIu64 ", %" PRIu64
		    ") of '%s' %s %s[%s], outside its %" PRId64 " bytes",
		    a->file, a->line, a->column, item[0], item[1], item[2], l->model->name,
		    kind == READS ? "reads" : "writes", l->model->objects[object].name,
		    a->index_text, l->footprints[object].size);
}
