#include "analyzer/rewrite/functions.h"

#include <string.h>

struct function *function_of(struct functions *all, const void *identity)
{
	union slot *slot = map_put(all->arena, &all->by_identity, KEY((uintptr_t)identity));

	return slot->pointer ? slot->pointer
			     : (slot->pointer = NEW(all->arena, struct function, 1));
}

void enter_function(struct functions *all, const struct syntax_function *f)
{
	all->current = function_of(all, f->identity);
	all->current->name = arena_printf(all->arena, "%s", f->name);
	all->current->is_kernel = f->is_kernel;
	PUSH(all->arena, all->defined, all->count, all->current);
}

struct function *note_call(struct functions *all, const struct syntax_call *call)
{
	struct function *callee = call->has_body ? function_of(all, call->call.root) : NULL;

	if (callee)
		PUSH(all->arena, all->current->callees, all->current->callee_count, callee);
	else if (call->is_users)
		note_obstacle(
			all,
			arena_printf(all->arena, "'%s', which is defined elsewhere", call->name),
			&call->call);
	return callee;
}

void note_obstacle(struct functions *all, const char *what, const struct syntax_expression *where)
{
	if (all->current && !all->current->obstacle)
		all->current->obstacle = arena_printf(all->arena, "it uses %s (%s:%d)", what,
						      basename(where->file), where->line);
}

void note_feature(struct functions *all, enum syntax_feature feature)
{
	if (all->current && feature == FEATURE_GOTO)
		all->current->jumps = true;
	else if (all->current)
		all->current->uses |= USES_ADDRESSES;
}

static void inherit(struct function *f)
{
	if (f->visited)
		return;
	f->visited = true;
	for (int i = 0; i < f->callee_count; i++) {
		inherit(f->callees[i]);
		f->obstacle = f->obstacle ? f->obstacle : f->callees[i]->obstacle;
		f->uses |= f->callees[i]->uses;
	}
}

cJSON *describe_kernel(struct function *kernel, cJSON *kernels)
{
	cJSON *entry = cJSON_AddObjectToObject(kernels, kernel->name);

	inherit(kernel);
	if (kernel->obstacle)
		cJSON_AddStringToObject(entry, "obstacle", kernel->obstacle);
	cJSON_AddBoolToObject(entry, "uses_addresses", kernel->uses & USES_ADDRESSES);
	return entry;
}
