/* What makes two programs the same: their text and their build options. */
#ifndef PASSES_SUMMARY_SOURCE_H
#define PASSES_SUMMARY_SOURCE_H

#include <stdbool.h>

#include "passes/base/arena.h"

struct hash {
	char hex[33];
};

struct hash hash_bytes(const void *bytes, size_t size);

/* The same with or without a BOM, carriage returns before newlines, or newlines at the end. */
struct hash hash_source(const char *text);

const char *skip_bom(const char *text);

/* A #line directive, and its part from the name on; both with the newline. */
const char *line_directive(struct arena *arena, unsigned line, const char *path);
const char *line_name(struct arena *arena, const char *path);

struct options {
	const char **words; /* those that change the code, each in one word such as -DN=4 */
	const char **folders; /* of -I */
	const char **passed; /* all but those */
	int word_count, folder_count, passed_count;
	const char *unknown; /* the first option that may change the code in an unknown way */
};

/* Adds the options of a string for clBuildProgram. */
void options_parse(struct options *o, const char *text, struct arena *arena);

/* The words as one string that options_parse reads back. */
const char *options_canonical(const struct options *o, struct arena *arena);

/* Likewise those that a driver needs for source without includes. */
const char *options_passed(const struct options *o, struct arena *arena);

/* One word as options_parse reads it back. */
const char *options_quote(const char *word, struct arena *arena);

#endif
