/* The traced variant of a program: trace.cl, and the source with each access passed through it. */
#ifndef ANALYZER_REWRITE_TRACING_H
#define ANALYZER_REWRITE_TRACING_H

#include "analyzer/rewrite/rewriter.h"

struct tracing {
	struct rewriter r; /* first, for the visitor */
	struct arena *arena;
	struct map locals, views; /* by identity; to 1 + an index, to a place in the log */
	int most_locals;
	cJSON *sites;
	int site_count;
	int64_t room[SPACE_GENERIC + 1]; /* the largest access */
};

/* marks.c: the visitor's functions for what is in a body. */
void trace_access(void *tracing, const struct syntax_access *access);
void trace_call(void *tracing, const struct syntax_call *call);

#endif
