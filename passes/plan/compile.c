#include "passes/plan/compile.h"

#include <string.h>

#include "passes/plan/system.h"
#include "passes/relation/sets.h"

/* Enough for a plain conjunct, which gets it even when the budget is spent. */
enum { LEAST_REDUCTION = 200 };

static int parameter_of(struct compiler *c, int var)
{
	struct parameter p = {c->b->vars[var].source, c->b->vars[var].range};
	union slot *known = map_find(&c->parameters, KEY(var));
	struct plan *plan = c->plan;

	if (!var || known)
		return var ? known->number : 0;
	if (p.source.kind == SOURCE_PRODUCT) {
		p.source.a = parameter_of(c, p.source.a);
		p.source.b = parameter_of(c, p.source.b);
	}
	PUSH(&plan->arena, plan->parameters, plan->parameter_count, p);
	return map_put(c->b->arena, &c->parameters, KEY(var))->number = plan->parameter_count - 1;
}

void compile_parameters(struct compiler *c)
{
	for (int var = 1; var < c->b->var_count; var++)
		if (c->b->vars[var].source.kind)
			parameter_of(c, var);
}

struct piece *add_piece(struct compiler *c, const struct doubt *doubt)
{
	struct share *share = &c->plan->shares[c->access->object];
	struct arena *arena = &c->plan->arena;

	if (doubt) {
		struct doubt kept = {arena_printf(arena, "%s", doubt->why), doubt->line,
				     doubt->kind};

		doubt = arena_copy(arena, &kept, sizeof(kept));
	}
	PUSH(arena, share->pieces, share->count,
	     {.access = c->access, .kinds = c->kinds, .doubt = doubt});
	return &share->pieces[share->count - 1];
}

/* p + coef * x * y, for parameters of the builder, or 0 for none. */
static poly add_term(struct compiler *c, poly p, wide coef, int x, int y)
{
	struct term term = {coef, parameter_of(c, x ? x : y), x ? parameter_of(c, y) : 0};

	if (!coef || !term.var)
		return poly_linear(c->scratch, 1, p, coef);
	return poly_add(c->scratch, p, poly_term(c->scratch, term));
}

static poly keep(struct compiler *c, struct piece *piece, poly p)
{
	piece->parametric |= p->count;
	for (const struct term *t = p->terms; t < p->terms + p->count; t++)
		c->plan->shares[c->access->object].parameters |=
			input_bit(t->var) | input_bit(t->scale);
	return arena_copy(&c->plan->arena, p, sizeof(*p) + p->count * sizeof(struct term));
}

/* p + scale * (the part of a row that is free of dimensions) */
static poly add_constants(struct compiler *c, const struct system *s, poly p, const wide *row,
			  int scale)
{
	for (int j = 0; j < s->columns; j++)
		if (row[j] && (!j || s->params[j]))
			p = add_term(c, p, row[j], s->params[j], scale);
	return p;
}

static void add_bound(struct compiler *c, struct piece *piece, poly constant, wide coef, int dim)
{
	PUSH(&c->plan->arena, piece->bounds, piece->bound_count,
	     {keep(c, piece, constant), coef, dim});
}

/* The piece exists only while each parameter is within the range that the system gave it. */
static void bound_parameters(struct compiler *c, const struct system *s, struct piece *piece)
{
	for (int j = 1; j < s->columns; j++) {
		struct range now = s->ranges[j], all = c->b->vars[s->params[j]].range;

		if (s->params[j] && now.lo > all.lo)
			add_bound(
				c, piece,
				add_term(c, poly_constant(c->scratch, -now.lo), 1, s->params[j], 0),
				0, 0);
		if (s->params[j] && now.hi < all.hi)
			add_bound(
				c, piece,
				add_term(c, poly_constant(c->scratch, now.hi), -1, s->params[j], 0),
				0, 0);
	}
}

/* The parameters of the base become a shift, if that is all they do and no byte is far off. */
static void set_base(struct compiler *c, struct piece *piece, poly base)
{
	const struct parameter *parameters = c->plan->parameters;
	struct range near = RANGE(-BUFFER_LIMIT / 2, BUFFER_LIMIT / 2), shift = RANGE(0, 0);
	struct range reach = RANGE(base->constant, base->constant);

	for (const struct term *t = base->terms; t < base->terms + base->count; t++)
		shift = range_add(shift, range_mul(range_scale(parameters[t->var].range, t->coef),
						   parameters[t->scale].range));
	for (const struct dim *d = piece->dims; d < piece->dims + piece->dim_count; d++)
		reach = range_add(reach, range_scale(d->range, d->stride->constant));
	if (base->count && !piece->parametric && range_within(shift, near) &&
	    range_within(reach, near)) {
		piece->shift = keep(c, piece, poly_linear(c->scratch, 1, base, -base->constant));
		piece->parametric = false;
		base = poly_constant(c->scratch, base->constant);
	}
	piece->base = keep(c, piece, base);
}

