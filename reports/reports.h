/* What the command shows to people and tools. It ends the program if cJSON runs out of memory. */
#ifndef REPORTS_REPORTS_H
#define REPORTS_REPORTS_H

#include <stdio.h>

#include "passes/plan/launch.h"
#include "passes/summary/summary.h"

/* footprint.c: the footprints of a launch that has been evaluated. */
cJSON *footprint_json(struct launch *l);

/* text.c: tables of what the JSON documents hold. */
void print_summary(FILE *out, const cJSON *summary);
void print_footprint(FILE *out, const cJSON *footprint);

/* An error for each access that widens a buffer's footprint. Returns their number. */
int print_widenings(FILE *out, const cJSON *summary, const char *const *paths, int path_count);

/* embed.c: a program as C, for reach_context_kernel. */
struct embedding {
	const char *name; /* an identifier */
	const char *source, *options, *json;
	const struct summary *summary;
};

void print_embedded_source(FILE *out, const struct embedding *e);
void print_embedded_header(FILE *out, const struct embedding *e);

#endif
