/* Intervals for loop variables that have no closed form, by abstract interpretation.
 *
 * The intervals start as those of the first values. A side that an iteration can push past is
 * widened to the end of the type, until none can; then iterations that go back narrow them again.
 */
#include "passes/relation/induction.h"
#include "passes/relation/search.h"

enum { MAX_PHIS = 12, NARROWINGS = 2 };

static bool is_tracked(const struct node *n)
{
	return !n->real && n->width > 1;
}

/* What the PHIs hold on entry, or after an iteration that starts within "ranges" and goes back. */
static void successors(struct builder *b, struct run *run, const struct range *ranges,
		       struct range *out)
{
	const struct loop *loop = &b->model->loops[run->loop];
	struct frame *probe = rolled_frame(b, run, NULL);
	formula back;

	probe->overflows = NULL;
	for (int i = 0; ranges && i < loop->phi_count; i++)
		if (is_tracked(&b->model->nodes[loop->phis[i]]))
			assume_value(b, probe, loop->phis[i], new_var(b, ranges[i], probe->depths));
	back = ranges ? condition(b, probe, loop->back) : NULL;
	for (int i = 0; i < loop->phi_count; i++) {
		const struct node *n = &b->model->nodes[loop->phis[i]];
		poly next;

		out[i] = is_tracked(n)
				 ? poly_range(b, integer_value(b, run->parent, n->in[0], true))
				 : RANGE(0, 0);
		if (!is_tracked(n) || !back)
			continue;
		next = new_var(b, range_of_type(n->width, true), probe->depths);
		define_var(b, next, equal(b, next, integer_value(b, probe, n->in[1], true)));
		out[i] = range_hull(out[i], bounds_where(b, back, next->terms[0].var));
	}
}

static struct range *find_invariants(struct builder *b, struct run *run)
{
	const struct loop *loop = &b->model->loops[run->loop];
	struct range *ranges = NEW(b->arena, struct range, loop->phi_count), next[MAX_PHIS] = {0};

	successors(b, run, NULL, ranges);
	for (bool widened = true; widened;) {
		widened = false;
		successors(b, run, ranges, next);
		for (int i = 0; i < loop->phi_count; i++) {
			struct range type =
				range_of_type(b->model->nodes[loop->phis[i]].width, true);

			next[i] = range_meet(next[i], type);
			widened |= !range_within(next[i], ranges[i]);
			ranges[i] = RANGE(next[i].lo < ranges[i].lo ? type.lo : ranges[i].lo,
					  next[i].hi > ranges[i].hi ? type.hi : ranges[i].hi);
		}
	}
	for (int round = 0; round < NARROWINGS; round++) {
		if (round)
			successors(b, run, ranges, next);
		for (int i = 0; i < loop->phi_count; i++)
			ranges[i] = range_meet(ranges[i], next[i]);
	}
	return ranges;
}

struct range phi_invariant(struct builder *b, struct run *run, int phi)
{
	const struct loop *loop = &b->model->loops[run->loop];
	int at = 0;

	if (!b->inputs || loop->phi_count > MAX_PHIS || !is_tracked(&b->model->nodes[phi]))
		return RANGE_ALL;
	if (!run->invariants)
		run->invariants = find_invariants(b, run);
	while (loop->phis[at] != phi)
		at++;
	return run->invariants[at];
}
