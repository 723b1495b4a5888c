/* Whether a private array that stays in memory has been filled before it is read.
 *
 * A driver may unroll what we do not, find a value undefined, and skip the store of it. So a load
 * counts as defined only after a store to the same place, after stores whose offsets follow from
 * constants have covered all that it may read, or by a proof, which takes longer.
 */
#include <string.h>

#include "analyzer/extract/dataflow.h"
#include "analyzer/extract/extract.h"
#include "passes/plan/piece.h"

enum { MAX_FILLS = 16, MAX_RECENT = 16, INTERPRETER_STEPS = 400000, PROOF_WORK = 1000000 };

/* Bytes that are set, in an iteration of "host" where "guard" holds, once "filler" has ended. */
struct fill {
	int host, filler, guard;
	region bytes;
};

struct array {
	struct fill fills[MAX_FILLS];
	const struct access *recent[MAX_RECENT];
	int fill_count, stores;
	struct lifetime *lives; /* the first is before any declaration */
	int life_count, life, depth;
	bool spoiled; /* some store may put an undefined value in it */
};

struct checker {
	struct extractor *x;
	struct graph *g;
	struct array **arrays; /* by target */
	struct interpreter in;
	struct builder builder;
	region found[2], scratch;
	uint32_t outer_depths; /* of the present store's host */
};

bool may_be_unset(const struct extractor *x, LLVMValueRef instruction)
{
	return x->hints->all_unset || map_find(&x->hints->unset, KEY((uintptr_t)instruction));
}

void found_unset(struct extractor *x, LLVMValueRef instruction)
{
	x->hints->again |= !may_be_unset(x, instruction);
	map_put(x->hints->arena, &x->hints->unset, KEY((uintptr_t)instruction));
}

static bool is_closed(const struct checker *c, int node)
{
	const struct node *n = node_at(c->g, node);

	return !n->inputs && !n->traits && !(n->depths & c->outer_depths);
}

static bool is_inner_test(int test, void *user)
{
	return is_closed(user, test);
}

static bool is_outer_test(int test, void *user)
{
	return !is_closed(user, test);
}

static bool implies(struct graph *g, int a, int b)
{
	return if_then_else(g, a, b, NODE_TRUE) == NODE_TRUE;
}

static void add_fill(struct checker *c, struct array *array, struct fill fill)
{
	struct fill *f = array->fills;

	while (f < array->fills + array->fill_count &&
	       (f->host != fill.host || f->filler != fill.filler || f->guard != fill.guard))
		f++;
	if (f == array->fills + MAX_FILLS)
		return;
	if (f == array->fills + array->fill_count)
		array->fills[array->fill_count++] = fill;
	region_update(&f->bytes, REGION_UNION, &c->found[0], &c->scratch);
}

/* Runs the store through the loops that its offset varies in, if all of that is constant. */
static void note_store(struct checker *c, struct array *array, struct access store)
{
	struct graph *g = c->g;
	uint32_t depths = node_at(g, store.offset)->depths;
	int chain[MODEL_MAX_LOOP_DEPTH], count = loop_chain(&g->m, store.loop, chain);
	int first = depths ? __builtin_ctz(depths) : count, inner;
	struct fill fill = {
		first ? chain[first - 1] : -1, first < count ? chain[first] : -1, 0, {0}};
	bool closed;

	c->outer_depths = (1U << first) - 1;
	closed = is_closed(c, store.offset);
	for (int depth = first; depth < count; depth++)
		closed &= is_closed(c, g->m.loops[chain[depth]].back);
	if (!closed)
		return;
	fill.guard = quantified(g, store.guard, false, is_inner_test, c);
	inner = quantified(g, store.guard, false, is_outer_test, c);
	if (conjunction(g, fill.guard, inner) != store.guard ||
	    node_at(g, fill.guard)->depths & ~c->outer_depths)
		return;
	if (inner >= c->in.model->node_count) {
		struct model *snapshot = arena_copy(g->arena, &g->m, sizeof(g->m));
		struct interpreter old = c->in;

		interpreter_init(&c->in, snapshot, g->arena);
		c->in.inputs = old.inputs;
		c->in.work = old.work;
	}
	store.guard = store.sure = inner;
	if (access_enumerate(&c->in, &store, first, &c->found[0], &c->found[1]))
		add_fill(c, array, fill);
}

