/* Each function gets the tracer's state as its last parameter, and each kernel the log. */
#include <stdlib.h>

#include "analyzer/rewrite/tracing.h"

EMBED(log_header, SOURCE_DIR "/passes/summary/trace_log.h");
EMBED(trace_functions, SOURCE_DIR "/analyzer/rewrite/trace.cl");

struct function *function_of(struct tracing *t, const void *identity)
{
	union slot *slot = map_put(t->arena, &t->functions, KEY((uintptr_t)identity));

	return slot->pointer ? slot->pointer : (slot->pointer = NEW(t->arena, struct function, 1));
}

/* Returns its place in the log. */
static int add_object(struct tracing *t, const struct syntax_variable *v)
{
	cJSON *object = cJSON_CreateObject();

	cJSON_AddNumberToObject(object, v->name, *v->name ? v->space : SPACE_PRIVATE);
	cJSON_AddItemToArray(t->current->objects, object);
	return ++t->current->object_count;
}

static const char *enter_local(struct tracing *t, const struct syntax_variable *v)
{
	static const char spare[] =
		" __local uchar reach_spare[REACH_LOCAL_ROOM] __attribute__((aligned("
		"REACH_LOCAL_ROOM > 128 ? 128 : REACH_LOCAL_ROOM)));"
		" reach_s->spare = reach_local_address(reach_s, reach_spare);";
	int object = add_object(t, v), index = t->current->local_count++;
	const char *size = v->is_pointer ? arena_printf(t->arena, "reach_log[%d].size", object)
					 : arena_printf(t->arena, "sizeof(%s)", v->name);

	map_put(t->arena, &t->locals, KEY((uintptr_t)v->identity))->number = index + 1;
	t->most_locals = MAX(t->most_locals, index + 1);
	return arena_printf(
		t->arena,
		"%s reach_enter_local(reach_s, %d, %d, reach_local_address(reach_s, %s%s), %s);",
		index ? "" : spare, index, object, v->is_pointer ? "" : "&", v->name, size);
}

/* A buffer's parameter gets another name, and a tagged pointer takes its own. */
static void enter_kernel(struct tracing *t, const struct syntax_function *f)
{
	t->current->objects = cJSON_CreateArray();
	rewrite_insert(&t->r, f->body,
		       arena_printf(t->arena,
				    " struct reach_state reach_state = {reach_log, %d}; reach_t "
				    "reach_s = &reach_state;",
				    1 + f->param_count));
	for (const struct syntax_variable *v = f->params; v < f->params + f->param_count; v++) {
		int object;

		if (v->is_pointer && *v->name && v->space == SPACE_LOCAL) {
			rewrite_insert(&t->r, f->body, enter_local(t, v));
			continue;
		}
		object = add_object(t, v);
		if (!v->is_pointer || !*v->name)
			continue;
		if (!v->declaration) {
			t->current->obstacle = "it takes a pointer to a type without a name";
			continue;
		}
		rewrite_replace(&t->r, v->extent, arena_printf(t->arena, "reach_arg%d", object));
		rewrite_insert(
			&t->r, f->body,
			arena_printf(
				t->arena,
				" %s = (%s void *)reach_enter(reach_s, %d, (ulong)reach_arg%d);",
				v->declaration,
				v->space == SPACE_CONSTANT ? "__constant" : "__global", object,
				object));
		if (v->space != SPACE_GLOBAL)
			continue;
		map_put(t->arena, &t->views, KEY((uintptr_t)v->identity))->number = object;
		rewrite_insert(&t->r, f->body,
			       arena_printf(t->arena,
					    " struct reach_view reach_view%d = "
					    "reach_view_of(reach_s, (ulong)%s);",
					    object, v->name));
	}
}

