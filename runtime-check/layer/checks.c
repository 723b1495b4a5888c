/* What is wrong with a launch, by its footprints and by its trace. */
#include <inttypes.h>

#include "passes/plan/verdict.h"
#include "runtime-check/layer/finding.h"

static region scratch[2];

static struct memory *memory_of(const struct attempt *a, int object)
{
	const struct object *o = &a->subject->model->objects[object];

	return o->space == SPACE_LOCAL || o->arg < 0 ? NULL
						     : argument_memory(&a->kernel->args[o->arg]);
}

/* Names an access that touches some of the bytes, or NULL for any outside. */
static void find_culprit(struct attempt *a, struct finding *f, int object, const region *bytes,
			 uint64_t item[3])
{
	struct launch *l = a->subject->launch;

	f->access = f->certain ? find_witness(l, object, f->kind, bytes, item) : NULL;
	f->item = f->access ? item : NULL;
	if (!f->access)
		f->access = find_suspect(l, object, f->kind, bytes);
}

static void check_bounds(struct attempt *a, int object, int kind, bool certain)
{
	const struct footprint *footprint = &a->subject->launch->footprints[object];
	struct finding f = about(a, CHECK_OUTSIDE, object, kind, certain);
	uint64_t item[3];

	if (footprint->outside[kind] != (certain ? OUTSIDE_CERTAIN : OUTSIDE_POSSIBLE) ||
	    footprint->size == BUFFER_LIMIT || !is_new(a, &f))
		return;
	find_culprit(a, &f, object, NULL, item);
	journal_write(describe(a, &f, " outside its %" PRId64 " bytes", footprint->size));
}

static void check_mode(struct attempt *a, int object, int kind, const region *bytes, bool certain)
{
	const struct memory *m =
		bytes->count && a->subject->placements[object].memory ? memory_of(a, object) : NULL;
	struct finding f = about(a, CHECK_MODE, object, kind, certain);
	uint64_t item[3];

	if (!m || !(m->flags & (kind == READS ? CL_MEM_WRITE_ONLY : CL_MEM_READ_ONLY)) ||
	    !is_new(a, &f))
		return;
	find_culprit(a, &f, object, bytes, item);
	journal_write(describe(a, &f, ", but the buffer is %s",
			       kind == READS ? "CL_MEM_WRITE_ONLY" : "CL_MEM_READ_ONLY"));
}

static bool lacks_element(const struct box *box, void *grain)
{
	int64_t size = MAX(*(const int64_t *)grain, 1);

	return (box->offset + size - 1) / size * size + size > box->offset + box->size;
}

/* Only whole elements count, as a read takes in padding, and lanes that it does not use.
 * What the launch itself may write does not count, unless it has read that just before. */
static void check_written(struct attempt *a, int object, const region *read,
			  const struct tracer *trace)
{
	const struct subject *s = a->subject;
	const struct placement *place = &s->placements[object];
	const struct memory *root = place->memory;
	struct finding f = about(a, CHECK_UNWRITTEN, object, READS, true);
	region *rest = &scratch[0];
	long work = effort_quick.region;
	uint64_t item[3];
	region moved = {0};

	if (!root || !read->count || root->is_opaque ||
	    region_bytes(&root->written) == root->size || !is_new(a, &f))
		return;
	region_move(&scratch[1], read, place->origin);
	region_combine(rest, &scratch[1], REGION_SUBTRACT, &root->written, &work);
	for (int i = 0; i < s->model->object_count && rest->count; i++) {
		if (s->placements[i].memory != root || (i == object && !s->writes_blindly[i]))
			continue;
		region_move(&moved, s->launch->footprints[i].may[WRITES], s->placements[i].origin);
		region_combine(&scratch[1], rest, REGION_SUBTRACT, &moved, &work);
		region_swap(rest, &scratch[1]);
	}
	region_move(&moved, rest, -place->origin);
	if (!moved.failed &&
	    !region_each_box(&moved, BOX_MAX_REPEATS, lacks_element, &s->grains[object])) {
		find_culprit(a, &f, object, &moved, item);
		journal_write(describe(
			a, &f,
			", where nothing has written %" PRId64 " bytes, from byte %" PRId64 " on%s",
			region_bytes(&moved), region_start(&moved), trace ? " (traced)" : ""));
	}
	region_free(&moved);
}

void find_certain(struct attempt *a)
{
	struct subject *s = a->subject;

	for (int i = 0; i < s->model->object_count; i++) {
		for (int kind = READS; kind <= WRITES; kind++) {
			check_bounds(a, i, kind, true);
			check_mode(a, i, kind, s->launch->footprints[i].must[kind], true);
		}
		check_written(a, i, s->launch->footprints[i].must[READS], NULL);
	}
	find_races(a);
}

void find_possible(struct attempt *a, const struct tracer *trace)
{
	const struct subject *s = a->subject;

	for (int i = 0; i < 2 * s->model->object_count; i++) {
		if (!trace ||
		    (trace->misses_local && s->model->objects[i / 2].space == SPACE_LOCAL))
			check_bounds(a, i / 2, i % 2, false);
		if (!trace && !s->launch->footprints[i / 2].exact[i % 2])
			check_mode(a, i / 2, i % 2, s->launch->footprints[i / 2].may[i % 2], false);
	}
}

static void check_trespass(struct attempt *a, const struct tracer *trace, int place, int kind)
{
	const struct traced_object *o = &trace->objects[place];
	struct finding f = {CHECK_OUTSIDE, place <= (int)trace->arg_count ? place - 1 : -1,
			    kind,	   true,
			    o->name,	   NULL,
			    NULL};
	struct trespass found;
	struct access access = {0};

	if (!tracer_trespass(trace, place, kind, &found) || !is_new(a, &f))
		return;
	access.file = found.file;
	access.line = found.line;
	f.access = &access;
	f.item = found.at->item;
	journal_write(place ? describe(a, &f, " at byte %ld, outside it (traced)", found.at->offset)
			    : describe(a, &f, " (traced)"));
}

void find_in_trace(struct attempt *a, const struct tracer *trace)
{
	const struct subject *s = a->subject;
	reach_error err;

	for (int i = 0; i < 2 * trace->count; i++)
		check_trespass(a, trace, i / 2, i % 2);
	for (int i = 0; i < s->model->object_count; i++) {
		struct finding f = about(a, CHECK_SUMMARY, i, READS, true);

		if (is_new(a, &f) && tracer_compare(trace, s->launch, i, &err) == REACH_ERROR_CHECK)
			journal_write(
				describe(a, &f, "%s; this is a fault in clreach", err.message));
		if (!s->placements[i].memory)
			continue;
		for (int kind = READS; kind <= WRITES; kind++)
			check_mode(a, i, kind, &trace->objects[1 + f.arg].bytes[kind], true);
		check_written(a, i, &trace->objects[1 + f.arg].bytes[READS], trace);
	}
}
