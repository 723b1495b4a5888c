#include "analyzer/source/record.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "analyzer/ir.h"

void record_include(void *record, const struct inclusion *in)
{
	struct record *r = record;
	struct arena *arena = r->flattener.arena;

	flatten_include(&r->flattener, in);
	for (; r->depth > in->depth; r->depth--)
		r->innermost = r->origin->includes[r->innermost].parent;
	if (!in->text)
		return;
	PUSH(arena, r->origin->includes, r->origin->include_count,
	     {arena_printf(arena, "%s", in->name), r->innermost,
	      arena_printf(arena, "%s", hash_source(in->text).hex)});
	r->innermost = r->origin->include_count - 1;
	r->depth++;
}

/* The other constants of the language, such as INT_MAX, are the same everywhere. */
static bool may_differ(const struct program *p, const char *name)
{
	for (int i = 0; i < p->override_count; i++)
		if (!strcmp(p->overrides[i].name, name))
			return true;
	return name[0] == '_' || starts_with(name, "cl_") || starts_with(name, "FP_");
}

void record_macro(void *record, const char *name, enum macro_use use, const char *value)
{
	struct record *r = record;
	const struct program *p = r->flattener.program;
	struct arena *arena = r->flattener.arena;
	struct origin *origin = r->origin;
	char *end = NULL;
	long number = value && isdigit((unsigned char)value[0]) ? strtol(value, &end, 0) : 0;
	union slot *slot;
	struct macro *macro;

	if (use == MACRO_BUILT_IN) {
		if (starts_with(name, "__has_") || starts_with(name, "__is_") ||
		    (!strcmp(name, "__LINE__") && p->file_count > 1))
			origin->unverifiable = arena_printf(arena, "%s", name);
		return;
	}
	if (use == MACRO_EXPANDED &&
	    (!may_differ(p, name) || !end || end[strspn(end, "uUlL")] || number > INT32_MAX))
		return;
	slot = map_put(arena, &r->macros, KEY(XXH3_64bits(name, strlen(name))));
	if (use == MACRO_REMOVED)
		slot->number = -1; /* from here on it is the same everywhere */
	if (slot->number < 0)
		return;
	if (!slot->number) {
		PUSH(arena, origin->macros, origin->macro_count,
		     {.name = arena_printf(arena, "%s", name),
		      .defined = use == MACRO_DEFINED || use == MACRO_EXPANDED});
		slot->number = origin->macro_count;
	}
	macro = &origin->macros[slot->number - 1];
	if (use == MACRO_EXPANDED || (use == MACRO_ZERO && macro->defined)) {
		macro->has_value = true;
		macro->value = (int)number;
	}
}
