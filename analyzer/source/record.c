#include "analyzer/source/record.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "analyzer/ir.h"

const char *line_directive(struct arena *arena, unsigned line, const char *path)
{
	char *escaped = arena_alloc(arena, 4 * strlen(path) + 1), *at = escaped;

	for (const unsigned char *c = (const unsigned char *)path; *c; c++)
		at += sprintf(at, *c < ' ' || strchr("\"\\?", *c) ? "\\%03o" : "%c", *c);
	return arena_printf(arena, "#line %u \"%s\"\n", line, escaped);
}

void record_start(struct record *r, const char *text)
{
	r->flat = open_memstream(&r->flat_text, &r->flat_size);
	if (!r->flat)
		die(EXIT_REFUSED, "out of memory");
	r->open[0] = (struct open_file){text, 0, -1, ""};
}

/* The length of a #pragma once that starts the line, or 0. */
static size_t pragma_once(const char *line, size_t length)
{
	char start[32] = "";
	int matched = 0;

	memcpy(start, line, MIN(length, sizeof(start) - 1));
	(void)!sscanf(start, " # pragma once%n", &matched);
	return matched;
}

/* Copies the innermost file up to "end", with plain newlines. */
static void copy_to(struct record *r, size_t end)
{
	struct open_file *file = &r->open[r->depth];

	while (file->copied < end) {
		const char *line = file->text + file->copied,
			   *newline = memchr(line, '\n', end - file->copied);
		size_t length = newline ? (size_t)(newline - line) : end - file->copied;
		size_t skipped = r->depth ? pragma_once(line, length) : 0;

		file->copied += length + (newline != NULL);
		length -= newline && length && line[length - 1] == '\r';
		fwrite(line + skipped, 1, length - skipped, r->flat);
		if (newline)
			fputc('\n', r->flat);
	}
}

static void close_files(struct record *r, int depth)
{
	for (; r->depth > depth; r->depth--) {
		copy_to(r, strlen(r->open[r->depth].text));
		fprintf(r->flat, "\n\n%s", r->open[r->depth].resume);
	}
}

void record_include(void *record, const struct inclusion *in)
{
	struct record *r = record;
	struct include include = {arena_printf(r->arena, "%s", in->name), 0, NULL};
	const char *text;

	close_files(r, in->depth);
	copy_to(r, in->begin);
	r->open[r->depth].copied = in->end;
	if (!in->text || r->depth + 1 == MAX_INCLUDE_DEPTH)
		return;
	text = arena_printf(r->arena, "%s", in->text);
	include.parent = r->open[r->depth].include;
	include.hash = arena_printf(r->arena, "%s", hash_source(text).hex);
	r->open[++r->depth] =
		(struct open_file){text, skip_bom(text) - text, r->origin->include_count,
				   line_directive(r->arena, in->line, basename(in->from))};
	fputs(line_directive(r->arena, 1, basename(in->name)), r->flat);
	PUSH(r->arena, r->origin->includes, r->origin->include_count, include);
	PUSH(r->arena, r->program->headers, r->program->header_count,
	     arena_printf(r->arena, "%s", in->path));
}

void record_finish(struct record *r)
{
	close_files(r, 0);
	copy_to(r, strlen(r->open[0].text));
	if (fclose(r->flat))
		die(EXIT_REFUSED, "out of memory");
	r->program->flat = r->flat_text;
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
	struct origin *origin = r->origin;
	char *end = NULL;
	long number = value && isdigit((unsigned char)value[0]) ? strtol(value, &end, 0) : -1;
	union slot *slot;

	if (use == MACRO_BUILT_IN) {
		if (starts_with(name, "__has_") || starts_with(name, "__is_") ||
		    (!strcmp(name, "__LINE__") && r->program->file_count > 1))
			origin->unverifiable = arena_printf(r->arena, "%s", name);
		return;
	}
	if (use == MACRO_EXPANDED && (!may_differ(r->program, name) || !end ||
				      end[strspn(end, "uUlL")] || number > INT32_MAX))
		return;
	slot = map_put(r->arena, &r->macros, KEY(XXH3_64bits(name, strlen(name))));
	if (!slot->number) {
		PUSH(r->arena, origin->macros, origin->macro_count,
		     {.name = arena_printf(r->arena, "%s", name),
		      .defined = use != MACRO_UNDEFINED});
		slot->number = origin->macro_count;
	}
	if (use == MACRO_EXPANDED) {
		origin->macros[slot->number - 1].has_value = true;
		origin->macros[slot->number - 1].value = (int)number;
	}
}
