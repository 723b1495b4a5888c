#include "passes/summary/notation.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "passes/summary/summary.h"

enum { MAX_SUBSCRIPTS = 72 };

struct subscript {
	wide coef;
	int scale;
	poly value;
};

static bool is_plain_name(const char *name)
{
	static const char *const taken[] = {
		"[!a-z]*", "*[!a-z0-9_]*", "*_[012]",  "work_dim", "exists", "and", "or",  "not",
		"implies", "infty",	   "infinity", "nan",	   "min",    "max", "rat", "true",
		"false",   "ceil",	   "ceild",    "floor",	   "floord", "mod"};

	for (int i = 0; i < COUNT_OF(taken); i++)
		if (!fnmatch(taken[i], name, FNM_CASEFOLD))
			return false;
	return true;
}

/* A parameter that is no argument gets a name, which "parameters" defines. */
static const char *name_of(struct notation *r, int var);

static const char *new_name(struct notation *r, int var)
{
	static const char *const inputs[] = {"global_size", "local_size", "global_offset",
					     "num_groups"};
	struct source source = r->b->vars[var].source;
	struct arena *arena = r->b->arena;
	const char *meaning, *name;

	if (source.kind == SOURCE_INPUT)
		return source.a ? arena_printf(arena, "%s_%d", inputs[(source.a - 1) / 3],
					       (source.a - 1) % 3)
				: "work_dim";
	if (source.kind == SOURCE_PRODUCT) {
		name = name_of(r, source.a);
		meaning = arena_printf(arena, "%s * %s", name, name_of(r, source.b));
	} else {
		meaning = spell_node(r->b->model, source.a, arena);
	}
	if (source.kind != SOURCE_PRODUCT && r->b->model->nodes[source.a].op == OP_ARG &&
	    is_plain_name(meaning))
		return meaning;
	name = arena_printf(arena, "_p%d", var);
	cJSON_AddStringToObject(r->parameters, name, meaning);
	return name;
}

static const char *name_of(struct notation *r, int var)
{
	union slot *known = map_find(&r->names, KEY(var));
	const char *name = known ? known->pointer : new_name(r, var);

	return map_put(r->b->arena, &r->names, KEY(var))->pointer = (void *)name;
}

/* Adds coef * scale * value to the subscript with the largest stride that divides it, or, if
 * "own" is set, only to one with that very stride. Returns false if there is none.
 */
static bool add_to(struct builder *b, struct subscript *list, int count, wide coef, int scale,
		   poly value, bool own)
{
	struct subscript *best = NULL;

	for (struct subscript *s = list; s < list + count; s++)
		if (s->scale == scale && (own ? s->coef == wide_abs(coef) : coef % s->coef == 0) &&
		    (!best || s->coef > best->coef))
			best = s;
	if (best)
		best->value = poly_combine(b->arena, 1, best->value, coef / best->coef, value, 0);
	return best;
}

static int larger_first(const void *x, const void *y)
{
	const struct subscript *a = x, *b = y;

	return a->scale != b->scale ? b->scale - a->scale
				    : (a->coef < b->coef) - (a->coef > b->coef);
}

/* Each stride of a variable has a subscript. Constant terms join those where they can. */
static int split_offset(struct builder *b, poly offset, int64_t size, struct subscript *list)
{
	int count = 0;

	for (int constants = 0; constants < 2; constants++) {
		for (const struct term *t = offset->terms; t < offset->terms + offset->count; t++) {
			poly var = poly_var(b->arena, t->var);

			if ((b->vars[t->var].source.kind != SOURCE_NONE) != constants ||
			    (constants &&
			     add_to(b, list, count, t->coef, t->var,
				    t->scale ? poly_var(b->arena, t->scale) : constant(b, 1),
				    false)) ||
			    add_to(b, list, count, t->coef, t->scale, var, !constants))
				continue;
			list[count++] = (struct subscript){
				wide_abs(t->coef), t->scale,
				poly_linear(b->arena, t->coef < 0 ? -1 : 1, var, 0)};
		}
	}
	if ((offset->constant || !count) &&
	    !add_to(b, list, count, offset->constant, 0, constant(b, 1), false)) {
		wide stride = wide_gcd(size, offset->constant);

		list[count++] =
			(struct subscript){stride, 0, constant(b, offset->constant / stride)};
	}
	qsort(list, count, sizeof(*list), larger_first);
	return count;
}

