/* Operations on conditions. One that outgrows its budget gives an unknown. */
#include <limits.h>

#include "analyzer/graph/graph.h"

enum { MAX_STEPS = 3000, ITE = 0, RESTRICT };

static int top_test(const struct graph *g, int f)
{
	return f <= NODE_TRUE ? INT_MAX : node_at(g, f)->op == OP_SELECT ? node_at(g, f)->in[0] : f;
}

static int branch(const struct graph *g, int f, int test, bool outcome)
{
	if (top_test(g, f) != test)
		return f;
	return f == test ? outcome : node_at(g, f)->in[outcome ? 1 : 2];
}

static int decision(struct graph *g, int test, int then, int otherwise)
{
	if (then == otherwise || (then == NODE_TRUE && otherwise == NODE_FALSE))
		return then == otherwise ? then : test;
	if (MAX(g->heights[test], MAX(g->heights[then], g->heights[otherwise])) >= MAX_HEIGHT)
		g->steps = -1;
	if (g->steps < 0)
		return NODE_FALSE;
	return intern(g, (struct node){.op = OP_SELECT, .width = 1, .in = {test, then, otherwise}});
}

static int remember(struct graph *g, struct key key, int result)
{
	if (g->steps >= 0)
		map_put(g->arena, &g->decisions, key)->number = result;
	return result;
}

static int ite(struct graph *g, int f, int a, int b)
{
	struct key key = KEY(ITE, f, key_pair(a, b));
	union slot *known;
	int test, then, otherwise;

	if (f <= NODE_TRUE || a == b)
		return f == NODE_FALSE ? b : a;
	if ((a == NODE_TRUE || a == f) && (b == NODE_FALSE || b == f))
		return f;
	known = map_find(&g->decisions, key);
	if (known || --g->steps < 0)
		return known ? known->number : NODE_FALSE;
	test = MIN(top_test(g, f), MIN(top_test(g, a), top_test(g, b)));
	then = ite(g, branch(g, f, test, true), branch(g, a, test, true), branch(g, b, test, true));
	otherwise = ite(g, branch(g, f, test, false), branch(g, a, test, false),
			branch(g, b, test, false));
	return remember(g, key, decision(g, test, then, otherwise));
}

int if_then_else(struct graph *g, int test, int then, int otherwise)
{
	int result;

	g->steps = MAX_STEPS;
	result = ite(g, test, then, otherwise);
	return g->steps < 0 ? too_complex(g, 1, false) : result;
}

/* Coudert and Madre's restrict. */
static int restrict_to(struct graph *g, int f, int care)
{
	struct key key = KEY(RESTRICT, f, care);
	int test = top_test(g, care), then, otherwise;
	union slot *known;

	if (f <= NODE_TRUE || care <= NODE_TRUE || f == care)
		return f == care && care != NODE_FALSE ? NODE_TRUE : f;
	known = map_find(&g->decisions, key);
	if (known || --g->steps < 0)
		return known ? known->number : f;
	if (test < top_test(g, f))
		return remember(g, key,
				restrict_to(g, f,
					    ite(g, branch(g, care, test, true), NODE_TRUE,
						branch(g, care, test, false))));
	test = top_test(g, f);
	then = restrict_to(g, branch(g, f, test, true), branch(g, care, test, true));
	otherwise = restrict_to(g, branch(g, f, test, false), branch(g, care, test, false));
	if (branch(g, care, test, true) == NODE_FALSE)
		return remember(g, key, otherwise);
	if (branch(g, care, test, false) == NODE_FALSE)
		return remember(g, key, then);
	return remember(g, key, decision(g, test, then, otherwise));
}

int restricted(struct graph *g, int f, int care)
{
	int result;

	g->steps = MAX_STEPS;
	result = restrict_to(g, f, care);
	return g->steps < 0 ? f : result;
}

struct quantifier {
	struct map done;
	struct arena arena;
	bool for_all;
	bool (*drops)(int test, void *user);
	void *user;
};

static int quantify(struct graph *g, struct quantifier *q, int f)
{
	union slot *known = map_find(&q->done, KEY(f));
	int test = top_test(g, f), then, otherwise;

	if (f <= NODE_TRUE || known || --g->steps < 0)
		return known ? known->number : f;
	then = quantify(g, q, branch(g, f, test, true));
	otherwise = quantify(g, q, branch(g, f, test, false));
	if (!q->drops(test, q->user))
		then = decision(g, test, then, otherwise);
	else
		then = q->for_all ? ite(g, then, otherwise, NODE_FALSE)
				  : ite(g, then, NODE_TRUE, otherwise);
	return map_put(&q->arena, &q->done, KEY(f))->number = then;
}

int quantified(struct graph *g, int f, bool for_all, bool (*drops)(int test, void *user),
	       void *user)
{
	struct quantifier q = {.arena = {.escape = g->arena->escape},
			       .for_all = for_all,
			       .drops = drops,
			       .user = user};
	int result;

	g->steps = MAX_STEPS;
	result = quantify(g, &q, f);
	arena_free(&q.arena);
	return g->steps < 0 ? !for_all : result;
}
