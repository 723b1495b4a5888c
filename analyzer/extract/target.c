/* What pointers point to. */
#include <string.h>

#include "analyzer/extract/extract.h"

enum { MAX_TESTED_HEIGHT = 20 };

int target_node(struct extractor *x, int target)
{
	return integer(&x->g, 32, target);
}

int add_target(struct extractor *x, struct target target)
{
	PUSH(x->arena, x->targets, x->target_count, target);
	return target_node(x, x->target_count - 1);
}

struct target *target_of(struct extractor *x, struct lane pointer)
{
	return pointer.target && is_constant(&x->g, pointer.target)
		       ? &x->targets[node_at(&x->g, pointer.target)->bits]
		       : NULL;
}

static struct target variable_target(struct extractor *x, LLVMValueRef variable)
{
	const char *name = name_of(variable), *dot = strchr(name, '.');
	struct model *m = &x->g.m;

	if (!strcmp(name, UNSET_NAME))
		return (struct target){.kind = TARGET_UNSET};
	if (space_of(variable) != SPACE_LOCAL) {
		if (!LLVMIsGlobalConstant(variable))
			note(x, arena_printf(x->arena, "program-scope variable '%s'", name));
		return (struct target){.kind = TARGET_VARIABLE, .origin = variable};
	}
	PUSH(x->arena, m->objects, m->object_count,
	     {dot ? dot + 1 : name, SPACE_LOCAL, -1,
	      (int64_t)LLVMABISizeOfType(x->layout, LLVMGlobalGetValueType(variable))});
	return (struct target){
		.kind = TARGET_OBJECT, .origin = variable, .index = m->object_count - 1};
}

struct lane pointer_to(struct extractor *x, LLVMValueRef origin)
{
	struct value *value = new_value(x, LLVMTypeOf(origin));
	struct lane *lane = value->lanes;

	*lane = plain(integer(&x->g, 64, 0));
	if (LLVMIsAGlobalVariable(origin))
		lane->target = add_target(x, variable_target(x, origin));
	else if (LLVMIsAAllocaInst(origin))
		lane->target =
			add_target(x, (struct target){.kind = TARGET_PRIVATE, .origin = origin});
	else
		lane->target = target_node(x, LLVMIsNull(origin)	? TARGET_NULL
					      : LLVMIsAFunction(origin) ? TARGET_NONE
									: TARGET_ANY);
	set_value(x, origin, value);
	return *lane;
}

/* "test" gives a condition for one target, or -1 if it cannot tell. */
static int test_target(struct extractor *x, int node,
		       int (*test)(struct graph *, const struct target *, enum space),
		       enum space space)
{
	struct graph *g = &x->g;
	struct node n = *node_at(g, node);
	int holds = n.op == OP_CONST ? test(g, &x->targets[n.bits], space) : -1;

	if (n.op == OP_SELECT && g->heights[node] < MAX_TESTED_HEIGHT) {
		holds = test_target(x, n.in[1], test, space);
		return selected(g, n.in[0], holds, test_target(x, n.in[2], test, space));
	}
	return holds < 0 ? opaque(x, (struct node){.width = 1}, "it depends on an address") : holds;
}

static int is_null(struct graph *g, const struct target *t, enum space unused)
{
	(void)unused;
	if (t->kind == TARGET_OBJECT && g->m.objects[t->index].space != SPACE_LOCAL)
		return intern(g, (struct node){.op = OP_IS_NULL,
					       .width = 1,
					       .index = g->m.objects[t->index].arg});
	return t->kind == TARGET_NULL ? NODE_TRUE : t->kind < TARGET_OBJECT ? -1 : NODE_FALSE;
}

static int is_in(struct graph *g, const struct target *t, enum space space)
{
	if (t->kind == TARGET_OBJECT)
		return g->m.objects[t->index].space == space;
	return t->kind == TARGET_PRIVATE ? space == SPACE_PRIVATE : -1;
}

int points_nowhere(struct extractor *x, int target)
{
	return test_target(x, target, is_null, SPACE_GENERIC);
}

int points_into(struct extractor *x, int target, enum space space)
{
	return test_target(x, target, is_in, space);
}

struct lane advanced(struct extractor *x, struct lane pointer, int bytes)
{
	pointer.node = binary(&x->g, OP_ADD, pointer.node, bytes);
	return pointer;
}

