/* The two ways to define a variable, by cases and by division, and machine limits in their terms.
 */
#include "passes/relation/builder.h"

/* Divisions of one value share their digits, so that i % 4 and i / 16 stay a box. */
struct division {
	poly dividend;
	wide divisor;
	struct digits digits;
	struct division *older;
};

enum { DIVISIONS_SEARCHED = 128, MAX_COLOURS = 4 };

static const struct doubt overflow = {"signed overflow", 0, DOUBT_DATA};

/* Where g >= 0 holds, p - g <= p <= p + g. This is what bounds a minimum by its operands. */
static struct range range_where(struct builder *b, poly p, formula when, int depth)
{
	struct range range = poly_range(b, p);

	if (when->kind == F_AND && depth)
		return range_meet(range_where(b, p, when->a, depth - 1),
				  range_where(b, p, when->b, depth - 1));
	if (when->kind == F_AT_LEAST_0) {
		wide gcd = poly_gcd(p);

		range.lo = MAX(range.lo,
			       poly_range(b, poly_combine(b->arena, 1, p, -gcd, when->poly, 0)).lo);
		range.hi = MIN(range.hi,
			       poly_range(b, poly_combine(b->arena, 1, p, gcd, when->poly, 0)).hi);
	}
	return range;
}

/* Drops the choices that cannot hold. Returns the value if they all agree on it. */
static poly settle(struct choice *choices, int *count)
{
	bool same = true;
	int kept = 0;

	for (int i = 0; i < *count; i++) {
		if (choices[i].when->kind == F_TRUE)
			return choices[i].value;
		if (choices[i].when->kind != F_FALSE)
			choices[kept++] = choices[i];
	}
	for (int i = 1; i < kept; i++)
		same &= poly_equal(choices[i].value, choices[0].value);
	*count = kept;
	return same ? choices[0].value : NULL;
}

poly choose(struct builder *b, const struct frame *f, struct choice *choices, int count)
{
	poly common = settle(choices, &count), var;
	formula definition = &formula_false;
	struct range range = RANGE_NONE;
	const struct doubt *why = NULL;
	bool bounded = true;
	uint32_t depths = 0;
	wide step = 0;

	if (common)
		return common;
	common = choices[0].value;
	for (int i = 1; i < count; i++)
		common = poly_common(b->arena, common, choices[i].value);
	for (int i = 0; i < count; i++) {
		poly rest = choices[i].value = poly_sub(b->arena, choices[i].value, common);

		step = wide_gcd(step, wide_gcd(poly_gcd(rest), rest->constant));
		range = range_hull(range, range_where(b, rest, choices[i].when, 2));
		depths |= poly_depths(b, rest) | choices[i].when->depths;
		bounded &= poly_is_tame(rest);
		why = why ? why : demand_affine(b, rest);
	}
	if (why)
		return poly_add(b->arena, common, unknown(b, f, bounded ? range : RANGE_ALL, why));
	if (step && range_finite(range))
		range = RANGE(-wide_floor(-range.lo, step), wide_floor(range.hi, step));
	else
		step = 1;
	var = new_var(b, range, depths);
	for (int i = 0; i < count; i++) {
		formula is = equal(b, poly_linear(b->arena, step, var, 0), choices[i].value);

		definition = either(b, definition, both(b, choices[i].when, is));
	}
	define_var(b, var, definition);
	return poly_combine(b->arena, 1, common, step, var, 0);
}

static struct digits new_digits(struct builder *b, poly p, wide divisor, struct range quotients)
{
	const struct doubt *why = poly_doubt(b, p);
	poly q = new_var(b, quotients, poly_depths(b, p));
	poly r = new_var(b, RANGE(0, divisor - 1), poly_depths(b, p));
	formula definition = equal(b, p, poly_combine(b->arena, divisor, q, 1, r, 0));

	b->vars[b->var_count - 1].doubt = b->vars[b->var_count - 2].doubt = why;
	if (!why && quotients.hi - quotients.lo == 1 && divisor >= 8) {
		formula low = at_most(b, q, constant(b, quotients.lo));

		/* A wrap-around or a carry: its two sides are simpler apart. */
		definition = both(b, definition, either(b, low, negation(b, low)));
	}
	define_var(b, q, definition);
	define_var(b, r, definition);
	return (struct digits){q, r};
}

/* Divides by way of an earlier division: of the same value, if one divisor divides the other, or
 * of a neighbouring one by the same divisor.
 */
static bool share_digits(struct builder *b, const struct frame *f, poly p, wide divisor,
			 struct digits *out)
{
	const struct division *d = b->divisions;

	for (int left = DIVISIONS_SEARCHED; d && left; d = d->older, left--) {
		wide distance = p->constant - d->dividend->constant;

		if (!poly_same_terms(d->dividend, p) || (distance && divisor != d->divisor))
			continue;
		if (distance) { /* a neighbour's digits differ by a carry */
			*out = divide(b, f, poly_linear(b->arena, 1, d->digits.remainder, distance),
				      divisor);
			out->quotient = poly_add(b->arena, d->digits.quotient, out->quotient);
			return true;
		}
		if (divisor % d->divisor == 0) {
			*out = divide(b, f, d->digits.quotient, divisor / d->divisor);
			out->remainder = poly_combine(b->arena, d->divisor, out->remainder, 1,
						      d->digits.remainder, 0);
			return true;
		}
		if (d->divisor % divisor == 0) {
			*out = divide(b, f, d->digits.remainder, divisor);
			out->quotient = poly_combine(b->arena, d->divisor / divisor,
						     d->digits.quotient, 1, out->quotient, 0);
			return true;
		}
	}
	return false;
}

