/* The coordinates of a work-item.
 *
 * With a known local size there is one variable for each dimension, and the group and local ids
 * are its digits. Otherwise each id is a variable of its own.
 */
#include "passes/relation/builder.h"

/* Far above what any device allows. */
enum { MAX_GROUP_SIZE = 1 << 20 };

static const struct doubt chosen = {"the driver chooses the local size", 0, DOUBT_DATA};

static poly id_value(struct builder *b, enum id id, int dim);

static poly coordinate(struct builder *b, enum id id, int dim, struct range range)
{
	poly var = new_var(b, range, 0);

	b->vars[b->var_count - 1].id = 1 + 3 * (int)id + dim;
	return var;
}

/* Without a launch, or without a local size. */
static poly loose_id(struct builder *b, enum id id, int dim)
{
	struct range items = poly_range(b, input_value(b, INPUT_GLOBAL_SIZE + dim));
	poly var;

	if (b->inputs && id == ID_GROUP_SIZE)
		return items.hi == 1 ? constant(b, 1)
				     : unknown(b, b->body, RANGE(1, MAX_GROUP_SIZE), &chosen);
	if (b->inputs)
		return items.hi == 1
			       ? constant(b, 0)
			       : unknown(b, b->body,
					 RANGE(0, (id == ID_LOCAL ? MIN(items.hi, MAX_GROUP_SIZE)
								  : items.hi) -
							  1),
					 &chosen);
	if (id == ID_GROUP_SIZE)
		return input_value(b, INPUT_LOCAL_SIZE + dim);
	var = coordinate(b, id, dim, RANGE(0, WIDE_INF));
	if (id == ID_LOCAL)
		define_var(b, var, less(b, var, input_value(b, INPUT_LOCAL_SIZE + dim)));
	return var;
}

static poly global_id(struct builder *b, int dim)
{
	struct range range;

	if (!b->inputs)
		return loose_id(b, ID_GLOBAL, dim);
	range = RANGE(poly_range(b, input_value(b, INPUT_FIRST + dim)).lo,
		      poly_range(b, input_value(b, INPUT_END + dim)).hi - 1);
	return poly_add(b->arena, input_value(b, INPUT_GLOBAL_OFFSET + dim),
			range.lo == range.hi ? constant(b, range.lo)
					     : coordinate(b, ID_GLOBAL, dim, range));
}

static poly item(struct builder *b, int dim)
{
	return poly_sub(b->arena, id_value(b, ID_GLOBAL, dim),
			input_value(b, INPUT_GLOBAL_OFFSET + dim));
}

static poly short_group_size(struct builder *b, int dim)
{
	wide size = b->inputs[INPUT_LOCAL_SIZE + dim], items = b->inputs[INPUT_GLOBAL_SIZE + dim];
	formula full = less(b, id_value(b, ID_GROUP, dim), constant(b, items / size));
	struct choice choices[] = {{full, constant(b, size)},
				   {negation(b, full), constant(b, items % size)}};

	demand(b, input_bit(INPUT_GLOBAL_SIZE + dim));
	return choose(b, b->body, choices, 2);
}

static poly make_id(struct builder *b, enum id id, int dim)
{
	struct digits digits;

	if (id == ID_GLOBAL)
		return global_id(b, dim);
	if (!b->inputs || b->free_local)
		return loose_id(b, id, dim);
	if (id == ID_GROUP_SIZE && !b->inputs[INPUT_RAGGED + dim])
		return input_value(b, INPUT_LOCAL_SIZE + dim);
	demand(b, input_bit(INPUT_LOCAL_SIZE + dim));
	if (id == ID_GROUP_SIZE)
		return short_group_size(b, dim);
	digits = divide(b, b->body, item(b, dim), b->inputs[INPUT_LOCAL_SIZE + dim]);
	return id == ID_GROUP ? digits.quotient : digits.remainder;
}

static poly id_value(struct builder *b, enum id id, int dim)
{
	if (!b->ids[id][dim])
		b->ids[id][dim] = make_id(b, id, dim);
	return b->ids[id][dim];
}

poly geometry_value(struct builder *b, const struct node *n)
{
	if (n->op >= OP_GLOBAL_ID)
		return id_value(b, n->op - OP_GLOBAL_ID, n->index);
	if (!b->free_local || !(n->inputs & INPUTS_OF_GROUPS))
		return n->op == OP_GROUP_SIZE ? id_value(b, ID_GROUP_SIZE, n->index)
					      : input_value(b, n->input);
	/* The driver may make the last group short, unless the kernel forbids that. */
	if (n->op == OP_LOCAL_SIZE || (n->op == OP_GROUP_SIZE && n->flag))
		return id_value(b, ID_GROUP_SIZE, n->index);
	return poly_linear(b->arena, 1,
			   loose_id(b, n->op == OP_GROUP_SIZE ? ID_LOCAL : ID_GROUP, n->index), 1);
}

formula id_domain(struct builder *b)
{
	formula domain = &formula_true;

	for (int dim = 0; b->inputs && dim < 3; dim++) {
		domain = both(b, domain,
			      at_most(b, input_value(b, INPUT_FIRST + dim), item(b, dim)));
		domain = both(b, domain, less(b, item(b, dim), input_value(b, INPUT_END + dim)));
	}
	return domain;
}

static bool is_multiple(poly p, poly id)
{
	return id && id->count == 1 && p->count == 1 && !p->constant &&
	       poly_coef(p, id->terms[0].var);
}

poly id_product(struct builder *b, poly p, poly q)
{
	for (int dim = 0; b->free_local && dim < 3; dim++) {
		poly group = b->ids[ID_GROUP][dim], size = b->ids[ID_GROUP_SIZE][dim];
		wide coef;

		if (!(is_multiple(p, group) && is_multiple(q, size)) &&
		    !(is_multiple(q, group) && is_multiple(p, size)))
			continue;
		coef = wide_mul(p->terms[0].coef, q->terms[0].coef);
		return poly_combine(b->arena, coef, item(b, dim), -coef, id_value(b, ID_LOCAL, dim),
				    0);
	}
	return NULL;
}
