/* Union, intersection and difference, in one sweep over both operands.
 *
 * Where the operands are periodic the result is too, so one period is computed and repeated.
 */
#include <string.h>

#include "passes/base/wide.h"
#include "passes/region/region.h"
#include "passes/region/writer.h"

/* In spans: a region that is worth splicing, and those on either side that a change may join. */
enum { FRAGMENTED = 32, NEIGHBOURS = 2 };

/* The spans of one level that the sweep has not passed, and what they hold at its position. */
struct side {
	const struct span *at, *end;
	int64_t base;
	bool is_flat; /* no span nests */
	enum { GAP, SOLID, PATTERN } state;
	int64_t until;
};

struct sweep {
	enum region_op op;
	long work;
};

/* A pattern extends over the gaps before its first cell and after its last, which keeps the
 * end rows of boxes that are out of phase from being split off.
 */
static inline void advance(struct side *side, int64_t position)
{
	const struct span *s = side->at;
	int64_t at = position - side->base, until = 2 * REGION_LIMIT;

	for (ptrdiff_t left = side->is_flat ? side->end - s : 0; left > 8 && span_end(s + 1) <= at;
	     left -= left / 2)
		s += span_end(s + left / 2) <= at ? left / 2 : 0;
	while (s < side->end && span_end(s) <= at)
		s = span_next(s);
	side->at = s;
	side->state = GAP;
	if (s < side->end) {
		until = s->count == 1 ? s->start : s->start - (s->period - s->size);
		if (at >= until && s->count == 1) {
			side->state = SOLID;
			until = s->start + s->size;
		} else if (at >= until) {
			side->state = PATTERN;
			until = s->start + s->count * s->period;
			if (span_next(s) < side->end)
				until = MIN(until, span_next(s)->start);
		}
	}
	side->until = side->base + until;
}

static bool keeps(enum region_op op, bool in_a, bool in_b)
{
	return op >> (in_a + 2 * in_b) & 1;
}

/* The start of the pattern's last cell that starts at or before "position". */
static int64_t cell_at(const struct side *side, int64_t position)
{
	int64_t start = side->base + side->at->start, period = side->at->period;

	if (position < start + period)
		return position < start ? start - period : start;
	return position - (position - start) % period;
}

static void sweep(struct sweep *job, struct writer *w, struct side a, struct side b, int64_t from,
		  int64_t to);

/* Repeats one period as often as it fits. Returns the position reached. */
static int64_t sweep_periods(struct sweep *job, struct writer *w, const struct side *a,
			     const struct side *b, const struct side *coarse, int64_t from,
			     int64_t to)
{
	const struct side *fine = coarse == a ? b : a;
	int64_t period = coarse->at->period, anchor, count;
	struct writer cell;

	if (to - from < 2 * period)
		return from;
	anchor = cell_at(coarse, from - 1) + period;
	if (fine->state == PATTERN && fine->at->period == period) {
		int64_t other = cell_at(fine, anchor);

		if (anchor - other <= fine->at->size) /* do not cut a run of bytes in two */
			anchor = other < from ? other + period : other;
	} else if (fine->state == PATTERN) {
		wide both = period / wide_gcd(period, fine->at->period) * fine->at->period;

		if (both > to - from)
			return from;
		period = (int64_t)both;
	}
	count = (to - anchor) / period;
	if (count < 2)
		return from;
	sweep(job, w, *a, *b, from, anchor);
	cell = writer_cell(w);
	sweep(job, &cell, *a, *b, anchor, anchor + period);
	writer_repeat(w, &cell, count, period);
	return anchor + count * period;
}

/* Sweeps one cell of the coarser pattern. Returns the position reached. */
static int64_t sweep_cell(struct sweep *job, struct writer *w, const struct side *a,
			  const struct side *b, const struct side *coarse, int64_t from, int64_t to)
{
	const struct span *s = coarse->at, solid = {0, s->size, 1, 0, 0};
	struct side cell = {.at = s->nested ? s + 1 : &solid,
			    .end = s->nested ? span_next(s) : &solid + 1,
			    .base = cell_at(coarse, from)};

	to = MIN(to, MIN(coarse->until, cell.base + s->period));
	sweep(job, w, coarse == a ? cell : *a, coarse == b ? cell : *b, from, to);
	return to;
}

