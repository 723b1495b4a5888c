/* Finds the form of a PHI by evaluating its next value under assumptions about the present one. */
#include "passes/relation/induction.h"

enum { MAX_WALK = 400, MAX_COMPANIONS = 8 };

/* The PHIs of the loop that a value is computed from. */
struct sources {
	int phis[MAX_COMPANIONS], count, steps;
	bool has_unknown;
};

/* In a probe each PHI is a variable of its own. */
static struct induction *step_of(struct builder *b, struct run *run, int phi)
{
	const struct node *n = &b->model->nodes[phi];
	struct key key = KEY((uintptr_t)run, KEY_STEP, phi);
	union slot *known = map_find(&b->cache, key);
	struct induction *i;
	struct frame *probe;
	poly now;

	if (known)
		return known->pointer;
	i = NEW(b->arena, struct induction, 1);
	probe = rolled_frame(b, run, NULL);
	probe->overflows = &i->overflows;
	now = ring_value(b, probe, phi);
	i->step = poly_wrap(b->arena, poly_sub(b->arena, ring_value(b, probe, n->in[1]), now),
			    n->width);
	i->even = !(poly_depths(b, i->step) >> b->model->loops[run->loop].depth & 1);
	map_put(b->arena, &b->cache, key)->pointer = i;
	return i;
}

/* Returns false if there are too many, or if an inner loop is in the way. */
static bool gather(const struct model *m, int loop, int node, struct sources *s)
{
	const struct node *n = &m->nodes[node];

	if (n->scope != loop)
		return true;
	if (n->op == OP_EXIT || ++s->steps > MAX_WALK)
		return false;
	s->has_unknown |= n->op == OP_UNKNOWN;
	if (n->op == OP_PHI) {
		int at = 0;

		while (at < s->count && s->phis[at] != node)
			at++;
		if (at == s->count && at < MAX_COMPANIONS)
			s->phis[s->count++] = node;
		return at < MAX_COMPANIONS;
	}
	for (int i = 0; i < op_info[n->op].operands; i++)
		if (!gather(m, loop, n->in[i], s))
			return false;
	return true;
}

static poly next_after(struct builder *b, struct run *run, int phi, poly value)
{
	struct frame *probe = rolled_frame(b, run, NULL);

	assume_value(b, probe, phi, value);
	return ring_value(b, probe, b->model->nodes[phi].in[1]);
}

static bool is_sticky(struct builder *b, struct run *run, int phi, struct induction *i)
{
	poly first = ring_value(b, run->parent, b->model->nodes[phi].in[0]), next;
	struct range range;

	if (first->count)
		return false;
	next = next_after(b, run, phi, first);
	range = poly_range(b, next);
	if (!next->count || range.hi - range.lo != poly_gcd(next) ||
	    (first->constant != range.lo && first->constant != range.hi))
		return false;
	i->values[0] = constant(b, range.lo + range.hi - first->constant);
	return poly_equal(next_after(b, run, phi, i->values[0]), i->values[0]);
}

/* Steps the PHI and those that it depends on, until they all have their first values again. */
static bool is_periodic(struct builder *b, struct run *run, int phi, struct induction *i)
{
	struct sources s = {{phi}, 1, 0, false};
	struct frame *first = unrolled_frame(b, run, NULL), *f = first;

	for (int at = 0; at < s.count; at++)
		if (!gather(b->model, run->loop, b->model->nodes[s.phis[at]].in[1], &s) ||
		    s.has_unknown || b->model->nodes[s.phis[at]].real ||
		    step_of(b, run, s.phis[at])->even)
			return false;
	while (i->period < MAX_PERIOD) {
		bool again = true;

		i->values[i->period++] = ring_value(b, f, phi);
		f = unrolled_frame(b, run, f);
		for (int at = 0; at < s.count; at++)
			again &= poly_equal(ring_value(b, f, s.phis[at]),
					    ring_value(b, first, s.phis[at]));
		if (again)
			return true;
	}
	return false;
}

const struct induction *classify(struct builder *b, struct run *run, int phi)
{
	struct induction *i = step_of(b, run, phi);
	bool by_counter, by_itself = false;
	struct sources s = {0};

	if (i->even || i->form)
		return i;
	i->form = IRREGULAR;
	by_counter = gather(b->model, run->loop, b->model->nodes[phi].in[1], &s);
	for (int at = 0; at < s.count; at++) {
		by_itself |= s.phis[at] == phi;
		by_counter &= s.phis[at] == phi || (!b->model->nodes[s.phis[at]].real &&
						    step_of(b, run, s.phis[at])->even);
	}
	if (by_counter && !by_itself)
		i->form = DELAYED;
	else if (by_counter && is_sticky(b, run, phi, i))
		i->form = STICKY;
	else if (is_periodic(b, run, phi, i))
		i->form = PERIODIC;
	return i;
}
