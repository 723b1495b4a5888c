/* The variables of a loop, in terms of its counter. */
#include "passes/relation/induction.h"

bool phi_is_regular(struct builder *b, struct run *run, int node)
{
	const struct induction *i = classify(b, run, node);

	if (i->even) /* a step that differs between work-items makes a product */
		return scaled(b, i->step, poly_var(b->arena, 0)) != NULL;
	return i->form != IRREGULAR;
}

bool phi_may_overflow(struct builder *b, struct run *run, int node)
{
	return classify(b, run, node)->even && classify(b, run, node)->overflows;
}

static bool has_id(const struct builder *b, poly p)
{
	for (int i = 0; i < p->count; i++)
		if (b->vars[p->terms[i].var].id)
			return true;
	return false;
}

static const struct doubt *why_irregular(struct builder *b, const struct node *n,
					 const struct induction *i)
{
	const struct label *label = &b->model->labels[n->bits];
	const struct node *back = &b->model->nodes[b->model->loops[n->index].back];
	const struct doubt *why = NULL;

	/* Fixed inputs make a constant of an even step, and let a short loop unroll. */
	if (!((n->traits | back->traits) & TRAIT_DATA) && !(i->even && has_id(b, i->step)))
		why = demand(b, b->inputs ? n->inputs | back->inputs : ~(uint64_t)0);
	if (why)
		return why;
	if (n->traits & TRAIT_DATA)
		return new_doubt(b, n->traits & TRAIT_ALWAYS_DATA ? DOUBT_DATA : DOUBT_SHAPE,
				 arena_printf(b->arena, "'%s' depends on data", label->text),
				 label->line);
	return new_doubt(b, DOUBT_SHAPE, arena_printf(b->arena, "'%s' steps unevenly", label->text),
			 label->line);
}

static poly delayed_value(struct builder *b, struct frame *f, const struct node *n)
{
	formula first = at_most(b, f->counter, constant(b, 0));
	struct choice choices[] = {{first, ring_value(b, f, n->in[0])}, {negation(b, first), NULL}};

	if (!f->previous)
		f->previous = rolled_frame(b, f->run, poly_linear(b->arena, 1, f->counter, -1));
	choices[1].value = ring_value(b, f->previous, n->in[1]);
	return choose(b, f, choices, 2);
}

/* It still has its first value if no earlier iteration has changed it. */
static poly sticky_value(struct builder *b, struct frame *f, int node, const struct induction *i)
{
	const struct node *n = &b->model->nodes[node];
	poly first = ring_value(b, f, n->in[0]);
	poly counter = new_var(b, RANGE(0, MAX(poly_range(b, f->counter).hi, 0)),
			       f->depths | 1U << b->model->loops[f->loop].depth);
	struct frame *unchanged = rolled_frame(b, f->run, counter);
	struct choice choices[2] = {{NULL, first}, {NULL, i->values[0]}};

	unchanged->wraps = f->wraps;
	assume_value(b, unchanged, node, first);
	choices[0].when =
		in_all_earlier(b, unchanged, equal(b, ring_value(b, unchanged, n->in[1]), first));
	choices[1].when = negation(b, choices[0].when);
	/* A frame before the first has a counter of -1, and its values are not used. */
	define_var(b, counter,
		   either(b, equal(b, counter, f->counter), less(b, f->counter, constant(b, 0))));
	return choose(b, f, choices, 2);
}

static poly periodic_value(struct builder *b, struct frame *f, const struct induction *i)
{
	poly phase = divide(b, f, f->counter, i->period).remainder;
	struct choice choices[MAX_PERIOD];

	for (int at = 0; at < i->period; at++)
		choices[at] = (struct choice){equal(b, phase, constant(b, at)), i->values[at]};
	return choose(b, f, choices, i->period);
}

/* The sum of the steps so far, between the least and the greatest step times the counter.
 * NULL if that does not keep it from wrapping.
 */
static poly bounded_sum(struct builder *b, struct frame *f, const struct node *n,
			const struct induction *i)
{
	struct range each = poly_range(b, i->step),
		     all = range_mul(each, poly_range(b, f->counter));
	formula above;
	poly sum;

	if (n->width < 8 ||
	    !range_within(b->inputs && !f->wraps ? all : each, range_of_type(n->width - 1, true)))
		return NULL;
	sum = unknown(b, f, all, why_irregular(b, n, i));
	above = at_most(b, poly_linear(b->arena, each.lo, f->counter, 0), sum);
	define_var(b, sum,
		   both(b, above, at_most(b, sum, poly_linear(b->arena, each.hi, f->counter, 0))));
	return sum;
}

static poly any_value(struct builder *b, struct frame *f, int node, int reach,
		      const struct induction *i)
{
	const struct node *n = &b->model->nodes[node];
	struct range range = phi_invariant(b, f->run, node), type = range_of_type(n->width, true);

	if (range.lo <= type.lo && range.hi >= type.hi)
		range = b->inputs || reach < 32 ? range_of_type(reach, reach > 1) : RANGE_ALL;
	return unknown(b, f, range, why_irregular(b, n, i));
}

poly phi_value(struct builder *b, struct frame *f, int node, int reach)
{
	const struct node *n = &b->model->nodes[node];
	const struct induction *i;
	poly sum = NULL;

	if (f->kind == FRAME_PROBE)
		return new_var(b, range_of_type(n->width, n->width > 1), f->depths);
	if (f->kind == FRAME_UNROLLED)
		return f->previous ? ring_value(b, f->previous, n->in[1])
				   : ring_value(b, f, n->in[0]);
	i = classify(b, f->run, node);
	if (i->even)
		sum = product(b, f, i->step, f->counter);
	else if (i->form == DELAYED)
		return delayed_value(b, f, n);
	else if (i->form != IRREGULAR)
		return i->form == STICKY ? sticky_value(b, f, node, i) : periodic_value(b, f, i);
	if (!sum)
		sum = bounded_sum(b, f, n, i);
	if (!sum)
		return any_value(b, f, node, reach, i);
	if (i->overflows && !f->overflows)
		return checked(b, f, poly_add(b->arena, integer_value(b, f, n->in[0], true), sum),
			       n->width, reach);
	if (i->overflows)
		*f->overflows = true;
	return poly_add(b->arena, ring_value(b, f, n->in[0]), sum);
}
