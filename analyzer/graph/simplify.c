/* Local rules that keep the graph small. Each one keeps the value for every input. */
#include "analyzer/graph/graph.h"

enum { MAX_TREE_HEIGHT = 4 };

int unary(struct graph *g, enum op op, int width, int a)
{
	return simplified(g, (struct node){.op = op, .width = width, .in = {a}});
}

int binary(struct graph *g, enum op op, int a, int b)
{
	return simplified(
		g,
		(struct node){.op = op, .width = op >= OP_EQ ? 1 : width_of(g, a), .in = {a, b}});
}

int with_constant(struct graph *g, enum op op, int a, uint64_t bits)
{
	return binary(g, op, a, integer(g, width_of(g, a), bits));
}

int resized(struct graph *g, int a, int width, bool is_signed)
{
	if (width == width_of(g, a))
		return a;
	return unary(g,
		     width < width_of(g, a) ? OP_TRUNC
		     : is_signed	    ? OP_SEXT
					    : OP_ZEXT,
		     width, a);
}

int selected(struct graph *g, int condition, int then, int otherwise)
{
	struct node test = *node_at(g, condition), like = *node_at(g, then);

	if (like.width == 1)
		return if_then_else(g, condition, then, otherwise);
	if (then == otherwise || condition <= NODE_TRUE)
		return condition == NODE_FALSE ? otherwise : then;
	if (like.real && (like.op == OP_UNKNOWN || node_at(g, otherwise)->op == OP_UNKNOWN) &&
	    is_data(g, condition))
		return like.op == OP_UNKNOWN ? then : otherwise;
	if (test.op == OP_SELECT && test.in[1] == NODE_FALSE && test.in[2] == NODE_TRUE)
		return selected(g, test.in[0], otherwise, then);
	return intern(g, (struct node){.op = OP_SELECT,
				       .width = like.width,
				       .real = like.real,
				       .in = {condition, then, otherwise}});
}

int minimum(struct graph *g, int a, int b, bool is_signed)
{
	return selected(g, binary(g, is_signed ? OP_SLT : OP_ULT, b, a), b, a);
}

int maximum(struct graph *g, int a, int b, bool is_signed)
{
	return selected(g, binary(g, is_signed ? OP_SLT : OP_ULT, a, b), b, a);
}

/* A constant, or a few conditions that choose among constants: how C holds truth values. */
static bool is_tree(const struct graph *g, int node, int height)
{
	const struct node *n = node_at(g, node);

	return n->op == OP_CONST ||
	       (n->op == OP_SELECT && n->width > 1 && height && is_tree(g, n->in[1], height - 1) &&
		is_tree(g, n->in[2], height - 1));
}

static bool is_flag(const struct graph *g, int node)
{
	return is_tree(g, node, 1);
}

/* Applies the operation at the leaves of an operand that is a tree. */
static int distribute(struct graph *g, struct node n, int which)
{
	struct node tree = *node_at(g, n.in[which]);
	int then, otherwise;

	n.in[which] = tree.in[1];
	then = simplified(g, n);
	n.in[which] = tree.in[2];
	otherwise = simplified(g, n);
	/* Flags combine into one flag, with a larger condition. */
	if (n.width > 1 && is_flag(g, then) && is_flag(g, otherwise) &&
	    !(is_constant(g, then) && is_constant(g, otherwise))) {
		struct node flag = *node_at(g, is_constant(g, then) ? otherwise : then);
		int arms[2] = {then, otherwise};

		for (int i = 0; i < 2; i++) {
			struct node arm = *node_at(g, arms[i]);

			if (arm.op == OP_SELECT && arm.in[1] == flag.in[1] &&
			    arm.in[2] == flag.in[2])
				arms[i] = arm.in[0];
			else if (arms[i] == flag.in[1] || arms[i] == flag.in[2])
				arms[i] = arms[i] == flag.in[1];
			else
				return selected(g, tree.in[0], then, otherwise);
		}
		return selected(g, if_then_else(g, tree.in[0], arms[0], arms[1]), flag.in[1],
				flag.in[2]);
	}
	return selected(g, tree.in[0], then, otherwise);
}

/* -1 if the operation on truth values is no plain logic. */
static int logical(struct graph *g, const struct node *n)
{
	int a = n->in[0], b = n->in[1];

	switch (n->op) {
	case OP_AND:
		return conjunction(g, a, b);
	case OP_OR:
		return disjunction(g, a, b);
	case OP_XOR:
		return if_then_else(g, a, inverse(g, b), b);
	case OP_EQ:
		return if_then_else(g, a, b, inverse(g, b));
	case OP_ZEXT:
	case OP_SEXT:
		return selected(g, a, integer(g, n->width, n->op == OP_ZEXT ? 1 : ~(uint64_t)0),
				integer(g, n->width, 0));
	default:
		return -1;
	}
}

