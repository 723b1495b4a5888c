/* The built-in functions on integers, in terms of the model's operations. */
#include <string.h>

#include "analyzer/extract/extract.h"

struct operands {
	struct graph *g;
	int a, b, c, width;
	bool is_signed;
};

static int below(const struct operands *o, int a, int b)
{
	return binary(o->g, o->is_signed ? OP_SLT : OP_ULT, a, b);
}

static int limit(const struct operands *o, bool upper)
{
	struct range type = range_of_type(o->width, o->is_signed);

	return integer(o->g, o->width, (uint64_t)(upper ? type.hi : type.lo));
}

static int is_negative(struct graph *g, int a)
{
	return with_constant(g, OP_SLT, a, 0);
}

static int assuming(struct graph *g, int condition, int value)
{
	return simplified(g, (struct node){.op = OP_ASSUME,
					   .width = width_of(g, value),
					   .in = {condition, value}});
}

static int do_min(const struct operands *o)
{
	return minimum(o->g, o->a, o->b, o->is_signed);
}

static int do_max(const struct operands *o)
{
	return maximum(o->g, o->a, o->b, o->is_signed);
}

static int do_clamp(const struct operands *o)
{
	int ordered = inverse(o->g, below(o, o->c, o->b));

	return assuming(o->g, ordered, minimum(o->g, do_max(o), o->c, o->is_signed));
}

static int distance(const struct operands *o, int a, int b)
{
	int less = below(o, a, b), up = binary(o->g, OP_SUB, b, a);

	return selected(o->g, less, up, binary(o->g, OP_SUB, a, b));
}

static int do_abs(const struct operands *o)
{
	return distance(o, o->a, integer(o->g, o->width, 0));
}

static int do_abs_diff(const struct operands *o)
{
	return distance(o, o->a, o->b);
}

/* The result has wrapped if it lies on the wrong side of "a". */
static int saturating(const struct operands *o, enum op op)
{
	struct graph *g = o->g;
	int result = binary(g, op, o->a, o->b),
	    rises = o->is_signed ? is_negative(g, o->b) : NODE_FALSE;
	int high, low;

	rises = op == OP_ADD ? inverse(g, rises) : rises;
	high = selected(g, below(o, result, o->a), limit(o, true), result);
	low = selected(g, below(o, o->a, result), limit(o, false), result);
	return selected(g, rises, high, low);
}

static int do_add_sat(const struct operands *o)
{
	return saturating(o, OP_ADD);
}

static int do_sub_sat(const struct operands *o)
{
	return saturating(o, OP_SUB);
}

static int widened(const struct operands *o, enum op op)
{
	int a = resized(o->g, o->a, 64, o->is_signed);

	return binary(o->g, op, a, resized(o->g, o->b, 64, o->is_signed));
}

static int halved(const struct operands *o, int a, int by)
{
	return with_constant(o->g, o->is_signed ? OP_ASHR : OP_LSHR, a, by);
}

static int average(const struct operands *o, int round_up)
{
	struct graph *g = o->g;
	int sum, odd;

	if (o->width < 64)
		return resized(g,
			       halved(o, with_constant(g, OP_ADD, widened(o, OP_ADD), round_up), 1),
			       o->width, false);
	sum = halved(o, o->a, 1);
	sum = binary(g, OP_ADD, sum, halved(o, o->b, 1));
	odd = with_constant(g, OP_AND, o->a, 1);
	return binary(g, OP_ADD, sum,
		      binary(g, round_up ? OP_OR : OP_AND, odd, with_constant(g, OP_AND, o->b, 1)));
}

static int do_hadd(const struct operands *o)
{
	return average(o, 0);
}

static int do_rhadd(const struct operands *o)
{
	return average(o, 1);
}

static int do_mul_hi(const struct operands *o)
{
	struct graph *g = o->g;
	int high, zero = integer(g, 64, 0);

	if (o->width < 64)
		return resized(g, halved(o, widened(o, OP_MUL), o->width), o->width, false);
	high = binary(g, OP_MULHI, o->a, o->b);
	for (int i = 0; o->is_signed && i < 2; i++)
		high = binary(g, OP_SUB, high,
			      selected(g, is_negative(g, i ? o->a : o->b), i ? o->b : o->a, zero));
	return high;
}

static int do_mad_hi(const struct operands *o)
{
	return binary(o->g, OP_ADD, do_mul_hi(o), o->c);
}

/* The sum in two words fits if the high one only extends the low one. */
static int do_mad_sat(const struct operands *o)
{
	struct graph *g = o->g;
	int product = binary(g, OP_MUL, o->a, o->b), low = binary(g, OP_ADD, product, o->c),
	    high = do_mul_hi(o), fits;

	high = binary(g, OP_ADD, high,
		      resized(g, binary(g, OP_ULT, low, product), o->width, false));
	if (!o->is_signed)
		return selected(g, with_constant(g, OP_EQ, high, 0), low, limit(o, true));
	high = binary(g, OP_ADD, high, halved(o, o->c, o->width - 1));
	fits = binary(g, OP_EQ, high, halved(o, low, o->width - 1));
	return selected(g, fits, low,
			selected(g, is_negative(g, high), limit(o, false), limit(o, true)));
}

