#include "passes/model/machine.h"

static bool arithmetic(const struct node *n, wide a, wide b, uint64_t *result)
{
	wide exact = n->op == OP_ADD ? a + b : n->op == OP_SUB ? a - b : a * b;

	*result = (uint64_t)exact;
	return !n->flag || exact == bits_value(*result, n->width, true);
}

static bool apply(const struct node *n, int from, uint64_t a, uint64_t b, uint64_t *result)
{
	int64_t sa = (int64_t)bits_value(a, from, true), sb = (int64_t)bits_value(b, from, true);

	switch (n->op) {
	case OP_ADD ... OP_MUL:
		return arithmetic(n, sa, sb, result);
	case OP_UDIV:
	case OP_UREM:
		if (!b)
			return false;
		*result = n->op == OP_UDIV ? a / b : a % b;
		break;
	case OP_SDIV:
	case OP_SREM:
		if (!sb || (sb == -1 && sa == range_of_type(from, true).lo))
			return false;
		*result = (uint64_t)(n->op == OP_SDIV ? sa / sb : sa % sb);
		break;
	case OP_SHL ... OP_ASHR:
		if (b >= (uint64_t)from)
			return false;
		*result = n->op == OP_SHL    ? a << b
			  : n->op == OP_LSHR ? a >> b
					     : (uint64_t)(sa >> b);
		break;
	case OP_AND:
		*result = a & b;
		break;
	case OP_OR:
		*result = a | b;
		break;
	case OP_XOR:
		*result = a ^ b;
		break;
	case OP_MULHI:
		*result = (uint64_t)((unsigned __int128)a * b >> from);
		break;
	case OP_CLZ:
		*result = a ? __builtin_clzll(a) - (64 - from) : from;
		break;
	case OP_CTZ:
		*result = a ? __builtin_ctzll(a) : from;
		break;
	case OP_POPCOUNT:
		*result = __builtin_popcountll(a);
		break;
	case OP_SEXT:
		*result = (uint64_t)sa;
		break;
	case OP_EQ:
		*result = a == b;
		break;
	case OP_SLT:
		*result = sa < sb;
		break;
	case OP_ULT:
		*result = a < b;
		break;
	default:
		*result = a;
		break;
	}
	return true;
}

bool integer_apply(const struct node *n, int from, uint64_t a, uint64_t b, uint64_t *result)
{
	if (!apply(n, from, a, b, result))
		return false;
	*result = bits_truncate(*result, n->width);
	return true;
}
