/* Proves with isl that earlier stores cover a load from a private array, for any arguments:
 *
 *	{ (iteration, byte) : the load reads it } - { (iteration, byte) : an earlier store wrote it
 *} = {}
 */
#include "analyzer/extract/dataflow.h"

#include "passes/relation/sets.h"

enum { MAX_SHARED_VARS = 24, MAX_STORES = 48, PROOF_OPERATIONS = 20000 };

struct proof {
	struct graph *g;
	struct builder *b;
	const struct access *load;
	struct frame *frames[MODEL_MAX_LOOP_DEPTH + 1]; /* the load's, from the kernel's body on */
	int chain[MODEL_MAX_LOOP_DEPTH], depth;
	int shared; /* how many of its loops are in the same iteration as the store's */
	poly byte;
	int vars[MAX_SHARED_VARS], var_count;
};

static formula touches(struct proof *p, const struct access *a, int guard, struct frame *f)
{
	struct builder *b = p->b;
	int chain[MODEL_MAX_LOOP_DEPTH], depth = loop_chain(b->model, a->loop, chain);
	formula where = &formula_true;

	for (int d = f->parent ? b->model->loops[f->loop].depth + 1 : 0; d < depth; d++) {
		struct run *run = loop_run(b, f, chain[d]);

		where = both(b, where, run->exists[0]);
		f = run->frames[0];
		if (a == p->load)
			p->frames[d + 1] = f;
	}
	where = both(b, where, condition(b, f, guard));
	return both(b, where,
		    inside(b, poly_sub(b->arena, p->byte, integer_value(b, f, a->offset, true)),
			   RANGE(0, a->size - 1)));
}

static bool differs(int test, void *proof)
{
	const struct proof *p = proof;

	return node_at(p->g, test)->depths >> p->shared;
}

/* The store, in the load's iteration of "shared" loops, and with "earlier" before that of the next.
 * What the load's guard says of those loops holds for the store too, even if it depends on data.
 */
static struct conjunct *stored(struct proof *p, const struct access *store, int shared,
			       bool earlier)
{
	struct builder *b = p->b;
	struct frame *f = p->frames[shared];
	formula before = &formula_true;
	int known;

	p->shared = shared;
	known = quantified(p->g, p->load->guard, false, differs, p);
	if (earlier) {
		const struct frame *now = p->frames[shared + 1];

		f = rolled_frame(b, now->run, new_var(b, RANGE(0, WIDE_INF), now->depths));
		before = less(b, f->counter, now->counter);
	}
	return conjuncts_of(
		b, both(b, before, touches(p, store, restricted(p->g, store->guard, known), f)),
		NULL, 0);
}

/* The parameters and ids are the same for both. Returns false if there are too many. */
static bool share_vars(struct proof *p, const struct conjunct *c)
{
	for (const int *var = c->vars; var < c->vars + c->var_count; var++) {
		bool skip = !p->b->vars[*var].id && !p->b->vars[*var].source.kind;

		for (int i = 0; i < p->var_count; i++)
			skip |= p->vars[i] == *var;
		if (!skip && p->var_count == MAX_SHARED_VARS)
			return false;
		if (!skip)
			p->vars[p->var_count++] = *var;
	}
	return true;
}

static bool covers(struct proof *p, const struct conjunct *needed, struct conjunct **stores,
		   int count)
{
	bool covered = true;

	builder_isl(p->b, PROOF_OPERATIONS);
	for (; needed && covered; needed = needed->next) {
		isl_set *rest = conjunct_set(p->b, needed, p->vars, p->var_count);

		for (int i = count - 1; i >= 0 && isl_set_plain_is_empty(rest) == isl_bool_false;
		     i--)
			rest = isl_set_subtract(
				rest, conjunct_set(p->b, stores[i], p->vars, p->var_count));
		covered = isl_set_is_empty(rest) == isl_bool_true;
		isl_set_free(rest);
	}
	return covered;
}

bool is_stored_before(struct graph *g, struct builder *b, const struct access *load,
		      const struct lifetime *life)
{
	struct proof p = {.g = g, .b = b, .load = load, .frames = {b->body}};
	struct conjunct *needed, **stores = NULL;
	int count = 0;

	if (b->work < 0 || life->store_count > MAX_STORES)
		return false;
	p.depth = loop_chain(&g->m, load->loop, p.chain);
	p.byte = new_var(b, RANGE(0, life->size - 1), 0);
	needed = conjuncts_of(b, touches(&p, load, load->guard, b->body), NULL, 0);
	if (p.depth >= MAX_SHARED_VARS)
		return false;
	for (int d = 0; d <= p.depth; d++)
		p.vars[p.var_count++] = (d ? p.frames[d]->counter : p.byte)->terms[0].var;
	for (const struct conjunct *c = needed; c; c = c->next)
		share_vars(&p, c);
	for (int i = 0; i < life->store_count; i++) {
		const struct access *store = life->stores[i];
		int common = 0;

		while (common < p.depth && loop_within(&g->m, store->loop, p.chain[common]))
			common++;
		for (int shared = MIN(life->depth, common); shared < common + (store < load);
		     shared++)
			for (struct conjunct *c = stored(&p, store, shared, shared < common); c;
			     c = c->next)
				if (!c->doubt && share_vars(&p, c))
					PUSH(b->arena, stores, count, c);
	}
	return covers(&p, needed, stores, count);
}
