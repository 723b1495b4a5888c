/* Validates a model that was read from a file, so that no later pass has to. */
#include "passes/base/wide.h"
#include "passes/model/model.h"

static bool is_index(int index, int count)
{
	return index >= 0 && index < count;
}

static bool is_integer(const struct model *m, int node, int width)
{
	return is_index(node, m->node_count) && !m->nodes[node].real &&
	       m->nodes[node].width == width;
}

static bool same_type(const struct node *a, const struct node *b)
{
	return a->width == b->width && a->real == b->real;
}

static bool is_well_typed(const struct model *m, const struct node *n)
{
	const struct node *a = &m->nodes[n->in[0]], *b = &m->nodes[n->in[1]];
	bool unary = op_info[n->op].operands == 1, truth = n->width == 1;

	switch (n->op) {
	case OP_CONST:
		return n->width == 64 || !(n->bits >> n->width);
	case OP_ARG:
		return is_index(n->index, m->arg_count) && n->bits < INT32_MAX &&
		       n->bits + (n->width + 7) / 8 <= (uint64_t)m->args[n->index].size;
	case OP_IS_NULL:
		return truth && is_index(n->index, m->arg_count);
	case OP_WORK_DIM:
		return !n->real && n->width == 64 && !n->index;
	case OP_GLOBAL_SIZE ... OP_LOCAL_ID:
		return !n->real && n->width == 64 && is_index(n->index, 3);
	case OP_UNKNOWN:
		return n->index >= -1 && n->index < m->loop_count &&
		       n->bits < (uint64_t)m->label_count;
	case OP_PHI:
		return is_index(n->index, m->loop_count) && same_type(n, a) && same_type(n, b) &&
		       n->bits < (uint64_t)m->label_count;
	case OP_EXIT:
		return is_index(n->index, m->loop_count) && same_type(n, a);
	case OP_SELECT:
		return a->width == 1 && same_type(n, b) && same_type(n, &m->nodes[n->in[2]]);
	case OP_ASSUME:
		return a->width == 1 && same_type(n, b) && !n->real;
	case OP_ADD ... OP_POPCOUNT:
		return !n->real && same_type(n, a) && (unary || same_type(n, b));
	case OP_ZEXT ... OP_SEXT:
		return !n->real && !a->real && a->width < n->width;
	case OP_TRUNC:
		return !n->real && !a->real && a->width > n->width;
	case OP_EQ ... OP_ULT:
		return truth && !a->real && same_type(a, b);
	case OP_FEQ ... OP_FLE:
		return truth && a->real && same_type(a, b);
	case OP_FTOS ... OP_FTOU:
		return !n->real && a->real;
	case OP_STOF ... OP_UTOF:
		return n->real && !a->real;
	default:
		return n->real && a->real && (unary || b->real);
	}
}

static bool is_valid_node(const struct model *m, int at)
{
	const struct node *n = &m->nodes[at];

	if (n->real ? n->width != 32 && n->width != 64 : n->width < 1 || n->width > 64)
		return false;
	for (int i = 0; i < op_info[n->op].operands; i++)
		if (!is_index(n->in[i], n->op == OP_PHI && i ? m->node_count : at))
			return false;
	if (at <= NODE_TRUE && (n->op != OP_CONST || n->width != 1 || n->bits != (uint64_t)at))
		return false;
	return is_well_typed(m, n);
}

static bool is_valid_access(const struct model *m, const struct access *a)
{
	return is_index(a->object, m->object_count) && a->kinds && a->size > 0 &&
	       a->size <= INT32_MAX && a->loop >= -1 && a->loop < m->loop_count &&
	       is_integer(m, a->offset, 64) && is_integer(m, a->guard, 1) &&
	       is_integer(m, a->sure, 1);
}

static bool is_visible(const struct model *m, int node, int loop)
{
	return loop_within(m, loop, m->nodes[node].scope);
}

/* Whether no value is used outside the loop that it varies in. */
static bool is_well_scoped(const struct model *m)
{
	bool ok = true;

	for (int i = 0; i < m->node_count; i++) {
		const struct node *n = &m->nodes[i];

		for (int j = 0; j < op_info[n->op].operands; j++)
			ok &= is_visible(m, n->in[j], n->op == OP_EXIT ? n->index : n->scope);
		if (n->op == OP_PHI)
			ok &= m->nodes[n->in[0]].scope != n->index;
	}
	for (int i = 0; i < m->loop_count; i++)
		ok &= is_visible(m, m->loops[i].back, i);
	for (const struct access *a = m->accesses; a < m->accesses + m->access_count; a++)
		ok &= is_visible(m, a->offset, a->loop) && is_visible(m, a->guard, a->loop) &&
		      is_visible(m, a->sure, a->loop);
	return ok;
}

const char *model_check(struct model *m, struct arena *arena)
{
	if (m->node_count <= NODE_TRUE)
		return "the constants are missing";
	for (int i = 0; i < m->object_count; i++) {
		const struct object *o = &m->objects[i];
		enum arg_kind kind = o->space == SPACE_LOCAL ? ARG_LOCAL : ARG_BUFFER;

		if (o->arg == -1 ? o->space != SPACE_LOCAL
				 : !is_index(o->arg, m->arg_count) || m->args[o->arg].kind != kind)
			return "a buffer is no pointer argument";
	}
	for (int i = 0; i < m->loop_count; i++) {
		struct loop *loop = &m->loops[i];

		if (loop->parent < -1 || loop->parent >= i || !is_integer(m, loop->back, 1))
			return "a loop is invalid";
		loop->depth = loop->parent < 0 ? 0 : m->loops[loop->parent].depth + 1;
		if (loop->depth >= MODEL_MAX_LOOP_DEPTH)
			return "loops nest too deeply";
	}
	for (int i = 0; i < m->node_count; i++)
		if (!is_valid_node(m, i))
			return "a node is invalid";
	for (int i = 0; i < m->access_count; i++)
		if (!is_valid_access(m, &m->accesses[i]))
			return "an access is invalid";
	model_measure(m, arena);
	return is_well_scoped(m) ? NULL : "a value is used outside its loop";
}
