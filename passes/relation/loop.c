/* Which iterations of a loop run, and what leaves it. */
#include "passes/relation/builder.h"
#include "passes/relation/search.h"

enum { MAX_UNROLLED = 66, MAX_COPIES = 4096 };

/* No device finishes a loop this long. */
#define ENDLESS ((wide)1 << 62)

static struct frame *new_frame(struct builder *b, struct run *run, int kind)
{
	struct frame *f = NEW(b->arena, struct frame, 1), *parent = run->parent;

	*f = (struct frame){.parent = parent,
			    .loop = run->loop,
			    .kind = kind,
			    .run = run,
			    .depths = parent->depths,
			    .copies = parent->copies,
			    .overflows = parent->overflows};
	return f;
}

struct frame *rolled_frame(struct builder *b, struct run *run, poly counter)
{
	struct frame *f = new_frame(b, run, counter ? FRAME_ROLLED : FRAME_PROBE);

	f->counter = counter;
	f->depths |= counter ? poly_depths(b, counter) : 1U << b->model->loops[run->loop].depth;
	return f;
}

struct frame *unrolled_frame(struct builder *b, struct run *run, struct frame *previous)
{
	struct frame *f = new_frame(b, run, FRAME_UNROLLED);

	f->previous = previous;
	return f;
}

static bool wants_unrolling(struct builder *b, struct run *run)
{
	const struct loop *loop = &b->model->loops[run->loop];
	const struct node *back = &b->model->nodes[loop->back];
	unsigned hopeless = back->traits & TRAIT_DATA ? TRAIT_DATA : TRAIT_ALWAYS_DATA;

	if (b->keeps_loops || (!b->inputs && (back->inputs || back->traits)))
		return false;
	for (int i = 0; i < loop->phi_count; i++)
		if (!(b->model->nodes[loop->phis[i]].traits & hopeless) &&
		    !b->model->nodes[loop->phis[i]].real && !phi_is_regular(b, run, loop->phis[i]))
			return true;
	return loop->irregular;
}

/* Fails unless the loop ends soon for every work-item. */
static bool unroll(struct builder *b, struct run *run)
{
	struct frame *frames[MAX_UNROLLED];
	formula exists[MAX_UNROLLED], alive = &formula_true;
	int count = 0, back = b->model->loops[run->loop].back;

	for (; alive->kind != F_FALSE; count++) {
		if (count == MAX_UNROLLED || (count + 1) * run->parent->copies > MAX_COPIES)
			return false;
		frames[count] = unrolled_frame(b, run, count ? frames[count - 1] : NULL);
		frames[count]->copies *= count + 1;
		exists[count] = alive;
		alive = both(b, alive, condition(b, frames[count], back));
		/* Intervals miss the end of a loop that converges, as one that mirrors an index
		 * does. */
		if (!(count & (count - 1)) && alive->kind > F_DOUBT &&
		    !(b->model->nodes[back].traits & TRAIT_ALWAYS_DATA) &&
		    !is_satisfiable(b, both(b, alive, id_domain(b))))
			alive = &formula_false;
	}
	for (int i = 0; i < count; i++)
		frames[i]->copies = count * run->parent->copies;
	run->count = count;
	run->frames = arena_copy(b->arena, frames, sizeof(frames));
	run->exists = arena_copy(b->arena, exists, sizeof(exists));
	run->unrolled = true;
	return true;
}

/* Where the iteration "counter" runs. Narrows the counter's interval.
 *
 * The test is first read as if nothing wrapped. If nothing then wraps in any iteration that
 * runs, that reading is the true one, by induction.
 */