static const char *digits_of(struct arena *arena, wide size)
{
	const wide base = 1000000000000000000;

	if (size < base)
		return arena_printf(arena, "%lld", (long long)size);
	return arena_printf(arena, "%s%018lld", digits_of(arena, size / base),
			    (long long)(size % base));
}

const char *strides_text(struct notation *r, poly offset, int64_t size)
{
	struct subscript list[MAX_SUBSCRIPTS];
	int count = split_offset(r->b, offset, size, list);
	const char *text = "";

	for (const struct subscript *s = list; s < list + count; s++)
		text = arena_printf(r->b->arena, "%s%s%s%s,", text, digits_of(r->b->arena, s->coef),
				    s->scale ? " * " : "", s->scale ? name_of(r, s->scale) : "");
	return text;
}

static const char *joined(struct arena *arena, const char *const *parts, int count,
			  const char *between)
{
	size_t room = 1;
	char *text, *at;

	for (int i = 0; i < count; i++)
		room += strlen(parts[i]) + strlen(between);
	at = text = arena_alloc(arena, room);
	for (int i = 0; i < count; i++)
		at = stpcpy(stpcpy(at, i ? between : ""), parts[i]);
	return text;
}

/* Notes the parameters that it names. */
static const char *var_text(struct notation *r, struct relation *relation, int var)
{
	static const char *const ids[] = {"global_id", "group_id", "local_id"};
	int id = r->b->vars[var].id - 1, at = 0;

	if (id >= 0)
		return arena_printf(r->b->arena, "%s_%d", ids[id / 3], id % 3);
	if (!r->b->vars[var].source.kind)
		return arena_printf(r->b->arena, "_e%d", var);
	while (at < relation->param_count && relation->params[at] != var)
		at++;
	if (at == relation->param_count)
		PUSH(r->b->arena, relation->params, relation->param_count, var);
	return name_of(r, var);
}

static const char *poly_text(struct notation *r, struct relation *relation, poly p)
{
	struct arena *arena = r->b->arena;
	const char *text = "";

	for (int i = 0; i <= p->count; i++) {
		wide coef = i < p->count ? p->terms[i].coef : p->constant;
		const char *name = i < p->count ? var_text(r, relation, p->terms[i].var) : "";

		if (coef || !i)
			text = arena_printf(arena, "%s%s%s%s%s", text,
					    coef < 0 ? (i ? " - " : "-")
					    : i	     ? " + "
						     : "",
					    *name && wide_abs(coef) == 1
						    ? ""
						    : digits_of(arena, wide_abs(coef)),
					    *name && wide_abs(coef) != 1 ? "*" : "", name);
	}
	return text;
}

/* The ids that the kernel uses are the domain of each of its relations. */
static const char *domain_text(struct notation *r, struct relation *relation)
{
	const char *names[3 * ID_GROUP_SIZE];
	int count = 0;

	for (int i = 0; i < COUNT_OF(names); i++)
		if (r->b->ids[i / 3][i % 3])
			names[count++] =
				var_text(r, relation, r->b->ids[i / 3][i % 3]->terms[0].var);
	return joined(r->b->arena, names, count, ", ");
}

/* Rows that are not negative, and before them the subscripts. */
struct facts {
	poly *polys;
	int subscripts, count;
};

static bool is_hidden(const struct builder *b, int var)
{
	return !b->vars[var].id && !b->vars[var].source.kind;
}

/* The row that makes an equality of row "at", or -1. */
static int opposite_of(struct arena *arena, const struct facts *f, int at)
{
	poly negated = poly_linear(arena, -1, f->polys[at], 0);

	for (int i = f->subscripts; i < f->count; i++)
		if (poly_equal(f->polys[i], negated))
			return i;
	return -1;
}