static void fill_piece(struct compiler *c, const struct system *s, const int *columns,
		       struct piece *piece)
{
	struct arena *arena = &c->plan->arena;
	poly zero = poly_constant(c->scratch, 0), base = zero;

	piece->dims = NEW(arena, struct dim, piece->dim_count);
	for (int d = 0; d < piece->dim_count; d++) {
		poly stride = zero;

		for (int i = 0; i < s->scales; i++)
			stride = add_term(c, stride, system_row(s, i)[columns[d]], s->scale[i], 0);
		piece->dims[d] = (struct dim){s->ranges[columns[d]], keep(c, piece, stride)};
	}
	for (int i = 0; i < s->scales; i++)
		base = add_constants(c, s, base, system_row(s, i), s->scale[i]);
	bound_parameters(c, s, piece);
	for (int i = s->scales; i < s->rows; i++) {
		poly constant = add_constants(c, s, zero, system_row(s, i), 0);
		wide coefs[PIECE_MAX_DIMS] = {0};
		int last = 0;

		for (int d = 0; d < piece->dim_count; d++) {
			coefs[d] = system_row(s, i)[columns[d]];
			last = coefs[d] ? d : last;
		}
		if (system_row_dims(s, i) < 2)
			add_bound(c, piece, constant, coefs[last], last);
		else
			PUSH(arena, piece->coupled, piece->coupled_count,
			     {keep(c, piece, constant),
			      arena_copy(arena, coefs, piece->dim_count * sizeof(wide))});
	}
	set_base(c, piece, base);
}

/* Lists the columns that are dimensions and counts the coupled rows. Returns -1 if a scan could
 * not hold them, or could overflow.
 */
static int list_dims(const struct builder *b, const struct system *s, int *columns, int *coupled)
{
	int count = 0;

	for (int j = 1; j < s->columns; j++) {
		bool used = false;

		for (int i = 0; i < s->rows; i++) {
			struct range scale = b->vars[i < s->scales ? s->scale[i] : 0].range;
			struct range range =
				s->params[j] ? b->vars[s->params[j]].range : s->ranges[j];

			used |= system_row(s, i)[j] != 0;
			if (!range_finite(
				    range_mul(range_scale(range, system_row(s, i)[j]), scale)))
				return -1;
		}
		if (used && !s->params[j] && count == PIECE_MAX_DIMS)
			return -1;
		if (used && !s->params[j])
			columns[count++] = j;
	}
	for (int i = s->scales; i < s->rows; i++)
		*coupled += system_row_dims(s, i) > 1;
	return *coupled > PIECE_MAX_COUPLED || s->overflowed ? -1 : count;
}

/* Every offset within the interval of the polynomial. */
static void add_hull(struct compiler *c, poly offset)
{
	static const struct doubt why = {"the index has too many variables", 0, DOUBT_SHAPE};
	struct range range =
		range_meet(poly_range(c->b, offset), RANGE(-BUFFER_LIMIT, BUFFER_LIMIT));
	struct piece *piece = add_piece(c, &why);

	if (range.lo > range.hi)
		range = RANGE(-BUFFER_LIMIT, -BUFFER_LIMIT);
	region_set_range(&piece->listed, (int64_t)range.lo, (int64_t)range.hi + c->access->size);
}

static void compile_conjunct(struct conjunct *conjunct, poly offset, void *user)
{
	struct compiler *c = user;
	struct system s = system_of(c->scratch, c->b, conjunct, offset);
	int columns[PIECE_MAX_DIMS], coupled = 0, count;
	bool is_empty;
	long work;

	c->b->work -= (long)s.rows * s.columns;
	work = MAX(c->b->work, 0) + LEAST_REDUCTION;
	c->b->work -= work;
	is_empty = !system_reduce(c->scratch, &s, &work);
	c->b->work += work;
	if (!is_empty) {
		count = list_dims(c->b, &s, columns, &coupled);
		if ((count < 0 || coupled > 1) && conjunct_is_empty(c->b, conjunct)) {
			/* a scan could take long to find that out */
		} else if (count < 0) {
			add_hull(c, offset);
		} else {
			struct piece *piece = add_piece(c, conjunct->doubt);

			piece->dim_count = count;
			fill_piece(c, &s, columns, piece);
		}
	}
	arena_free(c->scratch);
}

void compile_access(struct compiler *c)
{
	access_conjuncts(c->b, c->access, compile_conjunct, c);
}
