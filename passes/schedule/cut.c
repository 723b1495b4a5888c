#include "passes/schedule/cut.h"

#include <inttypes.h>

#include "passes/plan/verdict.h"

/* Of a launch that overflows, this many tiles should fit: one that comes, one that runs and one
 * that goes, with some slack.
 */
enum { TILES_AT_ONCE = 4 };

/* A cut is of no use if it leaves a part more than this of what the whole needs. */
#define USEFUL 0.8

struct fitting {
	const struct work *w;
	const struct room *room;
	int device;
	int64_t comfortable;
	struct sets *sets;
	struct parts *out;
	reach_error *err;
};

struct need need_of(const struct work *w, const struct sets *sets, int device, int64_t alignment)
{
	struct need need = {0};

	for (int i = 0; i < w->count; i++) {
		int64_t length;

		if (w->operands[i].in_place >> device & 1 || first_alias(w, i) != i)
			continue;
		length = length_of(window_needed(w, sets, i, alignment));
		need.total += length;
		need.widest = length > need.largest ? i : need.widest;
		need.largest = MAX(need.largest, length);
	}
	return need;
}

static bool fits(struct need need, const struct room *room)
{
	return need.total <= room->total && need.largest <= room->largest;
}

bool windows_fit(const struct work *w, const struct sets *sets, int device, const struct room *room)
{
	return fits(need_of(w, sets, device, room->alignment), room);
}

bool buffers_fit(const struct work *w, int device, const struct room *room)
{
	struct need need = {0};

	for (const struct operand *o = w->operands; o < w->operands + w->count; o++) {
		int64_t size = o->in_place >> device & 1 ? 0 : o->buffer->host.span.end;

		need.total += size;
		need.largest = MAX(need.largest, size);
	}
	return fits(need, room);
}

uint64_t group_count(const struct work *w, const struct items *items, int d)
{
	return d < w->geometry.dims
		       ? (items->end[d] - items->first[d] - 1) / w->geometry.local[d] + 1
		       : 1;
}

struct items groups_of(const struct work *w, struct items items, int d, uint64_t first,
		       uint64_t end)
{
	items.end[d] = MIN(items.end[d], items.first[d] + end * w->geometry.local[d]);
	items.first[d] += first * w->geometry.local[d];
	return items;
}

static reach_status measure(struct fitting *f, const struct items *items, struct need *need)
{
	reach_status status = work_evaluate(f->w, items, f->w->whole, f->sets, f->err);

	*need = need_of(f->w, f->sets, f->device, f->room->alignment);
	return status;
}

static reach_status refuse(struct fitting *f, const struct items *group)
{
	const struct model *m = f->w->launch->model;
	const struct access *a;
	struct need need;
	reach_status status = measure(f, group, &need);
	int object = f->w->operands[need.widest].object;

	if (status)
		return status;
	a = widest_access(f->w->launch, object);
	return fail(f->err, REACH_ERROR_DEVICE_MEMORY,
		    "%s:%d:%d: one work-group of '%s' spans %" PRId64
		    " bytes of '%s' by %s[%s], and %" PRId64
		    " of all its buffers; the device has room for %" PRId64 ", and %" PRId64
		    " in one piece",
		    a ? a->file : m->name, a ? a->line : 0, a ? a->column : 0, m->name,
		    need.largest, m->objects[object].name, m->objects[object].name,
		    a ? a->index_text : "", need.total, f->room->total,
		    MIN(f->room->largest, f->room->total));
}

/* Halves the items, each time in the dimension that shrinks their windows most. */
static reach_status fit(struct fitting *f, struct items items, struct need need)
{
	bool is_enough = fits(need, f->room);
	struct items best[2] = {0};
	struct need needs[2] = {{.total = INT64_MAX}};
	reach_status status = REACH_OK;

	for (int d = 2; d >= 0 && !status && !(is_enough && need.total <= f->comfortable); d--) {
		uint64_t groups = group_count(f->w, &items, d);
		struct items halves[2];
		struct need of[2] = {0};

		for (int k = 0; k < 2 && groups > 1 && !status; k++) {
			halves[k] = groups_of(f->w, items, d, k * (groups / 2),
					      k ? groups : groups / 2);
			status = measure(f, &halves[k], &of[k]);
		}
		if (status || groups == 1 ||
		    MAX(of[0].total, of[1].total) >= MAX(needs[0].total, needs[1].total))
			continue;
		for (int k = 0; k < 2; k++) {
			best[k] = halves[k];
			needs[k] = of[k];
		}
	}
	if (status)
		return status;
	if (is_enough && (double)MAX(needs[0].total, needs[1].total) > USEFUL * (double)need.total)
		return parts_add(f->out, (struct part){items, items, f->device})
			       ? REACH_OK
			       : fail_memory(f->err);
	if (needs[0].total == INT64_MAX)
		return refuse(f, &items);
	status = fit(f, best[0], needs[0]);
	return status ? status : fit(f, best[1], needs[1]);
}

reach_status cut_to_fit(const struct work *w, const struct part *share, const struct room *room,
			struct parts *out, reach_error *err)
{
	struct fitting f = {w, room, share->device, room->total, sets_create(w->count), out, err};
	struct need need = need_of(w, w->whole, share->device, room->alignment);
	reach_status status = !f.sets		 ? fail_memory(err)
			      : fits(need, room) ? REACH_OK
						 : measure(&f, &share->items, &need);

	if (need.total > room->total) {
		f.comfortable /= TILES_AT_ONCE;
		out->overflows = true;
	}
	if (!status)
		status = fit(&f, share->items, need);
	sets_free(f.sets, w->count);
	return status;
}

static reach_status weigh(const struct work *w, const struct items *items, struct sets *sets,
			  double *weight, reach_error *err)
{
	reach_status status = work_evaluate(w, items, w->whole, sets, err);

	*weight = sets_weight(sets, w->count);
	return status;
}

struct items chunk_of(const struct work *w, const struct items *tile, int d, uint64_t count,
		      uint64_t i)
{
	wide groups = group_count(w, tile, d);

	return groups_of(w, *tile, d, (uint64_t)(groups * i / count),
			 (uint64_t)(groups * (i + 1) / count));
}

reach_status cut_evenly(const struct work *w, const struct part *tile, uint64_t count, bool insists,
			struct parts *out, reach_error *err)
{
	struct sets *sets = count > 1 ? sets_create(w->count) : NULL;
	reach_status status = sets || count <= 1 ? REACH_OK : fail_memory(err);
	double least = 0, weight;
	uint64_t chunks = 1;
	int along = 0;

	if (sets)
		status = weigh(w, &tile->items, sets, &least, err);
	least = insists ? __builtin_inf() : USEFUL * least;
	for (int d = 2; d >= 0 && sets && !status; d--) {
		uint64_t n = MIN(count, group_count(w, &tile->items, d));
		struct items middle;

		if (n == 1)
			continue;
		middle = chunk_of(w, &tile->items, d, n, n / 2);
		status = weigh(w, &middle, sets, &weight, err);
		if (weight < least) {
			least = USEFUL * weight;
			along = d;
			chunks = n;
		}
	}
	for (uint64_t i = 0; i < chunks && !status; i++)
		if (!parts_add(out, (struct part){
					    chunks > 1 ? chunk_of(w, &tile->items, along, chunks, i)
						       : tile->items,
					    tile->tile, tile->device}))
			status = fail_memory(err);
	sets_free(sets, w->count);
	return status;
}