/* Solves each equality for a hidden variable, where that takes no division. */
static void substitute(struct builder *b, struct facts *f)
{
	for (int at = f->subscripts; at < f->count; at++) {
		poly p = f->polys[at];
		const struct term *t = NULL;

		for (int i = 0; i < p->count; i++)
			t = wide_abs(p->terms[i].coef) == 1 && is_hidden(b, p->terms[i].var)
				    ? &p->terms[i]
				    : t;
		if (!t || opposite_of(b->arena, f, at) < 0)
			continue;
		for (int i = 0; i < f->count; i++)
			if (poly_coef(f->polys[i], t->var))
				f->polys[i] = poly_combine(
					b->arena, 1, f->polys[i],
					-t->coef * poly_coef(f->polys[i], t->var), p, 0);
	}
}

static struct facts facts_of(struct builder *b, const struct conjunct *c,
			     const struct subscript *list, int count)
{
	struct facts f = {NEW(b->arena, poly, count + c->row_count + 2 * c->var_count), count, 0};

	for (int i = 0; i < count + c->row_count; i++)
		f.polys[f.count++] = i < count ? list[i].value : c->rows[i - count];
	for (int i = 0; i < c->var_count; i++) {
		poly var = poly_var(b->arena, c->vars[i]);
		/* That of an id or a parameter goes without saying. */
		struct range given =
			is_hidden(b, c->vars[i]) ? RANGE_ALL : b->vars[c->vars[i]].range;

		if (c->ranges[i].lo > given.lo)
			f.polys[f.count++] = poly_linear(b->arena, 1, var, -c->ranges[i].lo);
		if (c->ranges[i].hi < given.hi)
			f.polys[f.count++] = poly_linear(b->arena, -1, var, c->ranges[i].hi);
	}
	substitute(b, &f);
	return f;
}

/* Of rows that differ only in their constants, the first of the strictest stays. */
static bool is_redundant(const struct facts *f, int at)
{
	poly p = f->polys[at];

	for (int i = f->subscripts; i < f->count; i++)
		if (f->polys[i]->constant < p->constant + (i < at) &&
		    poly_same_terms(f->polys[i], p))
			return true;
	return !p->count && p->constant >= 0;
}

void relation_add(struct notation *r, struct relation *relation, const struct conjunct *c,
		  poly offset, int64_t size)
{
	struct builder *b = r->b;
	struct subscript list[MAX_SUBSCRIPTS];
	int count = split_offset(b, offset, size, list), said = 0, hidden = 0;
	struct facts f = facts_of(b, c, list, count);
	const char **texts = NEW(b->arena, const char *, f.count),
		   **exists = NEW(b->arena, const char *, c->var_count), *names[MAX_SUBSCRIPTS],
		   *body;

	for (int i = 0; i < f.count; i++) {
		if (i < count) {
			names[i] = arena_printf(b->arena, "_s%d", i);
			texts[said++] = arena_printf(b->arena, "%s = %s", names[i],
						     poly_text(r, relation, f.polys[i]));
		} else if (!is_redundant(&f, i)) {
			texts[said++] = arena_printf(b->arena, "%s >= 0",
						     poly_text(r, relation, f.polys[i]));
		}
	}
	for (const int *var = c->vars; var < c->vars + c->var_count; var++) {
		bool is_used = false;

		for (int i = 0; i < f.count; i++)
			is_used |= poly_coef(f.polys[i], *var) != 0;
		if (is_used && is_hidden(b, *var))
			exists[hidden++] = var_text(r, relation, *var);
	}
	body = joined(b->arena, texts, said, " and ");
	if (hidden)
		body = arena_printf(b->arena, "exists (%s : %s)",
				    joined(b->arena, exists, hidden, ", "), body);
	PUSH(b->arena, relation->disjuncts, relation->disjunct_count,
	     arena_printf(b->arena, "[%s] -> [%s] : %s", domain_text(r, relation),
			  joined(b->arena, names, count, ", "), body));
}

const char *relation_text(struct notation *r, const struct relation *relation)
{
	struct arena *arena = r->b->arena;
	const char **names = NEW(arena, const char *, relation->param_count);

	for (int i = 0; i < relation->param_count; i++)
		names[i] = name_of(r, relation->params[i]);
	return arena_printf(arena, "[%s] -> { %s }",
			    joined(arena, names, relation->param_count, ", "),
			    joined(arena, relation->disjuncts, relation->disjunct_count, "; "));
}
