/* Control flow as conditions.
 *
 * Each edge has the condition under which an iteration of the loop around it takes it. A PHI
 * where edges meet selects by those conditions, and one in a header becomes a PHI of the model.
 */
#include <llvm-c/DebugInfo.h>
#include <string.h>

#include "analyzer/extract/cfg.h"
#include "analyzer/extract/extract.h"

struct edge {
	struct block *from, *to;
	int condition;
};

/* One level of loop nesting. */
struct level {
	struct extractor *x;
	const struct cfg *cfg;
	struct block *header; /* NULL for the outermost */
	struct edge *backs, *exits;
	int back_count, exit_count;
};

static void route(struct level *l, struct edge edge)
{
	struct arena *arena = l->x->arena;

	if (edge.condition == NODE_FALSE)
		return;
	if (edge.to == l->header)
		PUSH(arena, l->backs, l->back_count, edge);
	else if (edge.to->around == l->header)
		PUSH(arena, edge.to->edges, edge.to->edge_count, edge);
	else
		PUSH(arena, l->exits, l->exit_count, edge);
}

/* Returns the condition that some edge is taken. Each edge's own is simplified to hold only
 * given that it or a later one is.
 */
static int merge_edges(struct graph *g, struct edge *edges, int count)
{
	int any = NODE_FALSE;

	for (int i = count - 1; i >= 0; i--) {
		any = disjunction(g, edges[i].condition, any);
		edges[i].condition =
			i == count - 1 ? NODE_TRUE : restricted(g, edges[i].condition, any);
	}
	return any;
}

static const struct value *incoming(struct extractor *x, LLVMValueRef phi, const struct edge *edge)
{
	unsigned at = 0;

	while (LLVMGetIncomingBlock(phi, at) != edge->from->llvm)
		at++;
	return value_of(x, LLVMGetIncomingValue(phi, at));
}

static const struct value *joined(struct extractor *x, LLVMValueRef phi, const struct edge *edges,
				  int count)
{
	const struct value *last = incoming(x, phi, &edges[count - 1]);
	struct value *out = new_value(x, LLVMTypeOf(phi));

	memcpy(out->lanes, last->lanes, out->count * sizeof(struct lane));
	for (int i = count - 2; i >= 0; i--) {
		const struct value *value = incoming(x, phi, &edges[i]);

		for (int lane = 0; lane < out->count; lane++)
			out->lanes[lane] = select_lane(x, edges[i].condition, value->lanes[lane],
						       out->lanes[lane]);
	}
	return out;
}

static void branch(struct level *l, struct block *block, LLVMValueRef terminator)
{
	struct extractor *x = l->x;
	struct graph *g = &x->g;
	unsigned count = LLVMGetNumSuccessors(terminator);
	int rest = x->guard, tested;

	if (!count)
		return;
	if (!LLVMIsABranchInst(terminator) && !LLVMIsASwitchInst(terminator))
		die(EXIT_REFUSED, "line %d: OpenCL has no such jump", g->line);
	tested = count > 1 ? number(x, operand_of(x, 0)->lanes[0]) : NODE_TRUE;
	for (unsigned i = 1; i < count; i++) {
		int taken;

		if (LLVMIsABranchInst(terminator))
			taken = inverse(g, tested);
		else
			taken = binary(g, OP_EQ, tested,
				       value_of(x, switch_case(terminator, i))->lanes[0].node);
		route(l, (struct edge){block, cfg_block(l->cfg, LLVMGetSuccessor(terminator, i)),
				       conjunction(g, rest, taken)});
		rest = conjunction(g, rest, inverse(g, taken));
	}
	route(l, (struct edge){block, cfg_block(l->cfg, LLVMGetSuccessor(terminator, 0)), rest});
}

static void visit_block(struct level *l, struct block *block)
{
	struct extractor *x = l->x;

	for (LLVMValueRef i = LLVMGetFirstInstruction(block->llvm); i;
	     i = LLVMGetNextInstruction(i)) {
		int line = (int)LLVMGetDebugLocLine(i);

		x->at = i;
		x->label = 0;
		x->g.line = line ? line : x->g.line;
		if (LLVMIsATerminatorInst(i))
			branch(l, block, i);
		else if (!LLVMIsAPHINode(i))
			set_value(x, i, evaluate(x, i));
		else if (!block->is_header)
			set_value(x, i, joined(x, i, block->edges, block->edge_count));
	}
}

