/* Each buffer's footprint for no launch in particular, and how precise that is. */
#include <isl/map.h>
#include <stdlib.h>
#include <string.h>

#include "passes/relation/sets.h"
#include "passes/summary/notation.h"
#include "passes/summary/summary.h"

enum { KERNEL_WORK = 200000, ACCESS_WORK = 400, MAX_LISTED = 256, MAX_REASONS = 16 };

/* isl simplifies the short relations. It would take longer over the others than Clang does. */
enum { MAX_SIMPLIFIED_TEXT = 1200, KERNEL_SIMPLIFIED_TEXT = 4000, SIMPLIFYING_OPERATIONS = 30000 };

/* The conjuncts of one buffer and kind that have the same strides. */
struct group {
	const char *strides;
	int64_t size;
	struct relation relations[2]; /* without a doubt, and with one */
};

struct side {
	struct group *groups;
	int group_count, conjuncts;
	int precision; /* 0 exact, 1 specialised, 2 widened */
	cJSON *reasons;
	int last_blamed;
};

struct relater {
	struct builder b;
	struct notation notation;
	struct side (*sides)[2];
	int access;
	unsigned kinds;
	size_t simplified; /* characters so far */
};

static void blame(struct relater *r, struct side *side, const struct doubt *doubt)
{
	const struct access *a = &r->b.model->accesses[r->access];
	const struct node *nodes = r->b.model->nodes;
	bool hides_data = doubt->kind == DOUBT_UNFIXED &&
			  (nodes[a->offset].traits | nodes[a->guard].traits) & TRAIT_ALWAYS_DATA;
	int precision = doubt->kind == DOUBT_UNFIXED && !hides_data ? 1 : 2;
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
	cJSON_AddStringToObject(reason, "reason", hides_data ? "it depends on data" : doubt->why);
	cJSON_AddNumberToObject(reason, "line", doubt->line ? doubt->line : a->line);
	cJSON_AddItemToArray(side->reasons, reason);
}

static struct group *group_of(struct relater *r, struct side *side, const char *strides,
			      int64_t size)
{
	for (struct group *g = side->groups; g < side->groups + side->group_count; g++)
		if (g->size == size && !strcmp(g->strides, strides))
			return g;
	PUSH(r->b.arena, side->groups, side->group_count, {.strides = strides, .size = size});
	return &side->groups[side->group_count - 1];
}

static void add_conjunct(struct conjunct *c, poly offset, void *user)
{
	struct relater *r = user;
	const struct access *a = &r->b.model->accesses[r->access];

	for (int kind = 0; kind < 2; kind++) {
		struct side *side = &r->sides[a->object][kind];
		struct group *group;

		if (!(r->kinds >> kind & 1))
			continue;
		if (c->doubt)
			blame(r, side, c->doubt);
		if (++side->conjuncts > MAX_LISTED)
			continue;
		group = group_of(r, side, strides_text(&r->notation, offset, a->size), a->size);
		relation_add(&r->notation, &group->relations[c->doubt != NULL], c, offset, a->size);
	}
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

static void write_simplified(struct relater *r, cJSON *list, const struct group *g, bool doubted)
{
	const char *text = relation_text(&r->notation, &g->relations[doubted]);
	isl_map *map = NULL;
	char *simple = NULL;

	if (strlen(text) <= MAX_SIMPLIFIED_TEXT && r->simplified < KERNEL_SIMPLIFIED_TEXT) {
		r->simplified += strlen(text);
		map = isl_map_read_from_str(builder_isl(&r->b, SIMPLIFYING_OPERATIONS), text);
		simple = map ? isl_map_to_str(map) : NULL;
	}
	write_relation(list, g->strides, g->size, simple ? simple : text, !doubted);
	isl_map_free(map);
	free(simple);
}

static void write_side(struct relater *r, struct side *side, cJSON *out)
{
	static const char *const precisions[] = {"exact", "specialised", "widened"};
	bool listed = side->conjuncts <= MAX_LISTED;
	cJSON *list;

	cJSON_AddStringToObject(out, "precision", precisions[MAX(side->precision, !listed)]);
	cJSON_AddItemToObject(out, "reasons", side->reasons ? side->reasons : cJSON_CreateArray());
	list = cJSON_AddArrayToObject(out, "relations");
	for (int i = 0; listed && i < 2 * side->group_count; i++)
		if (side->groups[i / 2].relations[i % 2].disjunct_count)
			write_simplified(r, list, &side->groups[i / 2], i % 2);
	if (!listed)
		write_relation(list, "1,", 1, "{ [] -> [byte] }", false);
}

void add_relations(const struct model *m, cJSON *kernel, cJSON *buffers, jmp_buf *escape)
{
	struct arena arena = {.escape = escape};
	struct relater r = {.b = {.model = m, .arena = &arena, .work = KERNEL_WORK}};
	cJSON *buffer = buffers->child;

	r.sides = arena_alloc(&arena, m->object_count * sizeof(*r.sides));
	r.notation = (struct notation){.b = &r.b,
				       .parameters = cJSON_AddObjectToObject(kernel, "parameters")};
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
			write_side(&r, &r.sides[i][kind],
				   cJSON_AddObjectToObject(buffer, kind_names[1 + kind]));
	builder_free(&r.b);
	arena_free(&arena);
}
