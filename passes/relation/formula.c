/* Formulas over affine inequalities. What intervals decide is folded as they are made. */
#include "passes/relation/builder.h"

const struct formula formula_false = {.kind = F_FALSE}, formula_true = {.kind = F_TRUE};

static formula make(struct builder *b, struct formula f)
{
	b->work--;
	return arena_copy(b->arena, &f, sizeof(f));
}

formula doubtful(struct builder *b, const struct doubt *why)
{
	return make(b, (struct formula){.kind = F_DOUBT, .doubt = why});
}

formula at_least_0(struct builder *b, poly p)
{
	struct range range = poly_range(b, p);
	const struct doubt *why;
	wide gcd;

	if (poly_is_tame(p) && (range.lo >= 0 || range.hi < 0))
		return range.hi < 0 ? &formula_false : &formula_true;
	why = demand_affine(b, p);
	if (why)
		return doubtful(b, why);
	gcd = poly_gcd(p);
	if (gcd > 1)
		p = poly_linear(b->arena, 1, poly_multiples(b->arena, p, gcd),
				wide_floor(p->constant, gcd));
	return make(b,
		    (struct formula){.kind = F_AT_LEAST_0, .depths = poly_depths(b, p), .poly = p});
}

static formula join(struct builder *b, int kind, formula x, formula y)
{
	static const struct doubt too_deep = {"the condition is too deep", 0, DOUBT_SHAPE};
	formula neutral = kind == F_AND ? &formula_true : &formula_false;

	if (x == y || y == neutral)
		return x;
	if (x == neutral || y->kind <= F_TRUE)
		return y;
	if (x->kind <= F_TRUE)
		return x;
	if (MAX(x->height, y->height) >= MODEL_MAX_RECURSION)
		return doubtful(b, &too_deep);
	return make(b, (struct formula){.kind = kind,
					.depths = x->depths | y->depths,
					.height = 1 + MAX(x->height, y->height),
					.a = x,
					.b = y});
}

formula both(struct builder *b, formula x, formula y)
{
	return join(b, F_AND, x, y);
}

formula either(struct builder *b, formula x, formula y)
{
	return join(b, F_OR, x, y);
}

formula negation(struct builder *b, formula f)
{
	union slot *known = map_find(&b->cache, KEY((uintptr_t)f));
	formula opposite;

	if (f->kind <= F_DOUBT)
		return f->kind == F_DOUBT ? f : f->kind == F_TRUE ? &formula_false : &formula_true;
	if (known)
		return known->pointer;
	if (f->kind == F_AT_LEAST_0) {
		opposite = at_least_0(b, poly_linear(b->arena, -1, f->poly, -1));
	} else {
		formula first = negation(b, f->a);

		opposite = join(b, f->kind == F_AND ? F_OR : F_AND, first, negation(b, f->b));
	}
	map_put(b->arena, &b->cache, KEY((uintptr_t)f))->pointer = (void *)opposite;
	return opposite;
}

formula at_most(struct builder *b, poly p, poly q)
{
	return at_least_0(b, poly_sub(b->arena, q, p));
}

formula less(struct builder *b, poly p, poly q)
{
	return at_least_0(b, poly_combine(b->arena, 1, q, -1, p, -1));
}

formula equal(struct builder *b, poly p, poly q)
{
	poly difference = poly_sub(b->arena, p, q);

	if (difference->count && poly_is_tame(difference) &&
	    difference->constant % poly_gcd(difference))
		return &formula_false;
	return inside(b, difference, RANGE(0, 0));
}

formula inside(struct builder *b, poly p, struct range range)
{
	formula above = at_least_0(b, poly_linear(b->arena, 1, p, -range.lo));

	return both(b, above, at_least_0(b, poly_linear(b->arena, -1, p, range.hi)));
}
