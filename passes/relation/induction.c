/* The variables of a loop, in terms of its counter. */
#include "passes/relation/builder.h"

/* What one iteration adds to a PHI, modulo its width. */
struct step {
	poly amount;
	bool even; /* the same in every iteration */
	bool overflows; /* by arithmetic whose overflow is undefined */
};

/* Evaluates the PHI's next value in a frame where each PHI is a variable of its own. */
static const struct step *step_of(struct builder *b, struct run *run, int node)
{
	const struct node *n = &b->model->nodes[node];
	struct key key = KEY((uintptr_t)run, KEY_STEP, node);
	union slot *known = map_find(&b->cache, key);
	struct frame *probe;
	struct step *step;
	poly now;

	if (known)
		return known->pointer;
	step = NEW(b->arena, struct step, 1);
	probe = rolled_frame(b, run, NULL);
	probe->overflows = &step->overflows;
	now = ring_value(b, probe, node);
	step->amount = poly_wrap(b->arena, poly_sub(b->arena, ring_value(b, probe, n->in[1]), now),
				 n->width);
	step->even = !(poly_depths(b, step->amount) >> b->model->loops[run->loop].depth & 1);
	map_put(b->arena, &b->cache, key)->pointer = step;
	return step;
}

/* Whether a value follows from the counter alone, as a flag that each iteration sets anew does. */
static bool follows_counter(struct builder *b, struct run *run, int node, int *steps)
{
	const struct node *n = &b->model->nodes[node];

	if (n->scope != run->loop)
		return true;
	if (n->op == OP_PHI)
		return step_of(b, run, node)->even;
	if (n->op == OP_EXIT || --*steps < 0)
		return false;
	for (int i = 0; i < op_info[n->op].operands; i++)
		if (!follows_counter(b, run, n->in[i], steps))
			return false;
	return true;
}

static bool is_delayed(struct builder *b, struct run *run, int node)
{
	int steps = 400;

	return follows_counter(b, run, b->model->nodes[node].in[1], &steps);
}

bool phi_is_regular(struct builder *b, struct run *run, int node)
{
	const struct step *step = step_of(b, run, node);

	if (step->even) /* a step that differs between work-items makes a product */
		return scaled(b, step->amount, poly_var(b->arena, 0)) != NULL;
	return is_delayed(b, run, node);
}

bool phi_may_overflow(struct builder *b, struct run *run, int node)
{
	return step_of(b, run, node)->even && step_of(b, run, node)->overflows;
}

static const struct doubt *why_irregular(struct builder *b, const struct node *n)
{
	const struct label *label = &b->model->labels[n->bits];
	const struct node *back = &b->model->nodes[b->model->loops[n->index].back];
	const struct doubt *why = NULL;

	if (!n->traits && !(back->traits & TRAIT_DATA))
		why = demand(b, n->inputs | back->inputs);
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

/* The sum of the steps so far, between the least and the greatest step times the counter.
 * NULL if that says nothing.
 */
static poly bounded_sum(struct builder *b, struct frame *f, const struct node *n, poly step)
{
	struct range each = poly_range(b, step);
	formula above;
	poly sum;

	if (n->width < 8 || !range_within(each, range_of_type(n->width - 2, true)))
		return NULL;
	sum = unknown(b, f, range_mul(each, poly_range(b, f->counter)), why_irregular(b, n));
	above = at_most(b, poly_linear(b->arena, each.lo, f->counter, 0), sum);
	define_var(b, sum,
		   both(b, above, at_most(b, sum, poly_linear(b->arena, each.hi, f->counter, 0))));
	return sum;
}

poly phi_value(struct builder *b, struct frame *f, int node, int reach)
{
	const struct node *n = &b->model->nodes[node];
	const struct step *step;
	poly sum = NULL;

	if (f->kind == FRAME_PROBE)
		return new_var(b, range_of_type(n->width, n->width > 1), f->depths);
	if (f->kind == FRAME_UNROLLED)
		return f->previous ? ring_value(b, f->previous, n->in[1])
				   : ring_value(b, f, n->in[0]);
	step = step_of(b, f->run, node);
	if (step->even)
		sum = product(b, f, step->amount, f->counter);
	else if (is_delayed(b, f->run, node))
		return delayed_value(b, f, n);
	if (!sum)
		sum = bounded_sum(b, f, n, step->amount);
	if (!sum) {
		struct range range = range_of_type(reach, reach > 1);

		return unknown(b, f, b->inputs || reach < 32 ? range : RANGE_ALL,
			       why_irregular(b, n));
	}
	if (step->overflows && !f->overflows)
		return checked(b, f, poly_add(b->arena, integer_value(b, f, n->in[0], true), sum),
			       n->width, reach);
	if (step->overflows)
		*f->overflows = true;
	return poly_add(b->arena, ring_value(b, f, n->in[0]), sum);
}
