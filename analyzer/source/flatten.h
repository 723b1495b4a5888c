/* A program as one text that needs no headers, on any device.
 *
 * The preprocessor names each header that it enters or skips. The others stand in branches that
 * only another compiler takes, and are looked up here.
 */
#ifndef ANALYZER_SOURCE_FLATTEN_H
#define ANALYZER_SOURCE_FLATTEN_H

#include <stdio.h>

#include "analyzer/analyzer.h"
#include "analyzer/clang/shim.h"
#include "passes/base/map.h"

struct flattener {
	struct program *program;
	struct arena *arena;
	FILE *out;
	char *text;
	size_t size;
	struct open_file *file; /* the innermost */
	int depth, level; /* of includes; of conditionals other than include guards */
	struct map headers; /* by their inodes */
	struct map macros; /* by a hash of the name: what any branch so far does to each */
	struct header *present; /* those that have certainly been included, the latest first */
};

void flatten_start(struct flattener *f, const char *text);
void flatten_include(struct flattener *f, const struct inclusion *in);

/* Sets the program's flat source and its headers. */
void flatten_finish(struct flattener *f);

#endif