/* A small modulus of several long variables, as in a chequerboard, couples only their last digits.
 * NULL if "p" is not like that; else the same value in terms of those digits.
 */
static poly by_last_digits(struct builder *b, const struct frame *f, poly p, wide divisor)
{
	poly sum = constant(b, p->constant);
	int long_vars = 0;

	for (const struct term *t = p->terms; t < p->terms + p->count; t++)
		long_vars += !b->vars[t->var].source.kind && !b->vars[t->var].definition &&
			     !b->vars[t->var].doubt &&
			     b->vars[t->var].range.hi - b->vars[t->var].range.lo > 8 * divisor;
	if (!b->inputs || divisor > MAX_COLOURS || p->count > 4 || long_vars < 2)
		return NULL;
	for (const struct term *t = p->terms; t < p->terms + p->count; t++) {
		struct digits d = divide(b, f, poly_var(b->arena, t->var), divisor);

		sum = poly_combine(b->arena, 1, sum, t->coef,
				   poly_combine(b->arena, divisor, d.quotient, 1, d.remainder, 0),
				   0);
	}
	return sum;
}

/* For a dividend with no term that the divisor divides. */
static struct digits divide_rest(struct builder *b, const struct frame *f, poly p, wide divisor)
{
	struct range range = poly_range(b, p), quotients = range;
	struct division division = {p, divisor, {0}, NULL};
	wide gcd = wide_gcd(poly_gcd(p), divisor);
	const struct doubt *why;
	poly split;

	if (range.lo > -WIDE_INF)
		quotients.lo = wide_floor(range.lo, divisor);
	if (range.hi < WIDE_INF)
		quotients.hi = wide_floor(range.hi, divisor);
	if (quotients.lo == quotients.hi && range_finite(range))
		return (struct digits){constant(b, quotients.lo),
				       poly_linear(b->arena, 1, p, -quotients.lo * divisor)};
	why = demand_affine(b, p);
	if (why)
		return (struct digits){unknown(b, f, quotients, why),
				       unknown(b, f, RANGE(0, divisor - 1), why)};
	if (gcd > 1) {
		poly reduced = poly_linear(b->arena, 1, poly_multiples(b->arena, p, gcd),
					   p->constant / gcd);
		struct digits digits = divide(b, f, reduced, divisor / gcd);

		digits.remainder = poly_linear(b->arena, gcd, digits.remainder, p->constant % gcd);
		return digits;
	}
	if ((split = by_last_digits(b, f, p, divisor)))
		return divide(b, f, split, divisor);
	if (share_digits(b, f, p, divisor, &division.digits))
		return division.digits;
	division.digits = new_digits(b, p, divisor, quotients);
	division.older = b->divisions;
	b->divisions = arena_copy(b->arena, &division, sizeof(division));
	return division.digits;
}

struct digits divide(struct builder *b, const struct frame *f, poly p, wide divisor)
{
	poly whole = poly_linear(b->arena, 1, poly_multiples(b->arena, p, divisor),
				 wide_floor(p->constant, divisor));
	struct digits digits =
		divide_rest(b, f, poly_combine(b->arena, 1, p, -divisor, whole, 0), divisor);

	digits.quotient = poly_add(b->arena, digits.quotient, whole);
	return digits;
}

/* Takes "p" to fit its type, if the builder or the frame allows that. */
static bool assume_fit(struct builder *b, const struct frame *f, poly p, struct range type)
{
	if (!p->count)
		return false;
	if (b->inputs && f->wraps)
		*f->wraps = either(b, *f->wraps, negation(b, inside(b, p, type)));
	return !b->inputs || f->wraps;
}

poly wrapped(struct builder *b, const struct frame *f, poly p, int width, bool is_signed)
{
	struct range type = range_of_type(width, is_signed);

	if (range_within(poly_range(b, p), type))
		return p;
	/* Narrow types are there to wrap. */
	if ((width >= 32 || f->wraps) && assume_fit(b, f, p, type))
		return p;
	p = divide(b, f, poly_linear(b->arena, 1, p, -type.lo), (wide)1 << width).remainder;
	return poly_linear(b->arena, 1, p, type.lo);
}

poly checked(struct builder *b, const struct frame *f, poly p, int width, int reach)
{
	struct range type = range_of_type(width, true);
	const struct doubt *why = poly_doubt(b, p);
	formula fits;
	poly var;

	if (range_within(poly_range(b, p), type) || assume_fit(b, f, p, type))
		return p;
	fits = inside(b, p, type);
	var = new_var(b, range_of_type(reach, true), poly_depths(b, p));
	b->vars[b->var_count - 1].doubt = why;
	define_var(b, var,
		   either(b, both(b, fits, equal(b, var, p)),
			  both(b, negation(b, fits), doubtful(b, &overflow))));
	return var;
}