/* Where one side alone decides the result, writes it. Returns the position reached. */
static int64_t sweep_decided(const struct sweep *job, struct writer *w, const struct side *a,
			     const struct side *b, int64_t from, int64_t to)
{
	bool in_a = a->state == SOLID, in_b = b->state == SOLID, kept = keeps(job->op, in_a, in_b);
	int64_t end = a->state != PATTERN && b->state != PATTERN ? MIN(a->until, b->until) : from;

	if (a->state != PATTERN && keeps(job->op, in_a, !in_b) == kept)
		end = a->until;
	if (b->state != PATTERN && keeps(job->op, !in_a, in_b) == kept)
		end = MAX(end, b->until);
	end = MIN(end, to);
	if (kept && end > from)
		writer_solid(w, from, end);
	return end;
}

static int64_t sweep_pattern(struct sweep *job, struct writer *w, const struct side *a,
			     const struct side *b, int64_t from, int64_t to)
{
	bool b_is_coarser =
		b->state == PATTERN && (a->state != PATTERN || b->at->period > a->at->period);
	const struct side *coarse = b_is_coarser ? b : a, *other = b_is_coarser ? a : b;
	int64_t end = MIN(to, MIN(a->until, b->until));

	if (other->state != PATTERN && keeps(job->op, a->state != GAP, b->state != GAP) &&
	    from <= coarse->base + coarse->at->start &&
	    end >= coarse->base + span_end(coarse->at)) {
		writer_span(w, coarse->at, coarse->base);
		return end;
	}
	end = sweep_periods(job, w, a, b, coarse, from, end);
	return end > from ? end : sweep_cell(job, w, a, b, coarse, from, to);
}

static void sweep(struct sweep *job, struct writer *w, struct side a, struct side b, int64_t from,
		  int64_t to)
{
	while (from < to && !w->out->failed) {
		int64_t end;

		if (--job->work < 0)
			w->out->failed = true;
		advance(&a, from);
		advance(&b, from);
		end = sweep_decided(job, w, &a, &b, from, to);
		from = end > from ? end : sweep_pattern(job, w, &a, &b, from, to);
	}
}

/* The usual case in a loop of launches: a buffer is current as a whole. */
static bool is_within_run(const region *a, const region *b)
{
	return b->count == 1 && b->spans->count == 1 && a->count &&
	       b->spans->start <= a->spans->start && region_end(a) <= span_end(b->spans);
}

void region_combine(region *out, const region *a, enum region_op op, const region *b, long *work)
{
	struct sweep job = {op, work ? *work : __LONG_MAX__};
	struct writer w = writer_open(out);

	if (a->failed || b->failed) {
		out->failed = true;
	} else if (op != REGION_UNION && is_within_run(a, b)) {
		if (op == REGION_INTERSECT)
			region_copy(out, a);
	} else if (a->count && b->count) {
		sweep(&job, &w,
		      (struct side){
			      .at = a->spans, .end = a->spans + a->count, .is_flat = !a->nests},
		      (struct side){
			      .at = b->spans, .end = b->spans + b->count, .is_flat = !b->nests},
		      MIN(region_start(a), region_start(b)),
		      op == REGION_UNION ? 2 * REGION_LIMIT : region_end(a));
		writer_close(&w);
	} else if (keeps(op, a->count, b->count)) {
		region_copy(out, a->count ? a : b);
	}
	if (work)
		*work = job.work;
}

/* How many of a flat region's spans start before the byte. */
static size_t spans_before(const region *r, int64_t byte)
{
	size_t low = 0, high = r->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		*(r->spans[middle].start < byte ? &low : &high) =
			middle + (r->spans[middle].start < byte);
	}
	return low;
}

/* Rewrites only the spans near "b", so that a change to a fragmented region costs little. */
static void splice(region *r, enum region_op op, const region *b, region *scratch)
{
	size_t first = spans_before(r, region_start(b)), end = spans_before(r, region_end(b));
	size_t tail;

	first -= MIN(first, NEIGHBOURS);
	end = MIN(end + NEIGHBOURS, r->count);
	tail = r->count - end;
	region_combine(scratch, &(region){r->spans + first, .count = end - first}, op, b, NULL);
	r->failed = scratch->failed;
	if (r->failed || !region_reserve(r, scratch->count))
		return;
	memmove(r->spans + first + scratch->count, r->spans + end, tail * sizeof(*r->spans));
	if (scratch->count)
		memcpy(r->spans + first, scratch->spans, scratch->count * sizeof(*r->spans));
	r->count = first + scratch->count + tail;
	r->nests = scratch->nests;
}

void region_update(region *r, enum region_op op, const region *b, region *scratch)
{
	if (region_is_empty(b) && op != REGION_INTERSECT)
		return;
	if (r->count > FRAGMENTED && !r->nests && !r->failed && !b->failed &&
	    op != REGION_INTERSECT) {
		splice(r, op, b, scratch);
		return;
	}
	region_combine(scratch, r, op, b, NULL);
	region_swap(r, scratch);
}
