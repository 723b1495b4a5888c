/* The built-in functions on reals that indices are made with, and conversions. */
#include <string.h>

#include "analyzer/clang/shim.h"
#include "analyzer/extract/extract.h"

static int real_op(struct extractor *x, enum op op, int a, int b)
{
	return simplified(&x->g, (struct node){.op = op,
					       .width = width_of(&x->g, a),
					       .real = true,
					       .flag = may_reassociate(x->at),
					       .in = {a, b}});
}

int call_real(struct extractor *x, const struct call *c, const int *args)
{
	static const struct {
		const char *name;
		enum op op;
	} functions[] = {{"fmin", OP_FMIN},    {"fmax", OP_FMAX},   {"min", OP_FMIN},
			 {"max", OP_FMAX},     {"minnum", OP_FMIN}, {"maxnum", OP_FMAX},
			 {"fabs", OP_FABS},    {"floor", OP_FLOOR}, {"ceil", OP_CEIL},
			 {"trunc", OP_FTRUNC}, {"rint", OP_RINT},   {"round", OP_ROUND},
			 {"sqrt", OP_SQRT},    {"log", OP_LOG},	    {"log2", OP_LOG2},
			 {"exp2", OP_EXP2},    {"pow", OP_POW},	    {"powr", OP_POW}};
	const char *name = c->name + (starts_with(c->name, "llvm.") ? 5 : 0);

	for (int i = 1; i < c->arg_count; i++)
		if (!node_at(&x->g, args[i])->real)
			return -1;
	if (c->arg_count == 3 && !strcmp(name, "clamp")) {
		int value = real_op(x, OP_FMIN, real_op(x, OP_FMAX, args[0], args[1]), args[2]);
		int ordered = binary(&x->g, OP_FLE, args[1], args[2]);

		return selected(&x->g, ordered, value, opaque(x, *node_at(&x->g, value), c->why));
	}
	if (c->arg_count == 3 &&
	    (!strcmp(name, "mad") || !strcmp(name, "fma") || !strcmp(name, "fmuladd")))
		return real_op(x, OP_FADD, real_op(x, OP_FMUL, args[0], args[1]), args[2]);
	for (int i = 0; i < COUNT_OF(functions); i++)
		if (!strcmp(name, functions[i].name) &&
		    c->arg_count == op_info[functions[i].op].operands)
			return real_op(x, functions[i].op, args[0], args[1]);
	return -1;
}

static int saturated(struct graph *g, int a, bool from_signed, int width, bool to_signed)
{
	struct range from = range_of_type(width_of(g, a), from_signed),
		     to = range_of_type(width, to_signed);

	if (to.lo > from.lo)
		a = maximum(g, a, integer(g, width_of(g, a), (uint64_t)to.lo), from_signed);
	if (to.hi < from.hi)
		a = minimum(g, a, integer(g, width_of(g, a), (uint64_t)to.hi), from_signed);
	return resized(g, a, width, from_signed);
}

/* convert_<type>[_sat][_rte|_rtz|_rtp|_rtn] */
int call_convert(struct extractor *x, const struct call *c, int arg)
{
	struct node n = scalar_like(lane_type(x, c->type, 0, NULL));
	const char *rounding = strstr(c->name, "_rt");
	bool saturates = strstr(c->name, "_sat"), to_signed = c->name[8] != 'u';
	bool from_real = node_at(&x->g, arg)->real;
	int mode = rounding ? rounding[3] : 0;

	if (strstr(c->params, "Dh") || starts_with(c->name, "convert_half"))
		return -1;
	if (!from_real && !n.real)
		return saturates ? saturated(&x->g, arg, c->is_signed, n.width, to_signed)
				 : resized(&x->g, arg, n.width, c->is_signed);
	if (n.real) {
		n.op = from_real ? OP_FCAST : c->is_signed ? OP_STOF : OP_UTOF;
		n.flag = mode && mode != 'e'; /* trusted only where nothing is rounded */
	} else {
		n.op = to_signed ? OP_FTOS : OP_FTOU;
		n.flag = saturates;
		if (mode && mode != 'z')
			arg = real_op(x,
				      mode == 'e'   ? OP_RINT
				      : mode == 'p' ? OP_CEIL
						    : OP_FLOOR,
				      arg, 0);
	}
	n.in[0] = arg;
	return simplified(&x->g, n);
}