static bool is_extension_from(const struct graph *g, int node, int width)
{
	const struct node *n = node_at(g, node);

	return (n->op == OP_ZEXT || n->op == OP_SEXT) && width_of(g, n->in[0]) <= width;
}

/* -1 if no rule applies. */
static int conversion(struct graph *g, const struct node *n)
{
	struct node from = *node_at(g, n->in[0]);

	if (n->op == OP_TRUNC && (from.op == OP_ZEXT || from.op == OP_SEXT || from.op == OP_TRUNC))
		return resized(g, from.in[0], n->width, from.op == OP_SEXT);
	if (n->op != OP_TRUNC && (from.op == OP_ZEXT || from.op == n->op))
		return unary(g, from.op, n->width, from.in[0]);
	/* `i += step` in a narrow type widens, adds and narrows: do it in the narrow type. */
	if (n->op == OP_TRUNC && n->width > 1 && from.op >= OP_ADD && from.op <= OP_MUL &&
	    (is_extension_from(g, from.in[0], n->width) ||
	     is_extension_from(g, from.in[1], n->width))) {
		int a = resized(g, from.in[0], n->width, false);

		return binary(g, from.op, a, resized(g, from.in[1], n->width, false));
	}
	return -1;
}

/* -1 if no rule applies. */
static int identity(struct graph *g, const struct node *n)
{
	int a = n->in[0], b = n->in[1];
	uint64_t bits = node_at(g, b)->bits;

	if (a == b && (n->op == OP_SUB || n->op == OP_XOR || n->op >= OP_EQ))
		return integer(g, n->width, n->op == OP_EQ);
	if (!is_constant(g, b))
		return -1;
	switch (n->op) {
	case OP_ADD ... OP_SUB:
	case OP_SHL ... OP_ASHR:
	case OP_OR ... OP_XOR:
		return bits ? -1 : a;
	case OP_MUL:
		return bits > 1 ? -1 : bits ? a : b;
	case OP_UDIV ... OP_SDIV:
		return bits == 1 ? a : -1;
	case OP_AND:
		return !bits ? b : bits == bits_truncate(~(uint64_t)0, n->width) ? a : -1;
	default:
		return -1;
	}
}

static int simplified_integer(struct graph *g, struct node n)
{
	bool two = op_info[n.op].operands == 2;
	int a = n.in[0], b = two ? n.in[1] : a, result = -1;
	uint64_t bits;

	if (is_constant(g, a) && is_constant(g, b) &&
	    integer_apply(&n, width_of(g, a), node_at(g, a)->bits, node_at(g, b)->bits, &bits))
		return integer(g, n.width, bits);
	if (op_commutes(n.op) && is_constant(g, a) && !is_constant(g, b)) {
		n.in[0] = b;
		n.in[1] = a;
		return simplified(g, n);
	}
	if (width_of(g, a) == 1)
		result = logical(g, &n);
	if (result < 0 && (two || n.op >= OP_ZEXT))
		result = two ? identity(g, &n) : conversion(g, &n);
	if (result >= 0)
		return result;
	if (!is_constant(g, a) && is_tree(g, a, MAX_TREE_HEIGHT) &&
	    (!two || is_constant(g, b) || (is_flag(g, a) && is_flag(g, b))))
		return distribute(g, n, 0);
	if (is_constant(g, a) && !is_constant(g, b) && is_tree(g, b, MAX_TREE_HEIGHT))
		return distribute(g, n, 1);
	return intern(g, n);
}

/* An unknown real has no identity: only minima and maxima can make anything of it. */
static int simplified_real(struct graph *g, struct node n)
{
	for (int i = 0; i < op_info[n.op].operands; i++) {
		struct node in = *node_at(g, n.in[i]);

		if (in.op != OP_UNKNOWN || !in.real || n.op == OP_FMIN || n.op == OP_FMAX)
			continue;
		return n.real && n.width == in.width ? n.in[i]
						     : fresh(g, n.width, n.real, (int)in.bits);
	}
	return intern(g, n);
}

int simplified(struct graph *g, struct node n)
{
	if (n.op == OP_SELECT)
		return selected(g, n.in[0], n.in[1], n.in[2]);
	if (n.op == OP_ASSUME && n.in[0] == NODE_TRUE)
		return n.in[1];
	if (n.op < OP_ADD)
		return intern(g, n);
	return n.op <= OP_ULT ? simplified_integer(g, n) : simplified_real(g, n);
}