static formula iterations(struct builder *b, struct run *run, poly counter)
{
	struct frame *hopeful = rolled_frame(b, run, counter), *real;
	int back = b->model->loops[run->loop].back, var = counter->terms[0].var;
	formula exists, known;
	wide most;

	hopeful->wraps = NEW(b->arena, formula, 1);
	*hopeful->wraps = &formula_false;
	exists = in_all_earlier(b, hopeful, condition(b, hopeful, back));
	if (!b->inputs)
		return exists;
	/* A test of data hides its bounds behind a doubt, but it did hold one iteration ago. */
	known = exists;
	if (b->model->nodes[back].traits & TRAIT_DATA) {
		struct frame *before = rolled_frame(b, run, poly_linear(b->arena, 1, counter, -1));

		before->wraps = NEW(b->arena, formula, 1);
		*before->wraps = &formula_false;
		known = both(
			b, exists,
			either(b, at_most(b, counter, constant(b, 0)), condition(b, before, back)));
	}
	if (is_satisfiable(b, both(b, known, *hopeful->wraps))) {
		real = rolled_frame(b, run, counter);
		known = exists = in_all_earlier(b, real, condition(b, real, back));
	}
	most = bounds_where(b, known, var).hi;
	b->vars[var].range.hi = MAX(most, 0);
	return exists;
}

static poly new_counter(struct builder *b, const struct run *run)
{
	return new_var(b, RANGE(0, b->inputs ? ENDLESS : WIDE_INF),
		       run->parent->depths | 1U << b->model->loops[run->loop].depth);
}

struct run *loop_run(struct builder *b, struct frame *parent, int loop)
{
	struct key key = KEY((uintptr_t)parent, KEY_RUN, loop);
	union slot *known = map_find(&b->cache, key);
	struct run *run;
	formula exists;
	poly counter;

	if (known)
		return known->pointer;
	run = NEW(b->arena, struct run, 1);
	*run = (struct run){.parent = parent, .loop = loop, .count = 1};
	if (!wants_unrolling(b, run) || !unroll(b, run)) {
		struct frame *body;

		counter = new_counter(b, run);
		exists = iterations(b, run, counter);
		body = rolled_frame(b, run, counter);
		run->frames = arena_copy(b->arena, &body, sizeof(struct frame *));
		run->exists = arena_copy(b->arena, &exists, sizeof(formula));
	}
	map_put(b->arena, &b->cache, key)->pointer = run;
	return run;
}

/* The last iteration is the one that runs and does not go back. */
static struct frame *last_frame(struct builder *b, struct run *run)
{
	static const struct doubt endless = {"a loop may not end", 0, DOUBT_SHAPE};
	poly last = new_counter(b, run);
	int var = last->terms[0].var, back = b->model->loops[run->loop].back;
	formula ends = iterations(b, run, last);
	struct range range;

	ends = both(b, ends, negation(b, condition(b, rolled_frame(b, run, last), back)));
	if (b->vars[var].range.hi == ENDLESS) /* keeps the definition total */
		ends = either(b, ends,
			      both(b, equal(b, last, constant(b, ENDLESS)), doubtful(b, &endless)));
	range = bounds_where(b, ends, var);
	if (range.lo >= range.hi)
		return rolled_frame(b, run, constant(b, MAX(range.hi, 0)));
	b->vars[var].range = range;
	b->vars[var].depths = run->parent->depths;
	define_var(b, last, ends);
	return rolled_frame(b, run, last);
}

poly exit_value(struct builder *b, struct frame *f, int node)
{
	const struct node *n = &b->model->nodes[node];
	struct run *run = loop_run(b, f, n->index);
	int back = b->model->loops[n->index].back;
	struct choice choices[MAX_UNROLLED];

	if (!run->unrolled) {
		if (!run->last)
			run->last = last_frame(b, run);
		return ring_value(b, run->last, n->in[0]);
	}
	for (int i = 0; i < run->count; i++) {
		choices[i].when =
			both(b, run->exists[i], negation(b, condition(b, run->frames[i], back)));
		choices[i].value = choices[i].when->kind == F_FALSE
					   ? constant(b, 0)
					   : ring_value(b, run->frames[i], n->in[0]);
	}
	return choose(b, f, choices, run->count);
}
