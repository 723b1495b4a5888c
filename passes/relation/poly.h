/* Integer polynomials that are affine but for products with one launch constant. */
#ifndef PASSES_RELATION_POLY_H
#define PASSES_RELATION_POLY_H

#include "passes/base/arena.h"
#include "passes/base/wide.h"

/* coef * scale * var, where "scale" is a parameter or 0 for none. */
struct term {
	wide coef;
	int var, scale;
};

/* Never changed once made. Terms are sorted and none is zero. */
struct poly {
	wide constant;
	int count;
	struct term terms[];
};

typedef const struct poly *poly;

poly poly_constant(struct arena *arena, wide constant);
poly poly_term(struct arena *arena, struct term term);

/* a * p + b * q + c; "q" may be NULL. Coefficients saturate: see poly_is_tame. */
poly poly_combine(struct arena *arena, wide a, poly p, wide b, poly q, wide c);

/* The congruent polynomial, modulo 2^width, with the smallest coefficients. */
poly poly_wrap(struct arena *arena, poly p, int width);

/* The terms of "p" whose coefficients "divisor" divides, divided by it. */
poly poly_multiples(struct arena *arena, poly p, wide divisor);

/* The terms that both have. */
poly poly_common(struct arena *arena, poly p, poly q);

/* Whether it is small enough for another step of arithmetic to be exact. */
bool poly_is_tame(poly p);
bool poly_same_terms(poly p, poly q);
bool poly_is_affine(poly p);
wide poly_coef(poly p, int var);

/* Of its coefficients; 0 if it has none. */
wide poly_gcd(poly p);

static inline bool poly_equal(poly p, poly q)
{
	return p->constant == q->constant && poly_same_terms(p, q);
}

static inline poly poly_var(struct arena *arena, int var)
{
	return poly_term(arena, (struct term){1, var, 0});
}

static inline poly poly_add(struct arena *arena, poly p, poly q)
{
	return poly_combine(arena, 1, p, 1, q, 0);
}

static inline poly poly_sub(struct arena *arena, poly p, poly q)
{
	return poly_combine(arena, 1, p, -1, q, 0);
}

/* a * p + c */
static inline poly poly_linear(struct arena *arena, wide a, poly p, wide c)
{
	return a == 1 && !c ? p : poly_combine(arena, a, p, 0, NULL, c);
}

#endif
