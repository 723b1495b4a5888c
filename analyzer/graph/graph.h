/* Builds the nodes of a model. Equal expressions are one node.
 *
 * Conditions are ordered binary decision diagrams, with the oldest test on top: a SELECT of width
 * 1 is one of their nodes. So the paths that meet after a branch add up to plain "true" again.
 */
#ifndef ANALYZER_GRAPH_GRAPH_H
#define ANALYZER_GRAPH_GRAPH_H

#include "passes/base/map.h"
#include "passes/model/machine.h"

enum { MAX_HEIGHT = 250 };

struct graph {
	struct model m;
	struct arena *arena;
	struct map nodes, decisions;
	uint16_t *heights;
	int height_count;
	int loop, line; /* where new unknowns arise */
	bool uniform_groups; /* the kernel allows no others */
	int steps; /* left to the present operation on conditions */
	int too_complex; /* 1 + the last label that says so */
};

static inline const struct node *node_at(const struct graph *g, int node)
{
	return &g->m.nodes[node];
}

static inline int width_of(const struct graph *g, int node)
{
	return g->m.nodes[node].width;
}

static inline bool is_constant(const struct graph *g, int node)
{
	return g->m.nodes[node].op == OP_CONST;
}

static inline bool is_data(const struct graph *g, int node)
{
	return g->m.nodes[node].traits & TRAIT_ALWAYS_DATA;
}

/* graph.c */

void graph_init(struct graph *g, struct arena *arena);

/* The node as it is, or an unknown if it is too deep. */
int intern(struct graph *g, struct node n);

int add_label(struct graph *g, const char *text);
int add_loop(struct graph *g, int parent);
int integer(struct graph *g, int width, uint64_t bits);

/* Each call gives a new node. */
int fresh(struct graph *g, int width, bool real, int label);
int too_complex(struct graph *g, int width, bool real);

/* Its second operand is set once it is known. */
int new_phi(struct graph *g, int loop, int first, int label);

/* The value as seen from loop "from": what it was at the end of each loop that has been left. */
int seen_from(struct graph *g, int from, int node);

/* simplify.c */

int simplified(struct graph *g, struct node n);
int unary(struct graph *g, enum op op, int width, int a);
int binary(struct graph *g, enum op op, int a, int b);
int with_constant(struct graph *g, enum op op, int a, uint64_t bits);
int resized(struct graph *g, int a, int width, bool is_signed);
int selected(struct graph *g, int condition, int then, int otherwise);
int minimum(struct graph *g, int a, int b, bool is_signed);
int maximum(struct graph *g, int a, int b, bool is_signed);

/* decision.c */

int if_then_else(struct graph *g, int test, int then, int otherwise);

/* A condition that agrees with "f" wherever "care" holds, and is no larger. */
int restricted(struct graph *g, int f, int care);

/* "f" for some, or for all, outcomes of the tests that "drops" picks. */
int quantified(struct graph *g, int f, bool for_all, bool (*drops)(int test, void *user),
	       void *user);

static inline int inverse(struct graph *g, int a)
{
	return if_then_else(g, a, NODE_FALSE, NODE_TRUE);
}

static inline int conjunction(struct graph *g, int a, int b)
{
	return if_then_else(g, a, b, NODE_FALSE);
}

static inline int disjunction(struct graph *g, int a, int b)
{
	return if_then_else(g, a, NODE_TRUE, b);
}

/* prune.c: a graph of only what the accesses need, without the PHIs that never change.
 * Until their targets are resolved, the accesses' objects are nodes too.
 */
void prune(struct graph *g, bool objects_are_nodes);

/* guards.c: settles each access's guard and sure condition. On entry "sure" says where the
 * stored value is defined.
 */
void settle_guards(struct graph *g);

#endif
