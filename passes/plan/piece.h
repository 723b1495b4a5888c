/* One convex part of an access's footprint, ready to be evaluated without isl. */
#ifndef PASSES_PLAN_PIECE_H
#define PASSES_PLAN_PIECE_H

#include "passes/region/box.h"
#include "passes/relation/builder.h"

/* No buffer is larger. Bytes further off are left out of a footprint, and byte -1 stands in. */
#define BUFFER_LIMIT ((int64_t)1 << 56)

enum { PIECE_MAX_DIMS = 32, PIECE_MAX_COUPLED = 64 };

/* The polynomials of a piece are over the parameters of its plan. */
struct dim {
	struct range range;
	poly stride;
};

/* constant + coef * x[dim] >= 0, or constant >= 0 if "coef" is 0 */
struct bound {
	poly constant;
	wide coef;
	int dim;
};

/* constant + coefs . x >= 0 */
struct coupled {
	poly constant;
	wide *coefs;
};

/* The bytes shift + base + strides . x + [0, size), for each x within the dimensions' ranges that
 * meets the bounds and the coupled rows.
 */
struct piece {
	const struct access *access;
	unsigned kinds;
	const struct doubt *doubt;
	bool parametric; /* in more than its shift */
	region listed; /* if it has no base, its bytes */
	poly base;
	poly shift; /* the parameters that only move it, taken out of the base; or NULL */
	struct dim *dims;
	struct bound *bounds;
	struct coupled *coupled;
	int dim_count, bound_count, coupled_count;
};

/* Where the boxes of pieces go. */
struct harvest {
	struct pile piles[2][2]; /* [certain, possible][read, write] */
	long boxes; /* left; past them, a box may hold bytes that are not touched */
	long work; /* of the regions */
};

/* Without "values", its constant. */
static inline wide poly_value(poly p, const wide *values)
{
	wide sum = p->constant;

	for (const struct term *t = p->terms; values && t < p->terms + p->count; t++)
		sum += t->coef * (t->scale ? values[t->var] * values[t->scale] : values[t->var]);
	return sum;
}

/* Leaves the shift out if "values" is NULL, which it may be unless the piece is parametric. */
void piece_scan(const struct piece *piece, const wide *values, struct harvest *harvest);

/* Runs an access for each work-item. Fills in the bytes that it certainly and possibly touches,
 * unless an offset or the end of a loop is uncertain, or the interpreter's work runs out.
 * The access does not depend on the loops of a depth below "first_depth".
 */
bool access_enumerate(struct interpreter *in, const struct access *a, int first_depth,
		      region *certain, region *possible);

#endif
