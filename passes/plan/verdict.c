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

/* Whether some of "r", which is used up, is among the bytes; for NULL, outside the object. */
static bool hits(struct launch *l, int object, region *r, const region *bytes)
{
	region_set_range(&l->window, 0, l->footprints[object].size);
	region_update(r, bytes ? REGION_INTERSECT : REGION_SUBTRACT, bytes ? bytes : &l->window,
		      &l->scratch);
	return r->count;
}

static const struct piece *first_culprit(struct launch *l, int object, int kind, bool doubted,
					 const region *bytes)
{
	const struct share *share = &l->plans[0]->shares[object];
	const struct piece *culprit = NULL;
	region found[2][2] = {0};

	for (const struct piece *p = share->pieces; p < share->pieces + share->count && !culprit;
	     p++) {
		if (!(p->kinds >> kind & 1) || (p->doubt != NULL) != doubted)
			continue;
		scan_alone(l, p, found);
		culprit = hits(l, object, &found[doubted][kind], bytes) ? p : NULL;
	}
	for (int k = 0; k < 4; k++)
		region_free(&found[k / 2][k % 2]);
	return culprit;
}

const struct piece *loosest_piece(struct launch *l, int object, int kind)
{
	const struct footprint *f = &l->footprints[object];
	const struct piece *piece;
	region unsure = {0};

	region_combine(&unsure, f->may[kind], REGION_SUBTRACT, f->must[kind], NULL);
	piece = first_culprit(l, object, kind, true, &unsure);
	region_free(&unsure);
	return piece;
}

const struct access *find_suspect(struct launch *l, int object, int kind, const region *bytes)
{
	const struct piece *piece = first_culprit(l, object, kind, true, bytes);

	return piece ? piece->access : NULL;
}

const struct access *widest_access(struct launch *l, int object)
{
	const struct share *share = &l->plans[0]->shares[object];
	const struct access *widest = NULL;
	region found[2][2] = {0};
	wide most = 0;

	for (const struct piece *p = share->pieces; p < share->pieces + share->count; p++) {
		scan_alone(l, p, found);
		for (int k = 0; k < 4; k++) {
			const region *r = &found[k / 2][k % 2];
			wide width =
				((wide)(region_end(r) - region_start(r)) << 62) + region_end(r);

			widest = width > most ? p->access : widest;
			most = MAX(most, width);
		}
	}
	for (int k = 0; k < 4; k++)
		region_free(&found[k / 2][k % 2]);
	return widest;
}

static bool touches(struct launch *l, const struct geometry *g, int object, int kind, bool doubted,
		    const region *bytes)
{
	if (launch_evaluate(l, g, NULL))
		return false;
	if (!bytes)
		return l->footprints[object].outside[kind] == OUTSIDE_CERTAIN;
	region_combine(&l->scratch,
		       (doubted ? l->footprints[object].may : l->footprints[object].must)[kind],
		       REGION_INTERSECT, bytes, NULL);
	return l->scratch.count;
}

/* Halves the range of work-items, in a launch of its own, which leaves the plans of "l" alone. */
static const struct access *witness(struct launch *l, int object, int kind, bool doubted,
				    const region *bytes, uint64_t item[3])
{
	const struct piece *piece = first_culprit(l, object, kind, doubted, bytes);
	const struct access *access = piece ? piece->access : NULL;
	struct effort effort = *l->effort;
	struct launch *probe = piece ? launch_create(l->model, &effort) : NULL;
	struct geometry g = l->geometry;

	if (!probe)
		return NULL;
	if (piece->base)
		effort.enumeration = 0;
	launch_copy_arguments(probe, l);
	for (int d = 2; d >= 0; d--) {
		uint64_t end = l->inputs[INPUT_END + d];

		g.first[d] = l->inputs[INPUT_FIRST + d];
		while (end - g.first[d] > 1) {
			probe->pinned = ~(uint64_t)0;
			g.end[d] = g.first[d] + (end - g.first[d]) / 2;
			if (touches(probe, &g, object, kind, doubted, bytes))
				end = g.end[d];
			else
				g.first[d] = g.end[d];
		}
		g.end[d] = end;
		item[d] = g.first[d] + l->inputs[INPUT_GLOBAL_OFFSET + d];
	}
	piece = touches(probe, &g, object, kind, doubted, bytes)
			? first_culprit(probe, object, kind, doubted, bytes)
			: NULL;
	access = piece ? piece->access : access;
	launch_free(probe);
	return access;
}

const struct access *find_witness(struct launch *l, int object, int kind, const region *bytes,
				  uint64_t item[3])
{
	return witness(l, object, kind, false, bytes, item);
}

const struct access *find_possible_witness(struct launch *l, int object, int kind,
					   const region *bytes, uint64_t item[3])
{
	return witness(l, object, kind, true, bytes, item);
}

reach_status refuse_outside(struct launch *l, int object, int kind, reach_error *err)
{
	uint64_t item[3];
	const struct access *a = err ? find_witness(l, object, kind, NULL, item) : NULL;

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
