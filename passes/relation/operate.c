/* Integer arithmetic and bit operations, as polynomials. */
#include "passes/relation/builder.h"

enum { MAX_CASES = 64 };

/* An operation whose second operand may have to be taken value by value. */
struct operation {
	struct builder *b;
	const struct frame *f;
	const struct node *n; /* NULL for a plain product */
	poly left;
};

static poly any(const struct operation *o, struct range range, const struct doubt *why)
{
	return unknown(o->b, o->f, range, why);
}

static poly undefined(const struct operation *o)
{
	static const struct doubt why = {"a division or shift has no defined result", 0,
					 DOUBT_DATA};

	return any(o, range_of_type(o->n->width, true), &why);
}

/* Rounds toward zero. */
static poly divide_signed(const struct operation *o, wide divisor, bool remainder)
{
	struct builder *b = o->b;
	formula positive = at_least_0(b, o->left);
	struct choice choices[2];
	int count = 0;

	for (int sign = 1; sign >= -1; sign -= 2) {
		formula when = sign > 0 ? positive : negation(b, positive);
		struct digits d;

		if (when->kind == F_FALSE)
			continue;
		d = divide(b, o->f, poly_linear(b->arena, sign, o->left, 0), wide_abs(divisor));
		choices[count].when = when;
		choices[count++].value =
			remainder
				? poly_linear(b->arena, sign, d.remainder, 0)
				: poly_linear(b->arena, divisor < 0 ? -sign : sign, d.quotient, 0);
	}
	return choose(b, o->f, choices, count);
}

/* The sum of the runs of bits that the mask keeps. */
static poly masked(const struct operation *o, uint64_t mask)
{
	struct builder *b = o->b;
	poly sum = constant(b, 0), rest = o->left;

	for (int at = 0, length; at < 64 && mask >> at; at += length) {
		bool kept = mask >> at & 1;
		uint64_t changes = (kept ? ~mask : mask) >> at;
		struct digits d;

		length = changes ? __builtin_ctzll(changes) : 64 - at;
		if (at + length == o->n->width) /* higher bits do not matter in the ring */
			return poly_combine(b->arena, 1, sum, (wide)1 << at, rest, 0);
		d = divide(b, o->f, rest, (wide)1 << length);
		if (kept)
			sum = poly_combine(b->arena, 1, sum, (wide)1 << at, d.remainder, 0);
		rest = d.quotient;
	}
	return sum;
}

/* x | y = x + y - (x & y), and x ^ y = x + y - 2 (x & y). */
static poly from_and(const struct operation *o, poly right, poly common)
{
	if (o->n->op == OP_AND)
		return common;
	return poly_combine(o->b->arena, 1, poly_add(o->b->arena, o->left, right),
			    o->n->op == OP_OR ? -1 : -2, common, 0);
}

static poly with_constant(const struct operation *o, wide c)
{
	struct builder *b = o->b;
	uint64_t bits;
	poly p;

	switch (o->n ? o->n->op : OP_MUL) {
	case OP_MUL:
		return poly_linear(b->arena, c, o->left, 0);
	case OP_UDIV:
		return c ? divide(b, o->f, o->left, c).quotient : undefined(o);
	case OP_UREM:
		return c ? divide(b, o->f, o->left, c).remainder : undefined(o);
	case OP_SDIV:
	case OP_SREM:
		if (!c || (c == -1 && b->inputs &&
			   poly_range(b, o->left).lo <= range_of_type(o->n->width, true).lo))
			return undefined(o);
		return divide_signed(o, c, o->n->op == OP_SREM);
	case OP_SHL ... OP_ASHR:
		if (c < 0 || c >= o->n->width)
			return undefined(o);
		return o->n->op == OP_SHL ? poly_linear(b->arena, (wide)1 << c, o->left, 0)
					  : divide(b, o->f, o->left, (wide)1 << c).quotient;
	case OP_AND ... OP_XOR:
		p = masked(o, bits_truncate((uint64_t)c, o->n->width));
		return from_and(o, constant(b, c), p);
	case OP_MULHI:
		p = poly_linear(b->arena, c, o->left, 0);
		return poly_is_tame(p) ? divide(b, o->f, p, (wide)1 << o->n->width).quotient : NULL;
	default:
		integer_apply(o->n, o->n->width, bits_truncate((uint64_t)c, o->n->width), 0, &bits);
		return constant(b, bits);
	}
}

