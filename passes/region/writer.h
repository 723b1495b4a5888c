/* Appends one level of a region in ascending order, merging what continues the last span. */
#ifndef PASSES_REGION_WRITER_H
#define PASSES_REGION_WRITER_H

#include "passes/region/region.h"

struct writer {
	region *out;
	size_t last; /* one past the index of this level's last span; 0 if it has none */
	size_t head; /* in the writer of a cell, the index of the span that repeats it */
	int64_t run_start, run_end; /* solid bytes not yet written, which may still grow */
};

static inline int64_t span_end(const struct span *s)
{
	return s->start + (s->count - 1) * s->period + s->size;
}

static inline const struct span *span_next(const struct span *s)
{
	return s + 1 + s->nested;
}

bool region_reserve(region *r, size_t more);

/* Empties "out". */
struct writer writer_open(region *out);
void writer_close(struct writer *w);
void writer_solid(struct writer *w, int64_t start, int64_t end);

/* Copies a span of another region, with what it nests, "shift" bytes further on. */
void writer_span(struct writer *w, const struct span *s, int64_t shift);

/* Write one period's bytes to the writer that writer_cell returns, then repeat them. */
struct writer writer_cell(struct writer *w);
void writer_repeat(struct writer *w, struct writer *cell, int64_t count, int64_t period);

#endif
