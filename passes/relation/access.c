/* The conjuncts of an access, over every frame of the loops around it. */
#include "passes/relation/search.h"

struct walk {
	struct builder *b;
	const struct access *access;
	access_visitor *visit;
	void *user;
	int loops[MODEL_MAX_LOOP_DEPTH], depth;
};

/* "doubt" is added to each conjunct. Without one, and with "only_sure", doubted ones are skipped.
 */
static void visit_where(struct walk *w, struct frame *f, formula runs, int guard,
			const struct doubt *doubt, bool only_sure)
{
	formula where = both(w->b, condition(w->b, f, guard), runs);
	poly offset;

	if (where->kind == F_FALSE)
		return;
	offset = integer_value(w->b, f, w->access->offset, true);
	for (struct conjunct *c = conjuncts_of(w->b, where, offset, 0); c; c = c->next) {
		if (only_sure && c->doubt)
			continue;
		if (doubt && (!c->doubt || c->doubt->kind == DOUBT_UNFIXED))
			c->doubt = doubt;
		w->visit(c, offset, w->user);
	}
}

static void walk_frames(struct walk *w, struct frame *f, formula runs, int depth)
{
	const struct access *a = w->access;
	struct run *run;

	if (runs->kind == F_FALSE)
		return;
	if (depth < w->depth) {
		run = loop_run(w->b, f, w->loops[depth]);
		for (int i = 0; i < run->count; i++)
			walk_frames(w, run->frames[i], both(w->b, runs, run->exists[i]), depth + 1);
	} else if (a->sure == a->guard) {
		visit_where(w, f, runs, a->guard, NULL, false);
	} else {
		visit_where(w, f, runs, a->sure, NULL, true);
		visit_where(w, f, runs, a->guard, new_doubt(w->b, DOUBT_DATA, a->why, 0), false);
	}
}

void access_conjuncts(struct builder *b, const struct access *a, access_visitor *visit, void *user)
{
	struct walk w = {.b = b, .access = a, .visit = visit, .user = user};

	w.depth = loop_chain(b->model, a->loop, w.loops);
	walk_frames(&w, b->body, id_domain(b), 0);
}

static struct key twin_key(const struct access *a)
{
	return KEY(key_pair(a->object, a->loop), key_pair(a->offset, (int)a->size),
		   key_pair(a->guard, a->sure));
}

unsigned access_kinds(struct builder *b, int index)
{
	const struct model *m = b->model;
	union slot *slot;
	unsigned kinds;

	if (!b->twins.count)
		for (const struct access *a = m->accesses; a < m->accesses + m->access_count; a++)
			map_put(b->arena, &b->twins, twin_key(a))->number |= (int)a->kinds;
	slot = map_find(&b->twins, twin_key(&m->accesses[index]));
	kinds = slot->number;
	slot->number = 0;
	return kinds;
}
