/* Interval arithmetic over what OpenCL allows a device to do with reals.
 *
 * A sum or product is rounded to nearest, or not at all where it is fused into the next
 * operation; other functions have an error in ulps; subnormals may be flushed to zero. Under
 * relaxed maths the compiler may reassociate, so only results that need no rounding are trusted.
 */
#include <float.h>
#include <math.h>
#include <string.h>

#include "passes/model/machine.h"

static struct real between(long double a, long double b)
{
	return (struct real){fminl(a, b), fmaxl(a, b), false};
}

struct real real_any(void)
{
	return (struct real){-INFINITY, INFINITY, true};
}

struct real real_hull(struct real a, struct real b)
{
	return (struct real){fminl(a.lo, b.lo), fmaxl(a.hi, b.hi), a.maybe_nan || b.maybe_nan};
}

static long double rounded(long double x, int width)
{
	return width == 32 ? (long double)(float)x : (long double)(double)x;
}

static struct real with_flushing(struct real r, int width)
{
	long double least = width == 32 ? FLT_MIN : DBL_MIN;

	return r.lo < least && r.hi > -least ? real_hull(r, between(0, 0)) : r;
}

struct real real_of_bits(uint64_t bits, int width)
{
	uint32_t low = (uint32_t)bits;
	double value;
	float single;

	memcpy(&value, &bits, sizeof(value));
	memcpy(&single, &low, sizeof(single));
	if (width == 32)
		value = single;
	return isnan(value) ? real_any() : with_flushing(between(value, value), width);
}

/* Adds the rounding of the node's type, and an error of "ulps", to an exact result. */
static struct real inexact(const struct node *n, struct real r, int ulps)
{
	long double error = (long double)ulps * (n->width == 32 ? FLT_EPSILON : DBL_EPSILON);

	if (r.maybe_nan || !isfinite(r.lo) || !isfinite(r.hi))
		return real_any();
	if (n->flag && (ulps || r.lo != r.hi || rounded(r.lo, n->width) != r.lo))
		return real_any();
	r = between(r.lo - fabsl(r.lo) * error, r.hi + fabsl(r.hi) * error);
	r = real_hull(r, between(rounded(r.lo, n->width), rounded(r.hi, n->width)));
	return with_flushing(r, n->width);
}

struct real real_of_integers(const struct node *n, struct range a)
{
	struct real r = between((long double)a.lo, (long double)a.hi);
	wide exact = (wide)1 << (n->width == 32 ? FLT_MANT_DIG : DBL_MANT_DIG);

	return range_within(a, RANGE(-exact, exact)) ? r : inexact(n, r, 0);
}

/* An interval around the exact result, which long double may not hold. */
static struct real corner(enum op op, long double a, long double b)
{
	long double r = op == OP_FADD	? a + b
			: op == OP_FMUL ? a * b
			: op == OP_FDIV ? a / b
					: powl(a, b);

	if (isnan(r))
		return real_any();
	if (op == OP_FADD ? r - a == b && r - b == a : op == OP_FMUL && fmal(a, b, -r) == 0)
		return between(r, r);
	return between(nextafterl(r, -INFINITY), nextafterl(r, INFINITY));
}

/* For an operation that is monotonic in each operand. */
static struct real corners(enum op op, struct real a, struct real b)
{
	return real_hull(real_hull(corner(op, a.lo, b.lo), corner(op, a.lo, b.hi)),
			 real_hull(corner(op, a.hi, b.lo), corner(op, a.hi, b.hi)));
}

static struct real monotonic(long double (*function)(long double), struct real a)
{
	struct real r = {function(a.lo), function(a.hi), false};

	return isnan(r.lo) || isnan(r.hi) ? real_any() : r;
}

/* fmin and fmax return the other operand in place of a NaN. */
static struct real extreme(long double (*pick)(long double, long double), struct real a,
			   struct real b)
{
	struct real r = between(pick(a.lo, b.lo), pick(a.hi, b.hi));

	if (a.maybe_nan)
		r = real_hull(r, b);
	if (b.maybe_nan)
		r = real_hull(r, a);
	r.maybe_nan = a.maybe_nan && b.maybe_nan;
	return r;
}

struct real real_apply(const struct node *n, struct real a, struct real b)
{
	if (n->op == OP_FMIN || n->op == OP_FMAX)
		return extreme(n->op == OP_FMIN ? fminl : fmaxl, a, b);
	if (a.maybe_nan || (op_info[n->op].operands == 2 && b.maybe_nan))
		return real_any();
	switch (n->op) {
	case OP_FADD:
	case OP_FMUL:
		return inexact(n, corners(n->op, a, b), 0);
	case OP_FSUB:
		return inexact(n, corners(OP_FADD, a, between(-b.hi, -b.lo)), 0);
	case OP_FDIV:
		if (b.lo <= 0 && b.hi >= 0)
			return real_any();
		if (n->width == 64 && !n->flag) /* correctly rounded, and never fused */
			return inexact(n,
				       real_hull(between((double)a.lo / (double)b.lo,
							 (double)a.lo / (double)b.hi),
						 between((double)a.hi / (double)b.lo,
							 (double)a.hi / (double)b.hi)),
				       0);
		return inexact(n, corners(OP_FDIV, a, b), 3);
	case OP_POW:
		return a.lo > 0 ? inexact(n, corners(OP_POW, a, b), 16) : real_any();
	case OP_FCAST:
		return inexact(n, a, 0);
	case OP_FABS:
		return between(fmaxl(0, fmaxl(a.lo, -a.hi)), fmaxl(a.hi, -a.lo));
	case OP_FLOOR:
		return monotonic(floorl, a);
	case OP_CEIL:
		return monotonic(ceill, a);
	case OP_FTRUNC:
		return monotonic(truncl, a);
	case OP_RINT:
		return monotonic(rintl, a);
	case OP_ROUND:
		return monotonic(roundl, a);
	case OP_SQRT:
		return inexact(n, monotonic(sqrtl, a), 4);
	case OP_LOG:
		return inexact(n, monotonic(logl, a), 4);
	case OP_LOG2:
		return inexact(n, monotonic(log2l, a), 4);
	default:
		return inexact(n, monotonic(exp2l, a), 4);
	}
}

static struct range convert(const struct node *n, struct real a)
{
	struct range type = range_of_type(n->width, n->op == OP_FTOS);
	long double least = (long double)type.lo, most = (long double)type.hi;
	struct range r;

	a.lo = truncl(a.lo);
	a.hi = truncl(a.hi);
	if (!n->flag && (a.maybe_nan || a.lo < least || a.hi > most))
		return type;
	r = RANGE((wide)fminl(fmaxl(a.lo, least), most), (wide)fminl(fmaxl(a.hi, least), most));
	return a.maybe_nan ? range_hull(r, RANGE(0, 0)) : r;
}

struct range real_to_integers(const struct node *n, struct real a, struct real b)
{
	bool numbers = !a.maybe_nan && !b.maybe_nan;

	switch (n->op) {
	case OP_FEQ:
		return RANGE(numbers && a.hi <= b.lo && b.hi <= a.lo, a.lo <= b.hi && b.lo <= a.hi);
	case OP_FLT:
		return RANGE(numbers && a.hi < b.lo, a.lo < b.hi);
	case OP_FLE:
		return RANGE(numbers && a.hi <= b.lo, a.lo <= b.hi);
	default:
		return convert(n, a);
	}
}
