/* The built-in functions that test or move lanes. */
#include <string.h>

#include "analyzer/extract/extract.h"

/* A vector's lane is true if its top bit is set, and a scalar if it is not zero. */
static struct lane select_by(struct extractor *x, int lane)
{
	const struct value *tests = operand_of(x, 2);
	int test = number(x, tests->lanes[lane]);

	test = tests->count > 1 ? with_constant(&x->g, OP_SLT, test, 0)
				: inverse(&x->g, with_constant(&x->g, OP_EQ, test, 0));
	return select_lane(x, test, operand_of(x, 1)->lanes[lane], operand_of(x, 0)->lanes[lane]);
}

static struct lane reduce(struct extractor *x, const struct call *c, bool all)
{
	const struct value *tests = operand_of(x, 0);
	int result = all;

	for (int i = 0; i < tests->count; i++)
		result = (all ? conjunction : disjunction)(
			&x->g, result, with_constant(&x->g, OP_SLT, tests->lanes[i].node, 0));
	return plain(resized(&x->g, result, scalar_like(c->type).width, false));
}

static struct lane shuffled(struct extractor *x, const struct call *c, int lane)
{
	struct lane lanes[32];
	int count = 0;

	for (int i = 0; i < c->arg_count - 1; i++)
		for (int j = 0; j < operand_of(x, i)->count && count < COUNT_OF(lanes); j++)
			lanes[count++] = operand_of(x, i)->lanes[j];
	return pick_lane(x, lanes, count,
			 with_constant(&x->g, OP_AND,
				       operand_of(x, c->arg_count - 1)->lanes[lane].node,
				       count - 1));
}

bool call_vector(struct extractor *x, const struct call *c, const struct value **result)
{
	bool selects = !strcmp(c->name, "select") && c->arg_count == 3;
	bool reduces = (!strcmp(c->name, "any") || !strcmp(c->name, "all")) && c->arg_count == 1;
	bool shuffles = starts_with(c->name, "shuffle") && c->arg_count == (c->name[7] ? 3 : 2);
	struct value *out;

	if (!(selects || reduces || shuffles) || !*c->params ||
	    node_at(&x->g, operand_of(x, c->arg_count - 1)->lanes[0].node)->real ||
	    (!reduces && operand_of(x, c->arg_count - 1)->count != lane_count(c->type)))
		return false;
	*result = out = new_value(x, c->type);
	for (int i = 0; i < out->count; i++)
		out->lanes[i] = selects	  ? select_by(x, i)
				: reduces ? reduce(x, c, c->name[1] == 'l')
					  : shuffled(x, c, i);
	return true;
}
