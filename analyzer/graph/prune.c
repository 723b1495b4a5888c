/* Rebuilds a graph from what its accesses need. Nodes keep their order, and so do the tests. */
#include "analyzer/graph/graph.h"

struct pruner {
	struct graph *old, new;
	bool *constant; /* the PHIs that never change */
	int *visited; /* by the check of which PHI */
	bool *needed, *loop_needed;
	int *stack, top;
	int *nodes, *loops; /* from old to new */
};

/* Whether the node always equals the PHI's first value, if the PHI has so far. */
static bool keeps_value(struct pruner *p, int phi, int node)
{
	const struct node *n = node_at(p->old, node);

	if (node == phi || node == node_at(p->old, phi)->in[0] || p->visited[node] == phi)
		return true;
	p->visited[node] = phi;
	if (n->op == OP_EXIT)
		return keeps_value(p, phi, n->in[0]);
	if (n->op == OP_SELECT && n->in[0] == phi && node_at(p->old, phi)->in[0] <= NODE_TRUE)
		return keeps_value(p, phi, n->in[node_at(p->old, phi)->in[0] == NODE_TRUE ? 1 : 2]);
	if (n->op == OP_SELECT)
		return keeps_value(p, phi, n->in[1]) && keeps_value(p, phi, n->in[2]);
	return n->op == OP_PHI && loop_within(&p->old->m, n->index, node_at(p->old, phi)->index) &&
	       keeps_value(p, phi, n->in[0]) && keeps_value(p, phi, n->in[1]);
}

static void need(struct pruner *p, int node)
{
	if (!p->needed[node])
		p->stack[p->top++] = node;
	p->needed[node] = true;
}

static void need_loop(struct pruner *p, int loop)
{
	for (; loop >= 0 && !p->loop_needed[loop]; loop = p->old->m.loops[loop].parent) {
		p->loop_needed[loop] = true;
		need(p, p->old->m.loops[loop].back);
	}
}

static void mark(struct pruner *p)
{
	while (p->top) {
		int node = p->stack[--p->top];
		const struct node *n = node_at(p->old, node);

		p->constant[node] = n->op == OP_PHI && keeps_value(p, node, n->in[1]);
		for (int i = 0; i < (p->constant[node] ? 1 : op_info[n->op].operands); i++)
			need(p, n->in[i]);
		if (n->op == OP_UNKNOWN || n->op == OP_EXIT ||
		    (n->op == OP_PHI && !p->constant[node]))
			need_loop(p, n->index);
	}
}

static int new_loop(const struct pruner *p, int loop)
{
	while (loop >= 0 && !p->loop_needed[loop])
		loop = p->old->m.loops[loop].parent;
	return loop < 0 ? -1 : p->loops[loop];
}

static int rebuild(struct pruner *p, int node)
{
	struct node n = *node_at(p->old, node);
	struct graph *g = &p->new;

	for (int i = 0; i < (n.op == OP_PHI ? 1 : op_info[n.op].operands); i++)
		n.in[i] = p->nodes[n.in[i]];
	g->loop = new_loop(p, n.scope);
	switch (n.op) {
	case OP_UNKNOWN:
		return fresh(g, n.width, n.real, (int)n.bits);
	case OP_PHI:
		return p->constant[node] ? n.in[0] : new_phi(g, g->loop, n.in[0], (int)n.bits);
	case OP_EXIT:
		g->m.loops[p->loops[n.index]].back = p->nodes[p->old->m.loops[n.index].back];
		return seen_from(g, g->m.loops[p->loops[n.index]].parent, n.in[0]);
	default:
		return simplified(g, n);
	}
}

static void rebuild_all(struct pruner *p)
{
	const struct model *m = &p->old->m;

	for (int i = 0; i < m->loop_count; i++)
		if (p->loop_needed[i])
			p->loops[i] = add_loop(&p->new, new_loop(p, m->loops[i].parent));
	for (int i = 0; i < m->node_count; i++)
		if (p->needed[i])
			p->nodes[i] = rebuild(p, i);
	for (int i = 0; i < m->node_count; i++)
		if (p->needed[i] && m->nodes[i].op == OP_PHI && !p->constant[i])
			p->new.m.nodes[p->nodes[i]].in[1] = p->nodes[m->nodes[i].in[1]];
	for (int i = 0; i < m->loop_count; i++)
		if (p->loop_needed[i])
			p->new.m.loops[p->loops[i]].back = p->nodes[m->loops[i].back];
}

void prune(struct graph *g, bool objects_are_nodes)
{
	struct arena *arena = g->arena;
	struct model m = g->m;
	struct pruner p = {.old = g,
			   .constant = NEW(arena, bool, m.node_count),
			   .visited = NEW(arena, int, m.node_count),
			   .needed = NEW(arena, bool, m.node_count),
			   .loop_needed = NEW(arena, bool, m.loop_count),
			   .stack = NEW(arena, int, m.node_count),
			   .nodes = NEW(arena, int, m.node_count),
			   .loops = NEW(arena, int, m.loop_count)};

	graph_init(&p.new, arena);
	p.new.m.labels = m.labels;
	p.new.m.label_count = m.label_count;
	for (struct access *a = m.accesses; a < m.accesses + m.access_count; a++) {
		need(&p, a->offset);
		need(&p, a->guard);
		need(&p, a->sure);
		need(&p, objects_are_nodes ? a->object : NODE_FALSE);
		need_loop(&p, a->loop);
	}
	mark(&p);
	rebuild_all(&p);
	for (struct access *a = m.accesses; a < m.accesses + m.access_count; a++) {
		a->offset = p.nodes[a->offset];
		a->guard = p.nodes[a->guard];
		a->sure = p.nodes[a->sure];
		a->object = objects_are_nodes ? p.nodes[a->object] : a->object;
		a->loop = new_loop(&p, a->loop);
	}
	m.nodes = p.new.m.nodes;
	m.node_count = p.new.m.node_count;
	m.loops = p.new.m.loops;
	m.loop_count = p.new.m.loop_count;
	m.labels = p.new.m.labels;
	m.label_count = p.new.m.label_count;
	*g = p.new;
	g->m = m;
	model_measure(&g->m, arena);
}
