/* Each buffer's footprint for no launch in particular, as isl relations
 *
 *	[parameters] -> { [ids of a work-item] -> [subscripts] }
 *
 * The work-item touches the bytes sum(stride_k * subscript_k) + [0, size).
 */
#include <fnmatch.h>
#include <isl/map.h>
#include <stdlib.h>
#include <string.h>

#include "passes/relation/sets.h"
#include "passes/summary/summary.h"

enum {
	KERNEL_WORK = 400000,
	ACCESS_WORK = 400,
	MAX_CONJUNCTS = 48,
	MAX_COALESCED = 12,
	MAX_REASONS = 16
};
enum { MAX_SUBSCRIPTS = 72 };

struct subscript {
	wide coef;
	int scale;
	poly value;
};

/* The conjuncts of one buffer and kind that have the same strides. */
struct relation {
	const char *strides; /* separated by commas */
	int64_t size;
	isl_map *maps[2]; /* without a doubt, and with one */
};

struct side {
	struct relation *relations;
	int relation_count, conjuncts;
	bool unlisted; /* too large to write down */
	int precision; /* 0, or 1 + the worst kind of doubt */
	cJSON *reasons;
	int last_blamed;
};

struct relater {
	struct builder b;
	struct side (*sides)[2];
	cJSON *parameters;
	int access;
	unsigned kinds;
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
static const char *name_of(struct relater *r, int var)
{
	static const char *const inputs[] = {"global_size", "local_size", "global_offset",
					     "num_groups"};
	struct source source = r->b.vars[var].source;
	struct arena *arena = r->b.arena;
	const char *meaning, *name;

	if (source.kind == SOURCE_INPUT)
		return source.a ? arena_printf(arena, "%s_%d", inputs[(source.a - 1) / 3],
					       (source.a - 1) % 3)
				: "work_dim";
	if (source.kind == SOURCE_PRODUCT) {
		name = name_of(r, source.a);
		meaning = arena_printf(arena, "%s * %s", name, name_of(r, source.b));
	} else {
		meaning = spell_node(r->b.model, source.a, arena);
	}
	if (source.kind != SOURCE_PRODUCT && r->b.model->nodes[source.a].op == OP_ARG &&
	    is_plain_name(meaning))
		return meaning;
	name = arena_printf(arena, "_p%d", var);
	if (!cJSON_HasObjectItem(r->parameters, name))
		cJSON_AddStringToObject(r->parameters, name, meaning);
	return name;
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

static bool has_var(const int *vars, int count, int var)
{
	while (count && vars[count - 1] != var)
		count--;
	return count;
}

/* The ids that the kernel uses are the domain of each of its relations. */
static int add_ids(const struct builder *b, int *vars, int count)
{
	for (int i = 0; i < 3 * ID_GROUP_SIZE; i++)
		if (b->ids[i / 3][i % 3])
			vars[count++] = b->ids[i / 3][i % 3]->terms[0].var;
	return count;
}

static __isl_give isl_map *relation_of(struct relater *r, struct conjunct c,
				       const struct subscript *list, int count)
{
	static const char *const ids[] = {"global_id", "group_id", "local_id"};
	struct builder *b = &r->b;
	int *vars = NEW(b->arena, int, c.var_count + 9 + 3 * count), params = 0, total, inputs;
	poly *rows = NEW(b->arena, poly, c.row_count + 2 * count);
	isl_map *map;
	isl_set *set;

	for (int i = 0; i < c.var_count; i++)
		if (b->vars[c.vars[i]].source.kind)
			vars[params++] = c.vars[i];
	for (int i = 0; i < count; i++)
		for (const struct term *t = list[i].value->terms;
		     t < list[i].value->terms + list[i].value->count; t++)
			if (b->vars[t->var].source.kind && !has_var(vars, params, t->var))
				vars[params++] = t->var;
	total = inputs = add_ids(b, vars, params);
	c.rows = memcpy(rows, c.rows, c.row_count * sizeof(poly));
	for (int i = 0; i < count; i++) {
		poly subscript = new_var(b, RANGE_ALL, 0);

		vars[total++] = subscript->terms[0].var;
		c.rows[c.row_count++] = poly_sub(b->arena, subscript, list[i].value);
		c.rows[c.row_count++] = poly_sub(b->arena, list[i].value, subscript);
	}
	builder_isl(b);
	set = isl_set_gist(conjunct_set(b, &c, vars, total), range_set(b, vars, total));
	for (int i = 0; i < inputs; i++) {
		int id = b->vars[vars[i]].id - 1;

		set = isl_set_set_dim_name(
			set, isl_dim_set, i,
			i < params ? name_of(r, vars[i])
				   : arena_printf(b->arena, "%s_%d", ids[id / 3], id % 3));
	}
	map = isl_map_from_range(isl_set_move_dims(set, isl_dim_param, 0, isl_dim_set, 0, params));
	return isl_map_move_dims(map, isl_dim_in, 0, isl_dim_out, 0, inputs - params);
}

static void blame(struct relater *r, struct side *side, const struct doubt *doubt)
{
	const struct access *a = &r->b.model->accesses[r->access];
	int precision = doubt->kind == DOUBT_UNFIXED ? 1 : 2;
	cJSON *reason;

	if (precision > side->precision) {
		cJSON_Delete(side->reasons);
		side->reasons = cJSON_CreateArray();
		side->precision = precision;
	} else if (precision < side->precision || side->last_blamed == r->access ||
		   cJSON_GetArraySize(side->reasons) == MAX_REASONS) {
		return;
	}
	side->last_blamed = r->access;
	reason = cJSON_CreateObject();
	cJSON_AddNumberToObject(reason, "access", r->access);
	cJSON_AddStringToObject(reason, "reason", doubt->why);
	cJSON_AddNumberToObject(reason, "line", doubt->line ? doubt->line : a->line);
	cJSON_AddItemToArray(side->reasons, reason);
}

static struct relation *relation_for(struct relater *r, struct side *side,
				     const struct subscript *list, int count)
{
	struct relation key = {"", r->b.model->accesses[r->access].size, {NULL, NULL}};

	for (const struct subscript *s = list; s < list + count; s++)
		key.strides = arena_printf(r->b.arena, "%s%llu%s%s,", key.strides,
					   (unsigned long long)s->coef, s->scale ? " * " : "",
					   s->scale ? name_of(r, s->scale) : "");
	for (struct relation *known = side->relations;
	     known < side->relations + side->relation_count; known++)
		if (known->size == key.size && !strcmp(known->strides, key.strides))
			return known;
	PUSH(r->b.arena, side->relations, side->relation_count, key);
	return &side->relations[side->relation_count - 1];
}

static void add_conjunct(struct conjunct *c, poly offset, void *user)
{
	struct relater *r = user;
	const struct access *a = &r->b.model->accesses[r->access];
	struct subscript list[MAX_SUBSCRIPTS];
	int count = split_offset(&r->b, offset, a->size, list);
	isl_map *map = NULL;

	for (int kind = 0; kind < 2; kind++) {
		struct side *side = &r->sides[a->object][kind];
		struct relation *relation;
		isl_map **into;

		if (!(r->kinds >> kind & 1))
			continue;
		side->unlisted |= ++side->conjuncts > MAX_CONJUNCTS || r->b.work < 0;
		if (side->unlisted) {
			if (c->doubt)
				blame(r, side, c->doubt);
			continue;
		}
		map = map ? map : relation_of(r, *c, list, count);
		relation = relation_for(r, side, list, count);
		if (c->doubt && (isl_map_is_empty(map) == isl_bool_true ||
				 (relation->maps[0] &&
				  isl_map_is_subset(map, relation->maps[0]) == isl_bool_true)))
			continue;
		if (c->doubt)
			blame(r, side, c->doubt);
		into = &relation->maps[c->doubt != NULL];
		*into = *into ? isl_map_union(*into, isl_map_copy(map)) : isl_map_copy(map);
		side->unlisted |= !*into;
	}
	isl_map_free(map);
}

static void write_relation(cJSON *list, const char *strides, int64_t size, const char *text,
			   bool exact)
{
	cJSON *item = cJSON_CreateObject(), *array = cJSON_AddArrayToObject(item, "strides");
	char *copy = strdup(strides), *rest = copy;

	for (char *stride; (stride = strsep(&rest, ",")) && *stride;)
		cJSON_AddItemToArray(array, cJSON_CreateString(stride));
	free(copy);
	cJSON_AddNumberToObject(item, "size", (double)size);
	cJSON_AddBoolToObject(item, "exact", exact);
	cJSON_AddStringToObject(item, "relation", text);
	cJSON_AddItemToArray(list, item);
}

/* Returns false if isl fails. */
static bool write_map(struct builder *b, cJSON *list, const struct relation *relation, bool doubted)
{
	isl_map *map = relation->maps[doubted], *merged = NULL;
	char *text;

	builder_isl(b);
	if (isl_map_n_basic_map(map) > 1 && isl_map_n_basic_map(map) <= MAX_COALESCED)
		merged = isl_map_coalesce(isl_map_copy(map));
	builder_isl(b);
	text = isl_map_to_str(merged ? merged : map);
	if (text)
		write_relation(list, relation->strides, relation->size, text, !doubted);
	isl_map_free(merged);
	free(text);
	return text != NULL;
}

static void write_side(struct builder *b, struct side *side, cJSON *out)
{
	static const char *const precisions[] = {"exact", "specialised", "widened"};
	cJSON *list = cJSON_CreateArray();

	for (int i = 0; i < 2 * side->relation_count; i++) {
		struct relation *relation = &side->relations[i / 2];

		if (relation->maps[i % 2] && !side->unlisted)
			side->unlisted = !write_map(b, list, relation, i % 2);
		relation->maps[i % 2] = isl_map_free(relation->maps[i % 2]);
	}
	if (side->unlisted) {
		cJSON_Delete(list);
		list = cJSON_CreateArray();
		write_relation(list, "1,", 1, "{ [] -> [byte] }", false);
	}
	cJSON_AddStringToObject(out, "precision", precisions[MAX(side->precision, side->unlisted)]);
	cJSON_AddItemToObject(out, "reasons", side->reasons ? side->reasons : cJSON_CreateArray());
	cJSON_AddItemToObject(out, "relations", list);
}

void add_relations(const struct model *m, cJSON *kernel, cJSON *buffers, jmp_buf *escape)
{
	struct arena arena = {.escape = escape};
	struct relater r = {.b = {.model = m, .arena = &arena, .work = KERNEL_WORK}};
	cJSON *buffer = buffers->child;

	r.sides = arena_alloc(&arena, m->object_count * sizeof(*r.sides));
	r.parameters = cJSON_AddObjectToObject(kernel, "parameters");
	builder_init(&r.b);
	for (int i = 0; i < m->node_count; i++)
		if (m->nodes[i].op >= OP_GLOBAL_ID && m->nodes[i].op <= OP_LOCAL_ID)
			ring_value(&r.b, r.b.body, i);
	for (; r.access < m->access_count; r.access++) {
		r.kinds = access_kinds(&r.b, r.access);
		r.b.work = MAX(r.b.work, ACCESS_WORK);
		if (r.kinds)
			access_conjuncts(&r.b, &m->accesses[r.access], add_conjunct, &r);
	}
	for (int i = 0; i < m->object_count; i++, buffer = buffer->next)
		for (int kind = 0; kind < 2; kind++)
			write_side(&r.b, &r.sides[i][kind],
				   cJSON_AddObjectToObject(buffer, kind_names[1 + kind]));
	builder_free(&r.b);
	arena_free(&arena);
}
