#include "analyzer/graph/graph.h"

#include "analyzer/analyzer.h"

/* Arithmetic that mixes data is cut off early: little is known of it after a few steps. */
enum { MAX_DATA_HEIGHT = 14 };

void graph_init(struct graph *g, struct arena *arena)
{
	*g = (struct graph){.arena = arena, .loop = -1};
	integer(g, 1, 0);
	integer(g, 1, 1);
}

static int append(struct graph *g, struct node n, int height)
{
	n.traits = n.depths = n.inputs = 0;
	n.input = INPUT_ARGS;
	node_measure(&g->m, &n);
	PUSH(g->arena, g->m.nodes, g->m.node_count, n);
	PUSH(g->arena, g->heights, g->height_count, height);
	return g->m.node_count - 1;
}

static bool mixes_data(const struct graph *g, const struct node *n)
{
	return (n->op == OP_ADD || n->op == OP_SUB || n->op == OP_MUL || n->op == OP_OR ||
		n->op == OP_XOR) &&
	       is_data(g, n->in[0]) && is_data(g, n->in[1]);
}

int intern(struct graph *g, struct node n)
{
	bool swaps = op_commutes(n.op) && n.in[0] > n.in[1];
	struct key key =
		KEY(key_pair(n.op | n.width << 8 | n.real << 16 | n.flag << 17, n.index + n.in[2]),
		    key_pair(n.in[swaps], n.in[!swaps]), n.bits);
	union slot *known = map_find(&g->nodes, key);
	int height = 0, node;

	/* A cut-off value is fresh in each iteration, so it serves only its own loop. */
	if (known && loop_within(&g->m, g->loop,
				 node_at(g, known->number)->op == OP_UNKNOWN
					 ? node_at(g, known->number)->index
					 : -1))
		return known->number;
	for (int i = 0; i < op_info[n.op].operands; i++)
		height = MAX(height, 1 + g->heights[n.in[i]]);
	if (height > (mixes_data(g, &n) ? MAX_DATA_HEIGHT : MAX_HEIGHT))
		node = too_complex(g, n.width, n.real);
	else
		node = append(g, n, height);
	return map_put(g->arena, &g->nodes, key)->number = node;
}

int add_label(struct graph *g, const char *text)
{
	PUSH(g->arena, g->m.labels, g->m.label_count, {text, g->line});
	return g->m.label_count - 1;
}

int add_loop(struct graph *g, int parent)
{
	int depth = parent < 0 ? 0 : g->m.loops[parent].depth + 1;

	if (depth >= MODEL_MAX_LOOP_DEPTH)
		die(EXIT_REFUSED, "line %d: loops nest more than %d deep", g->line,
		    MODEL_MAX_LOOP_DEPTH);
	PUSH(g->arena, g->m.loops, g->m.loop_count, {.parent = parent, .depth = depth});
	return g->m.loop_count - 1;
}

int integer(struct graph *g, int width, uint64_t bits)
{
	return intern(
		g,
		(struct node){.op = OP_CONST, .width = width, .bits = bits_truncate(bits, width)});
}

int fresh(struct graph *g, int width, bool real, int label)
{
	return append(g,
		      (struct node){.op = OP_UNKNOWN,
				    .width = width,
				    .real = real,
				    .index = g->loop,
				    .bits = label},
		      0);
}

int too_complex(struct graph *g, int width, bool real)
{
	if (!g->too_complex || g->m.labels[g->too_complex - 1].line != g->line)
		g->too_complex = 1 + add_label(g, "it is computed in too many steps");
	return fresh(g, width, real, g->too_complex - 1);
}

int new_phi(struct graph *g, int loop, int first, int label)
{
	const struct node *like = node_at(g, first);
	int phi = append(g,
			 (struct node){.op = OP_PHI,
				       .width = like->width,
				       .real = like->real,
				       .in = {first, NODE_FALSE},
				       .index = loop,
				       .bits = label},
			 0);

	/* Until the model is measured, it may vary in every loop around it. */
	g->m.nodes[phi].depths = (2U << g->m.loops[loop].depth) - 1;
	return phi;
}

int seen_from(struct graph *g, int from, int node)
{
	int inside = g->loop;

	while (!loop_within(&g->m, from, node_at(g, node)->scope)) {
		const struct node *n = node_at(g, node);

		g->loop = g->m.loops[n->scope].parent;
		node = intern(g, (struct node){.op = OP_EXIT,
					       .width = n->width,
					       .real = n->real,
					       .in = {node},
					       .index = n->scope});
	}
	g->loop = inside;
	return node;
}
