/* Each function gets the tracer's state as its last parameter, and each kernel the log. */

#include "analyzer/rewrite/tracing.h"

EMBED(log_header, SOURCE_DIR "/passes/summary/trace_log.h");
EMBED(trace_functions, SOURCE_DIR "/analyzer/rewrite/trace.cl");

/* Returns its place in the log. */
static int add_object(struct tracing *t, const struct syntax_variable *v)
{
	cJSON *object = cJSON_CreateObject();

	cJSON_AddNumberToObject(object, v->name, *v->name ? v->space : SPACE_PRIVATE);
	cJSON_AddItemToArray(t->r.functions.current->objects, object);
	return ++t->r.functions.current->object_count;
}

static const char *enter_local(struct tracing *t, const struct syntax_variable *v)
{
	static const char spare[] =
		" __local uchar reach_spare[REACH_LOCAL_ROOM] __attribute__((aligned("
		"REACH_LOCAL_ROOM > 128 ? 128 : REACH_LOCAL_ROOM)));"
		" reach_s->spare = reach_local_address(reach_s, reach_spare);";
	int object = add_object(t, v), index = t->r.functions.current->local_count++;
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
	t->r.functions.current->objects = cJSON_CreateArray();
	rewrite_declare(&t->r, f,
			arena_printf(t->arena,
				     " struct reach_state reach_state = {reach_log, %d}; reach_t "
				     "reach_s = &reach_state;",
				     1 + f->param_count));
	for (const struct syntax_variable *v = f->params; v < f->params + f->param_count; v++) {
		int object;

		if (v->is_pointer && *v->name && v->space == SPACE_LOCAL) {
			rewrite_declare(&t->r, f, enter_local(t, v));
			continue;
		}
		object = add_object(t, v);
		if (!v->is_pointer || !*v->name)
			continue;
		if (!v->declaration) {
			t->r.functions.current->obstacle =
				"it takes a pointer to a type without a name";
			continue;
		}
		rewrite_replace(&t->r, v->extent, arena_printf(t->arena, "reach_arg%d", object));
		rewrite_declare(
			&t->r, f,
			arena_printf(
				t->arena,
				" %s = (%s void *)reach_enter(reach_s, %d, (ulong)reach_arg%d);",
				v->declaration,
				v->space == SPACE_CONSTANT ? "__constant" : "__global", object,
				object));
		if (v->space != SPACE_GLOBAL)
			continue;
		map_put(t->arena, &t->views, KEY((uintptr_t)v->identity))->number = object;
		rewrite_declare(&t->r, f,
				arena_printf(t->arena,
					     " struct reach_view reach_view%d = "
					     "reach_view_of(reach_s, (ulong)%s);",
					     object, v->name));
	}
}

static void visit_function(void *tracing, const struct syntax_function *f)
{
	struct tracing *t = tracing;

	rewrite_add_parameters(&t->r, f,
			       f->is_kernel ? "__global struct reach_object *reach_log"
					    : "reach_t reach_s");
	if (f->body)
		enter_function(&t->r.functions, f);
	if (f->body && f->is_kernel)
		enter_kernel(t, f);
}

static void visit_local(void *tracing, const struct syntax_variable *v)
{
	struct tracing *t = tracing;

	if (t->r.functions.current->jumps)
		t->r.functions.current->obstacle =
			"a goto may pass the declaration of a local array";
	rewrite_insert(&t->r, v->extent.end, enter_local(t, v));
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

	rewriter_visit(&t.r, p,
		       (struct syntax_visitor){.function = visit_function,
					       .local = visit_local,
					       .access = trace_access,
					       .call = trace_call});
	for (int i = 0; i < t.r.functions.count; i++) {
		struct function *f = t.r.functions.defined[i];
		cJSON *kernel = f->is_kernel ? describe_kernel(f, kernels) : NULL;

		if (!kernel)
			continue;
		cJSON_AddBoolToObject(kernel, "misses_local",
				      f->uses & USES_GENERIC ||
					      (f->uses & USES_ANY_LOCAL && f->local_count > 1));
		cJSON_AddItemToObject(kernel, "objects", f->objects);
	}
	rewriter_finish(
		&t.r, p,
		arena_printf(arena,
			     "#define REACH_LOCALS %d\n#define REACH_LOCAL_ROOM %ld\n#define "
			     "REACH_CONSTANT_ROOM %ld\n%s%s",
			     MAX(t.most_locals, 1), power_of_two(t.room[SPACE_LOCAL]),
			     power_of_two(t.room[SPACE_CONSTANT]), log_header, trace_functions),
		variant);
	cJSON_AddNumberToObject(
		variant, "room",
		(double)power_of_two(MAX(t.room[SPACE_GLOBAL], t.room[SPACE_GENERIC])));
	return variant;
}
