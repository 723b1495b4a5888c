#include "passes/region/writer.h"

#include <stdlib.h>
#include <string.h>

bool region_reserve(region *r, size_t more)
{
	if (!r->failed && r->count + more > r->room) {
		size_t room = 2 * (r->count + more) + 4;
		struct span *spans = realloc(r->spans, room * sizeof(*spans));

		r->failed = !spans;
		if (spans) {
			r->spans = spans;
			r->room = room;
		}
	}
	return !r->failed;
}

/* Whether "next" repeats the cell of "s", at a distance that fits the periods of both. */
static bool continues(const struct span *s, const struct span *next, int64_t *period)
{
	*period = next->start - (s->start + (s->count - 1) * s->period);
	return s->size == next->size && s->nested == next->nested && *period > s->size &&
	       (s->count == 1 || s->period == *period) &&
	       (next->count == 1 || next->period == *period) &&
	       !memcmp(s + 1, next + 1, s->nested * sizeof(*s));
}

/* Makes the span at the end of the array part of this level. */
static void settle(struct writer *w, size_t at)
{
	struct span *spans = w->out->spans;
	int64_t period;

	w->out->nests |= spans[at].nested > 0;
	if (w->last && continues(&spans[w->last - 1], &spans[at], &period)) {
		spans[w->last - 1].count += spans[at].count;
		spans[w->last - 1].period = period;
		w->out->count = at;
	} else {
		w->last = at + 1;
	}
}

struct writer writer_open(region *out)
{
	region_clear(out);
	return (struct writer){.out = out};
}

void writer_close(struct writer *w)
{
	region *out = w->out;

	if (w->run_start < w->run_end && region_reserve(out, 1)) {
		struct span *last = w->last ? &out->spans[w->last - 1] : NULL;

		if (last && last->count == 1 && span_end(last) == w->run_start) {
			last->size = w->run_end - last->start;
		} else {
			// NOLINTNEXTLINE(clang-analyzer-core.NullDereference): room was reserved
			out->spans[out->count] =
				(struct span){w->run_start, w->run_end - w->run_start, 1, 0, 0};
			settle(w, out->count++);
		}
	}
	w->run_start = w->run_end;
}

void writer_solid(struct writer *w, int64_t start, int64_t end)
{
	if (start != w->run_end) {
		writer_close(w);
		w->run_start = start;
	}
	w->run_end = end;
}

void writer_span(struct writer *w, const struct span *s, int64_t shift)
{
	region *out = w->out;
	size_t at;

	if (s->count == 1) {
		writer_solid(w, s->start + shift, s->start + s->size + shift);
		return;
	}
	writer_close(w);
	if (!region_reserve(out, 1 + s->nested))
		return;
	at = out->count;
	memcpy(&out->spans[at], s, (1 + s->nested) * sizeof(*s));
	out->spans[at].start += shift;
	out->count += 1 + s->nested;
	settle(w, at);
}

struct writer writer_cell(struct writer *w)
{
	struct writer cell = {.out = w->out};

	writer_close(w);
	if (region_reserve(w->out, 1))
		cell.head = w->out->count++;
	return cell;
}

void writer_repeat(struct writer *w, struct writer *cell, int64_t count, int64_t period)
{
	region *out = w->out;
	struct span *head, *first;

	writer_close(cell);
	if (out->failed)
		return;
	if (!cell->last) {
		out->count = cell->head;
		return;
	}
	head = &out->spans[cell->head];
	first = head + 1;
	*head = (struct span){first->start, span_end(&out->spans[cell->last - 1]) - first->start,
			      count, period, out->count - cell->head - 1};
	if (head->nested == 1 && first->count == 1) {
		head->nested = 0;
		out->count--;
		if (head->size == period) {
			out->count--;
			writer_solid(w, head->start, head->start + count * period);
			return;
		}
	} else if (head->nested == 1 + first->nested && first->count * first->period == period) {
		first->count *= count;
		memmove(head, first, head->nested * sizeof(*head));
		out->count--;
	} else {
		for (struct span *s = first; s <= head + head->nested; s += 1 + s->nested)
			s->start -= head->start;
	}
	settle(w, cell->head);
}