static void visit_function(void *tracing, const struct syntax_function *f)
{
	const char *added =
		f->is_kernel ? "__global struct reach_object *reach_log" : "reach_t reach_s";
	struct tracing *t = tracing;

	if (f->param_count)
		rewrite_insert(&t->r, f->parameters.end, arena_printf(t->arena, ", %s", added));
	else
		rewrite_replace(&t->r, f->parameters, added);
	if (!f->body)
		return;
	t->current = function_of(t, f->identity);
	t->current->name = arena_printf(t->arena, "%s", f->name);
	t->current->is_kernel = f->is_kernel;
	PUSH(t->arena, t->defined, t->defined_count, t->current);
	if (f->is_kernel)
		enter_kernel(t, f);
}

static void visit_local(void *tracing, const struct syntax_variable *v)
{
	struct tracing *t = tracing;

	if (t->current->jumps)
		t->current->obstacle = "a goto may pass the declaration of a local array";
	rewrite_insert(&t->r, v->extent.end, enter_local(t, v));
}

static void visit_feature(void *tracing, enum syntax_feature feature)
{
	struct function *f = ((struct tracing *)tracing)->current;

	if (f)
		*(feature == FEATURE_GOTO ? &f->jumps : &f->uses_addresses) = true;
}

static void inherit(struct function *f)
{
	if (f->visited)
		return;
	f->visited = true;
	for (int i = 0; i < f->callee_count; i++) {
		inherit(f->callees[i]);
		f->obstacle = f->obstacle ? f->obstacle : f->callees[i]->obstacle;
		f->uses_generic |= f->callees[i]->uses_generic;
		f->guesses_local |= f->callees[i]->guesses_local;
		f->uses_addresses |= f->callees[i]->uses_addresses;
	}
}

static long power_of_two(int64_t least)
{
	return least <= 1 ? 1 : 2L << (63 - __builtin_clzll(least - 1));
}

cJSON *traced_variant(const struct program *p, struct arena *arena)
{
	cJSON *variant = cJSON_CreateObject(),
	      *kernels = cJSON_AddObjectToObject(variant, "kernels");
	struct tracing t = {.r = {.arena = arena},
			    .arena = arena,
			    .sites = cJSON_AddArrayToObject(variant, "sites")};
	struct options plain;
	size_t size;
	char *text;
	FILE *out = open_memstream(&text, &size);

	if (!out)
		die(EXIT_REFUSED, "out of memory");
	rewriter_visit(&t.r, p,
		       &(struct syntax_visitor){visit_function, visit_local, trace_access,
						trace_call, refuse_tracing, visit_feature, &t});
	for (int i = 0; i < t.defined_count; i++) {
		struct function *f = t.defined[i];
		cJSON *kernel = f->is_kernel ? cJSON_AddObjectToObject(kernels, f->name) : NULL;

		if (!kernel)
			continue;
		inherit(f);
		if (f->obstacle)
			cJSON_AddStringToObject(kernel, "obstacle", f->obstacle);
		cJSON_AddBoolToObject(kernel, "misses_local",
				      f->uses_generic || (f->guesses_local && f->local_count > 1));
		cJSON_AddBoolToObject(kernel, "uses_addresses", f->uses_addresses);
		cJSON_AddItemToObject(kernel, "objects", f->objects);
	}
	fprintf(out,
		"#define REACH_LOCALS %d\n#define REACH_LOCAL_ROOM %ld\n#define "
		"REACH_CONSTANT_ROOM %ld\n%s%s",
		MAX(t.most_locals, 1), power_of_two(t.room[SPACE_LOCAL]),
		power_of_two(t.room[SPACE_CONSTANT]), log_header, trace_functions);
	rewriter_print(&t.r, out);
	if (fclose(out))
		die(EXIT_REFUSED, "out of memory");
	cJSON_AddStringToObject(variant, "source", text);
	plain = without_definitions(&p->options, arena);
	cJSON_AddStringToObject(variant, "options", options_passed(&plain, arena));
	cJSON_AddNumberToObject(
		variant, "room",
		(double)power_of_two(MAX(t.room[SPACE_GLOBAL], t.room[SPACE_GENERIC])));
	free(text);
	return variant;
}