static int fits_24_bits(const struct operands *o, int a)
{
	struct graph *g = o->g;
	int small = with_constant(g, o->is_signed ? OP_SLT : OP_ULT, a,
				  o->is_signed ? 1 << 23 : 1 << 24);

	return o->is_signed
		       ? conjunction(g, small, inverse(g, with_constant(g, OP_SLT, a, -(1 << 23))))
		       : small;
}

/* Drivers write these as plain C, where signed overflow is undefined. */
static int arithmetic(const struct operands *o, enum op op, int a, int b)
{
	return simplified(
		o->g,
		(struct node){.op = op, .width = o->width, .flag = o->is_signed, .in = {a, b}});
}

static int within_24_bits(const struct operands *o, int result)
{
	int fits = fits_24_bits(o, o->a);

	return assuming(o->g, conjunction(o->g, fits, fits_24_bits(o, o->b)), result);
}

static int do_mul24(const struct operands *o)
{
	return within_24_bits(o, arithmetic(o, OP_MUL, o->a, o->b));
}

static int do_mad24(const struct operands *o)
{
	return within_24_bits(o, arithmetic(o, OP_ADD, arithmetic(o, OP_MUL, o->a, o->b), o->c));
}

/* The top half of (high:low) << by. */
static int funnel(const struct operands *o, int high, int low, int by)
{
	struct graph *g = o->g;
	int up = with_constant(g, OP_AND, by, o->width - 1),
	    down = binary(g, OP_SUB, integer(g, o->width, o->width - 1), up);

	high = binary(g, OP_SHL, high, up);
	return binary(g, OP_ADD, high, binary(g, OP_LSHR, with_constant(g, OP_LSHR, low, 1), down));
}

static int do_rotate(const struct operands *o)
{
	return funnel(o, o->a, o->a, o->b);
}

static int do_fshl(const struct operands *o)
{
	return funnel(o, o->a, o->b, o->c);
}

static int do_upsample(const struct operands *o)
{
	int high = with_constant(o->g, OP_SHL, resized(o->g, o->a, MIN(2 * o->width, 64), false),
				 o->width);

	return binary(o->g, OP_ADD, high, resized(o->g, o->b, MIN(2 * o->width, 64), false));
}

static int do_bitselect(const struct operands *o)
{
	int kept = binary(o->g, OP_AND, o->a, with_constant(o->g, OP_XOR, o->c, ~(uint64_t)0));

	return binary(o->g, OP_ADD, kept, binary(o->g, OP_AND, o->b, o->c));
}

static int do_identity(const struct operands *o)
{
	return o->a;
}

int call_integer(struct extractor *x, const struct call *c, const int *args)
{
	static const struct {
		const char *name;
		int operands;
		int (*build)(const struct operands *);
		enum op op; /* without "build" */
	} functions[] = {
		{"min", 2, do_min, 0},
		{"max", 2, do_max, 0},
		{"clamp", 3, do_clamp, 0},
		{"abs", 1, do_abs, 0},
		{"abs_diff", 2, do_abs_diff, 0},
		{"add_sat", 2, do_add_sat, 0},
		{"sub_sat", 2, do_sub_sat, 0},
		{"hadd", 2, do_hadd, 0},
		{"rhadd", 2, do_rhadd, 0},
		{"mul_hi", 2, do_mul_hi, 0},
		{"mad_hi", 3, do_mad_hi, 0},
		{"mad_sat", 3, do_mad_sat, 0},
		{"mul24", 2, do_mul24, 0},
		{"mad24", 3, do_mad24, 0},
		{"rotate", 2, do_rotate, 0},
		{"upsample", 2, do_upsample, 0},
		{"bitselect", 3, do_bitselect, 0},
		{"clz", 1, NULL, OP_CLZ},
		{"ctz", 1, NULL, OP_CTZ},
		{"popcount", 1, NULL, OP_POPCOUNT},
		{"llvm.smin", 2, do_min, 0},
		{"llvm.umin", 2, do_min, 0},
		{"llvm.smax", 2, do_max, 0},
		{"llvm.umax", 2, do_max, 0},
		{"llvm.abs", 1, do_abs, 0},
		{"llvm.sadd.sat", 2, do_add_sat, 0},
		{"llvm.uadd.sat", 2, do_add_sat, 0},
		{"llvm.ssub.sat", 2, do_sub_sat, 0},
		{"llvm.usub.sat", 2, do_sub_sat, 0},
		{"llvm.fshl", 3, do_fshl, 0},
		{"llvm.expect", 1, do_identity, 0},
		{"llvm.ctpop", 1, NULL, OP_POPCOUNT},
	};
	struct operands o = {&x->g,
			     args[0],
			     args[1],
			     args[2],
			     width_of(&x->g, args[0]),
			     c->is_signed || starts_with(c->name, "llvm.s") ||
				     !strcmp(c->name, "llvm.abs")};

	for (int i = 0; i < COUNT_OF(functions); i++) {
		if (strcmp(c->name, functions[i].name) != 0 ||
		    c->arg_count < functions[i].operands || o.width < 8)
			continue;
		for (int j = 1; j < functions[i].operands; j++)
			if (width_of(o.g, args[j]) != o.width || node_at(o.g, args[j])->real)
				return -1;
		return functions[i].build ? functions[i].build(&o)
					  : unary(o.g, functions[i].op, o.width, o.a);
	}
	return -1;
}
