#include "passes/relation/poly.h"

#include "passes/model/machine.h"

enum { MAX_TERMS = 64 };

static struct poly *poly_new(struct arena *arena, int room)
{
	return arena_alloc(arena, sizeof(struct poly) + (size_t)room * sizeof(struct term));
}

static void append(struct poly *p, struct term term, wide coef)
{
	if (coef)
		p->terms[p->count++] = (struct term){coef, term.var, term.scale};
}

static int order(const struct term *a, const struct term *b)
{
	return a->var != b->var ? a->var - b->var : a->scale - b->scale;
}

poly poly_constant(struct arena *arena, wide constant)
{
	struct poly *p = poly_new(arena, 0);

	p->constant = constant;
	return p;
}

poly poly_term(struct arena *arena, struct term term)
{
	struct poly *p = poly_new(arena, 1);

	append(p, term, term.coef);
	return p;
}

poly poly_combine(struct arena *arena, wide a, poly p, wide b, poly q, wide c)
{
	int others = q ? q->count : 0;
	struct poly *sum = poly_new(arena, p->count + others);

	sum->constant = wide_mul(a, p->constant) + (q ? wide_mul(b, q->constant) : 0) + c;
	for (int i = 0, j = 0; i < p->count || j < others;) {
		int side = i == p->count ? 1 : j == others ? -1 : order(&p->terms[i], &q->terms[j]);
		struct term term = side > 0 ? q->terms[j] : p->terms[i];
		wide coef = 0;

		if (side <= 0)
			coef += wide_mul(a, p->terms[i++].coef);
		if (side >= 0)
			coef += wide_mul(b, q->terms[j++].coef);
		append(sum, term, coef);
	}
	return sum;
}

poly poly_wrap(struct arena *arena, poly p, int width)
{
	struct poly *wrapped = poly_new(arena, p->count);

	wrapped->constant = bits_value((uint64_t)p->constant, width, true);
	for (int i = 0; i < p->count; i++)
		append(wrapped, p->terms[i], bits_value((uint64_t)p->terms[i].coef, width, true));
	return wrapped;
}

poly poly_multiples(struct arena *arena, poly p, wide divisor)
{
	struct poly *quotient = poly_new(arena, p->count);

	for (int i = 0; i < p->count; i++)
		if (p->terms[i].coef % divisor == 0)
			append(quotient, p->terms[i], p->terms[i].coef / divisor);
	return quotient;
}

poly poly_common(struct arena *arena, poly p, poly q)
{
	struct poly *common = poly_new(arena, p->count);

	for (int i = 0; i < p->count; i++)
		for (int j = 0; j < q->count; j++)
			if (!order(&p->terms[i], &q->terms[j]) &&
			    p->terms[i].coef == q->terms[j].coef)
				append(common, p->terms[i], p->terms[i].coef);
	return common;
}

bool poly_is_tame(poly p)
{
	const wide limit = WIDE_INF >> 16;

	for (int i = 0; i < p->count; i++)
		if (wide_abs(p->terms[i].coef) > limit)
			return false;
	return p->count <= MAX_TERMS && wide_abs(p->constant) <= limit;
}

bool poly_same_terms(poly p, poly q)
{
	for (int i = 0; i < p->count && p->count == q->count; i++)
		if (order(&p->terms[i], &q->terms[i]) || p->terms[i].coef != q->terms[i].coef)
			return false;
	return p->count == q->count;
}

bool poly_is_affine(poly p)
{
	for (int i = 0; i < p->count; i++)
		if (p->terms[i].scale)
			return false;
	return true;
}

wide poly_coef(poly p, int var)
{
	for (int i = 0; i < p->count; i++)
		if (p->terms[i].var == var && !p->terms[i].scale)
			return p->terms[i].coef;
	return 0;
}

wide poly_gcd(poly p)
{
	wide gcd = 0;

	for (int i = 0; i < p->count; i++)
		gcd = wide_gcd(gcd, p->terms[i].coef);
	return gcd;
}
