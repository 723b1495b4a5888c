/* "In every earlier iteration", without a quantifier.
 *
 * An inequality that is affine in the counter holds throughout if it holds at the end where it
 * is weakest. isl takes what is left: tests that can fail and then hold again.
 */
#include "passes/relation/sets.h"

enum { MAX_FREE_VARS = 16, SUBTRACTION_OPERATIONS = 20000 };

struct quantifier {
	struct builder *b;
	struct frame *frame;
	int counter;
	uint32_t depth; /* as a bit */
	int steps;
};

static const struct doubt too_hard = {"the end of a loop cannot be followed", 0, DOUBT_SHAPE};

/* The variables of the conjuncts that do not vary in the loop, after "vars[0]".
 * Returns their number, or 0 if there are too many.
 */
static int free_vars(const struct quantifier *q, const struct conjunct *list, int *vars)
{
	int count = 1;

	for (const struct conjunct *c = list; c; c = c->next) {
		for (const int *var = c->vars; var < c->vars + c->var_count; var++) {
			bool skip = q->b->vars[*var].depths & q->depth;

			for (int i = 0; i < count; i++)
				skip |= vars[i] == *var;
			if (!skip && count == MAX_FREE_VARS)
				return 0;
			if (!skip)
				vars[count++] = *var;
		}
	}
	return count;
}

/* { k : no conjunct holds for k }, leaving out the doubted ones if asked to. NULL on failure. */
static formula none_of(const struct quantifier *q, const struct conjunct *list, const int *vars,
		       int count, bool skip_doubted)
{
	struct builder *b = q->b;
	poly values[MAX_FREE_VARS] = {q->frame->counter};
	isl_set *rest, *any;

	builder_isl(b, SUBTRACTION_OPERATIONS);
	rest = range_set(b, vars, count);
	any = isl_set_empty(isl_set_get_space(rest));
	for (const struct conjunct *c = list; c; c = c->next)
		if (!skip_doubted || !c->doubt)
			any = isl_set_union(any, conjunct_set(b, c, vars, count));
	for (int i = 1; i < count; i++)
		values[i] = poly_var(b->arena, vars[i]);
	return set_formula(b, q->frame, isl_set_coalesce(isl_set_subtract(rest, any)), values);
}

/* { k : there is no j < k at which f fails } */
static formula by_subtraction(const struct quantifier *q, formula f)
{
	struct builder *b = q->b;
	poly later = new_var(b, b->vars[q->counter].range, q->depth);
	formula fails = both(b, negation(b, f), less(b, q->frame->counter, later)), surely, maybe;
	const struct conjunct *list = conjuncts_of(b, fails, NULL, q->depth);
	int vars[MAX_FREE_VARS] = {later->terms[0].var}, count = free_vars(q, list, vars);
	const struct doubt *why = NULL;

	if (!count || b->work < 0)
		return doubtful(b, &too_hard);
	for (const struct conjunct *c = list; c && !why; c = c->next)
		why = c->doubt;
	maybe = none_of(q, list, vars, count, true);
	if (!maybe || !why)
		return maybe ? maybe : doubtful(b, &too_hard);
	surely = none_of(q, list, vars, count, false);
	return either(b, surely ? surely : &formula_false, both(b, maybe, doubtful(b, why)));
}

static bool is_affine_in_counter(const struct quantifier *q, formula f)
{
	if (f->kind != F_AT_LEAST_0)
		return false;
	for (const struct term *t = f->poly->terms; t < f->poly->terms + f->poly->count; t++)
		if (t->var != q->counter && q->b->vars[t->var].depths & q->depth)
			return false;
	return true;
}

/* Whether no single step leads from one side of the disjunction to the other, as in i != n. */
static bool has_gap(const struct quantifier *q, formula f)
{
	poly sum;

	if (!is_affine_in_counter(q, f->a) || !is_affine_in_counter(q, f->b))
		return false;
	sum = poly_add(q->b->arena, f->a->poly, f->b->poly);
	return !sum->count && wide_abs(poly_coef(f->a->poly, q->counter)) < -sum->constant;
}

/* A doubt that the inequality has anew in each iteration. */
static const struct doubt *varying_doubt(const struct quantifier *q, poly p)
{
	for (const struct term *t = p->terms; t < p->terms + p->count; t++)
		if (q->b->vars[t->var].doubt && q->b->vars[t->var].depths & q->depth)
			return q->b->vars[t->var].doubt;
	return NULL;
}

/* Holds for a counter of at least 1. */
static formula throughout(struct quantifier *q, formula f)
{
	struct builder *b = q->b;
	formula first;

	if (!(f->depths & q->depth))
		return f;
	if (--q->steps < 0)
		return doubtful(b, &too_hard);
	if (is_affine_in_counter(q, f)) {
		wide coef = poly_coef(f->poly, q->counter);

		return at_least_0(b, coef > 0 ? poly_combine(b->arena, 1, f->poly, -coef,
							     q->frame->counter, 0)
					      : poly_linear(b->arena, 1, f->poly, -coef));
	}
	if (f->kind == F_AT_LEAST_0 && varying_doubt(q, f->poly))
		return doubtful(b, varying_doubt(q, f->poly));
	if (f->kind == F_OR && f->a->kind == F_AT_LEAST_0 && varying_doubt(q, f->a->poly))
		return either(b, doubtful(b, varying_doubt(q, f->a->poly)), throughout(q, f->b));
	if (f->kind == F_AT_LEAST_0 ||
	    (f->kind == F_OR && f->a->depths & f->b->depths & q->depth && !has_gap(q, f)))
		return by_subtraction(q, f);
	first = throughout(q, f->a);
	return (f->kind == F_AND ? both : either)(b, first, throughout(q, f->b));
}

formula in_all_earlier(struct builder *b, struct frame *frame, formula f)
{
	struct quantifier q = {b, frame, frame->counter->terms[0].var,
			       1U << b->model->loops[frame->loop].depth, 256};
	formula first = at_most(b, frame->counter, constant(b, 0));

	return either(b, first, throughout(&q, f));
}