/* How many values a polynomial can take, and how far apart they are. */
static wide count_values(const struct builder *b, poly p, wide *step)
{
	struct range range = poly_range(b, p);

	*step = p->count ? poly_gcd(p) : 1;
	return range_finite(range) && poly_is_affine(p) ? (range.hi - range.lo) / *step + 1
							: WIDE_INF;
}

/* NULL if the operand has too many values, or if they are not worth telling apart. */
static poly by_cases(const struct operation *o, poly right)
{
	struct builder *b = o->b;
	wide step, count = count_values(b, right, &step), first = poly_range(b, right).lo;
	struct choice choices[MAX_CASES];

	if (count > MAX_CASES || (count > 4 && (poly_doubt(b, right) || poly_doubt(b, o->left))))
		return NULL;
	for (int i = 0; i < count; i++) {
		choices[i].when = equal(b, right, constant(b, first + i * step));
		choices[i].value = with_constant(o, first + i * step);
		if (!choices[i].value || !poly_is_tame(choices[i].value))
			return NULL;
	}
	return choose(b, o->f, choices, (int)count);
}

static void put_fewer_right(struct operation *o, poly *right)
{
	poly left = o->left;
	wide step;

	if (count_values(o->b, left, &step) < count_values(o->b, *right, &step)) {
		o->left = *right;
		*right = left;
	}
}

poly product(struct builder *b, const struct frame *f, poly p, poly q)
{
	struct operation o = {b, f, NULL, p};
	poly result = scaled(b, p, q);

	if (!result)
		result = id_product(b, p, q);
	if (result)
		return poly_is_tame(result) ? result : NULL;
	put_fewer_right(&o, &q);
	return by_cases(&o, q);
}

/* The bits that may be set in a value. */
static wide possible_bits(const struct builder *b, poly p)
{
	struct range range = poly_range(b, p);
	wide gcd = wide_gcd(poly_gcd(p), p->constant), top = 1;

	while (top <= range.hi)
		top *= 2;
	return (range.lo < 0 || range.hi >= WIDE_INF ? -1 : top - 1) & -(gcd & -gcd);
}

/* An interval for an operation that has no affine form. */
static struct range loose_range(const struct operation *o, poly right)
{
	struct range x = poly_range(o->b, o->left), y = poly_range(o->b, right);
	wide bits = possible_bits(o->b, o->left), others = possible_bits(o->b, right);
	wide most = MAX(wide_abs(x.lo), wide_abs(x.hi));
	bool divides = y.lo > 0 || y.hi < 0, shifts = range_within(y, RANGE(0, o->n->width - 1));

	switch (o->n->op) {
	case OP_MUL:
		return range_mul(x, y);
	case OP_UDIV:
	case OP_SDIV:
		return !divides	  ? RANGE_ALL
		       : y.lo > 0 ? range_hull(x, RANGE(0, 0))
				  : RANGE(-most, most);
	case OP_UREM:
	case OP_SREM:
		most = MAX(wide_abs(y.lo), wide_abs(y.hi)) - 1;
		return divides ? range_meet(range_hull(x, RANGE(0, 0)), RANGE(-most, most))
			       : RANGE_ALL;
	case OP_SHL:
		return shifts ? range_mul(x, RANGE((wide)1 << y.lo, (wide)1 << y.hi)) : RANGE_ALL;
	case OP_LSHR:
	case OP_ASHR:
		return shifts ? RANGE(MIN(x.lo, 0), MAX(x.hi, 0)) : RANGE_ALL;
	case OP_AND:
		most = MIN(x.lo < 0 ? WIDE_INF : x.hi, y.lo < 0 ? WIDE_INF : y.hi);
		return (bits & others) < 0 ? RANGE_ALL : RANGE(0, MIN(most, bits & others));
	case OP_OR:
	case OP_XOR:
		return (bits | others) < 0 ? RANGE_ALL : RANGE(0, bits | others);
	case OP_MULHI:
		return RANGE(0, MIN(x.hi, y.hi));
	default:
		return RANGE(0, o->n->width);
	}
}