static bool is_set(struct checker *c, const struct array *array, const struct access *load,
		   int64_t size)
{
	struct graph *g = c->g;
	int64_t at = (int64_t)node_at(g, load->offset)->bits;

	for (int i = 0; i < MIN(array->stores, MAX_RECENT); i++) {
		const struct access *store = array->recent[i];

		if (store->offset == load->offset && store->size >= load->size &&
		    loop_within(&g->m, load->loop, store->loop) &&
		    implies(g, load->guard, store->guard))
			return true;
	}
	if (is_constant(g, load->offset) && at >= 0 && at < size)
		region_set_range(&c->found[0], at, at + load->size);
	else
		region_set_range(&c->found[0], 0, size);
	for (const struct fill *f = array->fills; f < array->fills + array->fill_count; f++)
		if (loop_within(&g->m, load->loop, f->host) &&
		    (f->filler < 0 || !loop_within(&g->m, load->loop, f->filler)) &&
		    implies(g, load->guard, f->guard))
			region_update(&c->found[0], REGION_SUBTRACT, &f->bytes, &c->scratch);
	return region_is_empty(&c->found[0]);
}

static void forget(struct array *array)
{
	while (array->fill_count)
		region_free(&array->fills[--array->fill_count].bytes);
	array->stores = 0;
}

/* Whether the variable comes into being here. */
static bool declares(const struct extractor *x, const struct access *a)
{
	LLVMValueRef at = x->sites[a - x->g.m.accesses].instruction;

	return starts_with(callee_name(at), "llvm.memcpy") &&
	       !strcmp(name_of(base_of(LLVMGetOperand(at, 1))), UNSET_NAME);
}

static void start_life(struct checker *c, int target)
{
	struct extractor *x = c->x;
	struct array *array = c->arrays[target];
	LLVMTypeRef type = LLVMGetAllocatedType(x->targets[target].origin);

	PUSH(x->arena, array->lives, array->life_count,
	     {.size = (int64_t)LLVMABISizeOfType(x->layout, type)});
}

static void survey_store(struct checker *c, const struct access *a, int target, bool is_only)
{
	struct array *array = c->arrays[target];
	struct lifetime *life = &array->lives[array->life_count - 1];

	if (declares(c->x, a)) {
		array->depth =
			MAX(array->depth, a->loop < 0 ? 0 : c->g->m.loops[a->loop].depth + 1);
		start_life(c, target);
	} else if (a->sure != NODE_TRUE) {
		array->spoiled |= a->kinds == KIND_WRITE;
	} else if (is_only) {
		PUSH(c->x->arena, life->stores, life->store_count, a);
	}
}

static void check_access(struct checker *c, const struct access *a, int target, bool is_only)
{
	struct array *array = c->arrays[target];
	LLVMValueRef at = c->x->sites[a - c->g->m.accesses].instruction;
	struct lifetime life = array->lives[array->life];

	life.depth = array->depth;
	if (!a->kinds && !may_be_unset(c->x, at) &&
	    (array->spoiled ||
	     !(is_set(c, array, a, life.size) || is_stored_before(c->g, &c->builder, a, &life))))
		found_unset(c->x, at);
	if (a->kinds & KIND_WRITE && declares(c->x, a)) {
		forget(array);
		array->life++;
	}
	if (a->kinds & KIND_WRITE && a->sure == NODE_TRUE && is_only) {
		array->recent[array->stores++ % MAX_RECENT] = a;
		note_store(c, array, *a);
	}
}

void check_private_loads(struct extractor *x)
{
	struct graph *g = &x->g;
	struct checker c = {
		.x = x, .g = g, .arrays = NEW(x->arena, struct array *, x->target_count)};
	uint64_t *inputs = NEW(x->arena, uint64_t, g->m.input_count);

	/* No offset that is run depends on them, but other variables of its loops may. */
	for (int d = 0; d < 3; d++)
		inputs[INPUT_END + d] = inputs[INPUT_LOCAL_SIZE + d] = 1;
	interpreter_init(&c.in, arena_copy(x->arena, &g->m, sizeof(g->m)), x->arena);
	c.in.inputs = inputs;
	c.in.work = INTERPRETER_STEPS;
	c.builder = (struct builder){
		.model = &g->m, .arena = x->arena, .keeps_loops = true, .work = PROOF_WORK};
	builder_init(&c.builder);
	for (int pass = 0; pass < 2; pass++) {
		for (const struct access *a = g->m.accesses; a < g->m.accesses + g->m.access_count;
		     a++) {
			const int *targets;
			int count = possible_targets(x, a->object, &targets);

			g->loop = a->loop;
			for (const int *t = targets; t < targets + count; t++) {
				if (x->targets[*t].kind != TARGET_PRIVATE)
					continue;
				if (!c.arrays[*t]) {
					c.arrays[*t] = NEW(x->arena, struct array, 1);
					start_life(&c, *t);
				}
				if (pass)
					check_access(&c, a, *t, count == 1);
				else if (a->kinds & KIND_WRITE)
					survey_store(&c, a, *t, count == 1);
			}
		}
	}
	for (int t = 0; t < x->target_count; t++)
		if (c.arrays[t])
			forget(c.arrays[t]);
	builder_free(&c.builder);
	region_free(&c.found[0]);
	region_free(&c.found[1]);
	region_free(&c.scratch);
}