static void open_phi(struct extractor *x, int loop, LLVMValueRef phi, const struct value *first)
{
	const char *name = name_of(phi);
	bool unset = may_be_unset(x, phi);
	int label = add_label(&x->g,
			      *name ? arena_printf(x->arena, "%.*s", (int)strcspn(name, "."), name)
				    : "a variable");
	struct value *out = new_value(x, LLVMTypeOf(phi));
	struct graph *g = &x->g;

	for (int i = 0; i < out->count; i++) {
		struct lane in = first->lanes[i];
		bool points = is_pointer(lane_type(x, LLVMTypeOf(phi), i, NULL));

		out->lanes[i].node = new_phi(g, loop, points ? in.node : number(x, in), label);
		out->lanes[i].target = points ? new_phi(g, loop, in.target, label) : 0;
		out->lanes[i].defined = in.defined == NODE_TRUE && !unset
						? NODE_TRUE
						: new_phi(g, loop, in.defined, label);
	}
	set_value(x, phi, out);
}

static void close_phi(struct extractor *x, LLVMValueRef phi, const struct value *next)
{
	const struct value *value = value_of(x, phi);

	for (int i = 0; i < value->count; i++) {
		struct lane lane = value->lanes[i], in = next->lanes[i];
		int node = lane.target ? in.node : number(x, in);

		x->g.m.nodes[lane.node].in[1] = node;
		if (lane.target)
			x->g.m.nodes[lane.target].in[1] = in.target;
		if (lane.defined != NODE_TRUE)
			x->g.m.nodes[lane.defined].in[1] = in.defined;
		else if (in.defined != NODE_TRUE)
			found_unset(x, phi);
	}
}

#define FOR_PHIS(phi, block)                                                                 \
	for (LLVMValueRef phi = LLVMGetFirstInstruction((block)->llvm); LLVMIsAPHINode(phi); \
	     phi = LLVMGetNextInstruction(phi))

static void visit_level(struct level *l, struct block *first);

static void visit_loop(struct level *outer, struct block *header)
{
	struct extractor *x = outer->x;
	struct graph *g = &x->g;
	struct level l = {.x = x, .cfg = outer->cfg, .header = header};
	int parent = g->loop, context = x->context, entered = x->guard, loop = add_loop(g, parent),
	    back;

	FOR_PHIS (phi, header)
		open_phi(x, loop, phi, joined(x, phi, header->edges, header->edge_count));
	x->context = conjunction(g, context, entered);
	x->guard = NODE_TRUE;
	x->epoch++;
	g->loop = loop;
	visit_block(&l, header);
	visit_level(&l, header->first);
	back = merge_edges(g, l.backs, l.back_count);
	g->m.loops[loop].back = back;
	FOR_PHIS (phi, header)
		close_phi(x, phi,
			  l.back_count ? joined(x, phi, l.backs, l.back_count) : value_of(x, phi));

	merge_edges(g, l.exits, l.exit_count);
	g->loop = parent;
	x->context = context;
	for (struct edge *edge = l.exits; edge < l.exits + l.exit_count; edge++) {
		int taken = seen_from(g, parent, edge->condition);

		route(outer, (struct edge){edge->from, edge->to, conjunction(g, entered, taken)});
		entered = conjunction(g, entered, inverse(g, taken));
	}
}

static void visit_level(struct level *l, struct block *first)
{
	for (struct block *block = first; block; block = block->next) {
		l->x->guard = block->order ? merge_edges(&l->x->g, block->edges, block->edge_count)
					   : NODE_TRUE;
		if (l->x->guard == NODE_FALSE)
			continue;
		if (block->is_header)
			visit_loop(l, block);
		else
			visit_block(l, block);
	}
}

bool walk_function(struct extractor *x)
{
	struct cfg cfg = {0};

	if (!cfg_build(&cfg, x->function, x->arena))
		return false;
	x->context = NODE_TRUE;
	visit_level(&(struct level){.x = x, .cfg = &cfg}, cfg.first);
	return true;
}