/* An operand that is the same for all work-items is a constant once its inputs are fixed and
 * its loops unrolled.
 */
static const struct doubt *why_not_affine(const struct operation *o, poly right)
{
	static const struct doubt shape = {"an operation on two varying values is not affine", 0,
					   DOUBT_SHAPE};
	const struct node *x = &o->b->model->nodes[o->n->in[0]], *y = x;
	const struct doubt *why = poly_doubt(o->b, o->left), *other = poly_doubt(o->b, right);

	if (op_info[o->n->op].operands == 2)
		y = &o->b->model->nodes[o->n->in[1]];
	if (y->traits && op_commutes(o->n->op))
		y = x;
	if (!why || (other && other->kind > why->kind))
		why = other;
	other = y->traits ? NULL : demand(o->b, y->inputs);
	if (why && (why->kind != DOUBT_UNFIXED || !y->traits))
		return why;
	return other ? other : &shape;
}

static poly exact_result(struct operation *o, poly right)
{
	bool bitwise = o->n->op >= OP_AND && o->n->op <= OP_XOR;

	if (o->n->op == OP_MUL)
		return product(o->b, o->f, o->left, right);
	if (bitwise && !(possible_bits(o->b, o->left) & possible_bits(o->b, right)))
		return from_and(o, right, constant(o->b, 0));
	if (op_commutes(o->n->op))
		put_fewer_right(o, &right);
	return by_cases(o, right);
}

static poly operand(struct builder *b, struct frame *f, const struct node *n, int which)
{
	int node = n->in[which];

	switch (n->op) {
	case OP_ADD ... OP_MUL:
		return n->flag && !f->overflows ? integer_value(b, f, node, true)
						: ring_value(b, f, node);
	case OP_SHL:
		return which ? integer_value(b, f, node, false) : ring_value(b, f, node);
	case OP_AND ... OP_XOR:
		return ring_value(b, f, node);
	default:
		return integer_value(b, f, node,
				     n->op == OP_SDIV || n->op == OP_SREM || n->op == OP_ASHR);
	}
}

poly operate(struct builder *b, struct frame *f, int node, int reach)
{
	const struct node *n = &b->model->nodes[node];
	struct operation o = {b, f, n, operand(b, f, n, 0)}, tried = o;
	poly right = op_info[n->op].operands == 2 ? operand(b, f, n, 1) : o.left, result;

	if (n->op == OP_ADD || n->op == OP_SUB)
		result = poly_combine(b->arena, 1, o.left, n->op == OP_ADD ? 1 : -1, right, 0);
	else
		result = exact_result(&tried, right);
	if (!result || !poly_is_tame(result)) {
		struct range range = n->op < OP_MUL ? RANGE_ALL : loose_range(&o, right);
		bool fits = range_within(range, range_of_type(n->width, true)) ||
			    (!n->flag && range_within(range, range_of_type(n->width, false)));

		return any(&o, fits || !b->inputs ? range : range_of_type(reach, true),
			   why_not_affine(&o, right));
	}
	if (n->flag && f->overflows)
		*f->overflows = true;
	return n->flag && !f->overflows ? checked(b, f, result, n->width, reach) : result;
}