void escape(struct extractor *x, struct lane lane)
{
	if (lane.target)
		PUSH(x->arena, x->escapes, x->escape_count, lane.target);
}

static void list_targets(struct extractor *x, int node, struct map *seen, int **list, int *count)
{
	const struct node *n = node_at(&x->g, node);

	if (map_put(x->arena, seen, KEY(node))->number++)
		return;
	if (n->op == OP_CONST || n->op == OP_UNKNOWN)
		PUSH(x->arena, *list, *count, n->op == OP_CONST ? (int)n->bits : TARGET_ANY);
	for (int i = n->op == OP_SELECT; i < op_info[n->op].operands; i++)
		list_targets(x, n->in[i], seen, list, count);
}

int possible_targets(struct extractor *x, int node, const int **out)
{
	struct map seen = {0};
	int *list = NULL, count = 0;

	if (is_constant(&x->g, node))
		PUSH(x->arena, list, count, (int)node_at(&x->g, node)->bits);
	else
		list_targets(x, node, &seen, &list, &count);
	*out = list;
	return count;
}

void mark_escapes(struct extractor *x)
{
	for (int i = 0; i < x->escape_count; i++) {
		const int *targets;

		for (int count = possible_targets(x, x->escapes[i], &targets); count--;)
			x->targets[targets[count]].escaped = true;
	}
	x->targets[TARGET_ANY].escaped |= x->uses_addresses;
}

static bool can_reach(enum space pointer, enum space object)
{
	return pointer == SPACE_GENERIC ||
	       (pointer != SPACE_PRIVATE && (pointer == SPACE_LOCAL) == (object == SPACE_LOCAL));
}

static void add_resolved(struct extractor *x, struct access a, int object)
{
	struct model *m = &x->g.m;

	if (a.guard == NODE_FALSE)
		return;
	if (LLVMPointerSizeForAS(x->layout, SPACE_GLOBAL) == 4)
		a.offset = resized(&x->g, resized(&x->g, a.offset, 32, true), 64, true);
	a.object = object;
	a.index_text = spell_index(m, a.offset, a.size, x->arena);
	a.guard_text = spell_node(m, a.guard, x->arena);
	PUSH(x->arena, m->accesses, m->access_count, a);
}

/* Every byte of each object that a pointer of unknown origin may reach. */
static void add_wild(struct extractor *x, struct access a, enum space space, int via,
		     struct map *done)
{
	static const char why[] = "it goes through a pointer whose target is not known";
	struct graph *g = &x->g;
	bool all = via == TARGET_ANY || x->targets[TARGET_ANY].escaped;

	/* Certain of nothing anyway, it need not be told from its neighbours. */
	if (map_put(x->arena, done, KEY(key_pair(a.guard, a.loop), key_pair(space, via), a.kinds))
		    ->number++)
		return;
	a.why = a.why ? a.why : why;
	a.offset = fresh(g, 64, false, add_label(g, a.why));
	a.size = 1;
	a.sure = NODE_FALSE;
	for (const struct target *t = x->targets; t < x->targets + x->target_count; t++)
		if (t->kind == TARGET_OBJECT && (all || t->escaped) &&
		    can_reach(space, g->m.objects[t->index].space))
			add_resolved(x, a, t->index);
}

void resolve_targets(struct extractor *x)
{
	struct graph *g = &x->g;
	struct access *all = g->m.accesses;
	int access_count = g->m.access_count;
	struct map done = {0};

	g->m.accesses = NULL;
	g->m.access_count = 0;
	for (int at = 0; at < access_count; at++) {
		const int *targets;
		int count = all[at].kinds ? possible_targets(x, all[at].object, &targets) : 0;

		g->loop = all[at].loop;
		g->line = all[at].line;
		for (int i = 0; i < count; i++) {
			const struct target *t = &x->targets[targets[i]];
			struct access a = all[at];

			if (t->kind == TARGET_ANY || t->kind == TARGET_ESCAPED)
				add_wild(x, a, x->sites[at].space, t->kind, &done);
			if (t->kind != TARGET_OBJECT)
				continue;
			a.guard = conjunction(g, a.guard,
					      with_constant(g, OP_EQ, a.object, targets[i]));
			add_resolved(x, a, t->index);
		}
	}
}
