/* Integers with room for any machine value and its products, and intervals of them. */
#ifndef PASSES_BASE_WIDE_H
#define PASSES_BASE_WIDE_H

#include <stdbool.h>
#include <stdint.h>

typedef __int128 wide;

/* Magnitudes from here up stand for infinity. Millions of them can be summed safely. */
#define WIDE_INF ((wide)1 << 100)

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

/* Both ends belong to it. */
struct range {
	wide lo, hi;
};

#define RANGE(lo, hi) ((struct range){lo, hi})
#define RANGE_ALL RANGE(-WIDE_INF, WIDE_INF)
#define RANGE_NONE RANGE(WIDE_INF, -WIDE_INF)

static inline wide wide_abs(wide a)
{
	return a < 0 ? -a : a;
}

static inline wide wide_clamp(wide a)
{
	return a > WIDE_INF ? WIDE_INF : MAX(a, -WIDE_INF);
}

/* Saturates. */
static inline wide wide_mul(wide a, wide b)
{
	wide product;

	if (__builtin_mul_overflow(a, b, &product))
		return (a < 0) == (b < 0) ? WIDE_INF : -WIDE_INF;
	return wide_clamp(product);
}

/* Rounds down; "b" is positive. */
static inline wide wide_floor(wide a, wide b)
{
	if (b == 1)
		return a;
	return a >= 0 ? a / b : -((b - 1 - a) / b);
}

static inline wide wide_gcd(wide a, wide b)
{
	for (a = wide_abs(a), b = wide_abs(b); b && a != 1;) {
		wide rest = a % b;

		a = b;
		b = rest;
	}
	return a;
}

static inline struct range range_of_type(int width, bool is_signed)
{
	wide size = (wide)1 << width;

	return is_signed ? RANGE(-size / 2, size / 2 - 1) : RANGE(0, size - 1);
}

static inline bool range_within(struct range inner, struct range outer)
{
	return inner.lo >= outer.lo && inner.hi <= outer.hi;
}

static inline bool range_finite(struct range r)
{
	return range_within(r, RANGE(1 - WIDE_INF, WIDE_INF - 1));
}

static inline struct range range_hull(struct range a, struct range b)
{
	return RANGE(MIN(a.lo, b.lo), MAX(a.hi, b.hi));
}

static inline struct range range_meet(struct range a, struct range b)
{
	return RANGE(MAX(a.lo, b.lo), MIN(a.hi, b.hi));
}

/* An end that has become infinite stays so. */
static inline struct range range_add(struct range a, struct range b)
{
	return RANGE(MIN(a.lo, b.lo) <= -WIDE_INF ? -WIDE_INF : wide_clamp(a.lo + b.lo),
		     MAX(a.hi, b.hi) >= WIDE_INF ? WIDE_INF : wide_clamp(a.hi + b.hi));
}

static inline struct range range_scale(struct range a, wide by)
{
	wide from_lo = wide_mul(a.lo, by), from_hi = wide_mul(a.hi, by);

	return by < 0 ? RANGE(from_hi, from_lo) : RANGE(from_lo, from_hi);
}

static inline struct range range_mul(struct range a, struct range b)
{
	return range_hull(range_scale(a, b.lo), range_scale(a, b.hi));
}

/* Narrows x, a term coef * x of a sum that must not be negative and is at most "slack".
 * Returns whether x changed.
 */
static inline bool range_narrow(struct range *x, wide coef, wide slack)
{
	wide reach = wide_floor(slack, wide_abs(coef));

	if (reach >= x->hi - x->lo)
		return false;
	if (coef > 0)
		x->lo = x->hi - reach;
	else
		x->hi = x->lo + reach;
	return true;
}

#endif
