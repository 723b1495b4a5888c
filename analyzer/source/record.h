/* What the preprocessor took from outside the source: headers, and the compiler's macros. */
#ifndef ANALYZER_SOURCE_RECORD_H
#define ANALYZER_SOURCE_RECORD_H

#include <stdio.h>

#include "analyzer/analyzer.h"
#include "analyzer/clang/shim.h"
#include "passes/base/map.h"

enum { MAX_INCLUDE_DEPTH = 256 };

struct record {
	struct program *program;
	struct origin *origin;
	struct arena *arena;
	struct map macros; /* from a hash of the name to 1 + its index */
	FILE *flat;
	char *flat_text;
	size_t flat_size;
	int depth;
	struct open_file {
		const char *text;
		size_t copied;
		int include; /* its index in the origin, or -1 */
		const char *resume; /* the #line that follows it */
	} open[MAX_INCLUDE_DEPTH];
};

void record_start(struct record *r, const char *text);
void record_include(void *record, const struct inclusion *inclusion);
void record_macro(void *record, const char *name, enum macro_use use, const char *value);

/* Sets the program's flat source. */
void record_finish(struct record *r);

/* A #line directive, with its newline. */
const char *line_directive(struct arena *arena, unsigned line, const char *path);

#endif
