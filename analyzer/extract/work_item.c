/* The work-item functions. */
#include <string.h>

#include "analyzer/extract/extract.h"

static int geometry(struct graph *g, enum op op, int dim)
{
	return intern(g, (struct node){.op = op,
				       .width = 64,
				       .flag = op == OP_GROUP_SIZE && g->uniform_groups,
				       .index = dim});
}

/* (id2 * size1 + id1) * size0 + id0 */
static int linear_id(struct graph *g, bool global)
{
	int sum = integer(g, 64, 0);

	for (int dim = 2; dim >= 0; dim--) {
		int id = geometry(g, global ? OP_GLOBAL_ID : OP_LOCAL_ID, dim);

		if (global)
			id = binary(g, OP_SUB, id, geometry(g, OP_GLOBAL_OFFSET, dim));
		sum = binary(g, OP_ADD,
			     binary(g, OP_MUL, sum,
				    geometry(g, global ? OP_GLOBAL_SIZE : OP_GROUP_SIZE, dim)),
			     id);
	}
	return sum;
}

/* Sub-groups are the compiler's choice, but they lie within the work-group. */
static int sub_group_value(struct extractor *x, const struct call *c)
{
	struct graph *g = &x->g;
	int items = integer(g, 64, 1),
	    any = resized(g, opaque(x, (struct node){.width = 16}, c->why), 64, false);

	for (int dim = 0; dim < 3; dim++)
		items = binary(g, OP_MUL, items, geometry(g, OP_LOCAL_SIZE, dim));
	return with_constant(g, OP_ADD, minimum(g, any, with_constant(g, OP_SUB, items, 1), false),
			     !strstr(c->name, "_id"));
}

static int by_dimension(struct extractor *x, const struct call *c)
{
	static const struct {
		const char *name;
		enum op op;
		int beyond;
	} functions[] = {{"global_id", OP_GLOBAL_ID, 0},
			 {"local_id", OP_LOCAL_ID, 0},
			 {"group_id", OP_GROUP_ID, 0},
			 {"global_offset", OP_GLOBAL_OFFSET, 0},
			 {"global_size", OP_GLOBAL_SIZE, 1},
			 {"local_size", OP_GROUP_SIZE, 1},
			 {"enqueued_local_size", OP_LOCAL_SIZE, 1},
			 {"num_groups", OP_NUM_GROUPS, 1}};
	struct graph *g = &x->g;

	for (int i = 0; i < COUNT_OF(functions); i++) {
		int dim, node;

		if (strcmp(c->name + 4, functions[i].name) != 0)
			continue;
		dim = operand_of(x, 0)->lanes[0].node;
		node = integer(g, 64, functions[i].beyond);
		for (int d = 2; d >= 0; d--)
			if (with_constant(g, OP_EQ, dim, d) != NODE_FALSE)
				node = selected(g, with_constant(g, OP_EQ, dim, d),
						geometry(g, functions[i].op, d), node);
		return node;
	}
	return -1;
}

bool call_work_item(struct extractor *x, const struct call *c, const struct value **result)
{
	struct value *out;
	int node = -1;

	if (!starts_with(c->name, "get_") || LLVMGetTypeKind(c->type) != LLVMIntegerTypeKind)
		return false;
	if (c->arg_count == 1 && c->params[0] == 'j')
		node = by_dimension(x, c);
	else if (is_named(c, "get_work_dim"))
		node = geometry(&x->g, OP_WORK_DIM, 0);
	else if (is_named(c, "get_@(global|local)_linear_id"))
		node = linear_id(&x->g, c->name[4] == 'g');
	else if (is_named(c, "get_@(sub_group_@(id|local_id|size)|?(enqueued_)num_sub_groups)"))
		node = sub_group_value(x, c);
	if (node < 0)
		return false;
	*result = out = new_value(x, c->type);
	out->lanes[0] = plain(resized(&x->g, node, scalar_like(c->type).width, false));
	return true;
}
