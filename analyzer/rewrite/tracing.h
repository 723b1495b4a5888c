/* The traced variant of a program: trace.cl, and the source with each access passed through it. */
#ifndef ANALYZER_REWRITE_TRACING_H
#define ANALYZER_REWRITE_TRACING_H

#include "analyzer/rewrite/rewriter.h"
#include "passes/base/map.h"

struct function {
	const char *name;
	bool is_kernel;
	const char *obstacle; /* why it cannot be traced */
	bool visited, jumps;
	bool uses_generic, guesses_local, uses_addresses; /* with its callees, once it is visited */
	struct function **callees;
	cJSON *objects; /* a kernel's arguments and local arrays, each as {name: space} */
	int callee_count, object_count, local_count;
};

struct tracing {
	struct rewriter r;
	struct arena *arena;
	struct map functions, locals,
		views; /* by identity; to 1 + an index, to a place in the log */
	struct function **defined, *current;
	int defined_count, most_locals;
	cJSON *sites;
	int site_count;
	int64_t room[SPACE_GENERIC + 1]; /* the largest access */
};

/* traced.c */
struct function *function_of(struct tracing *t, const void *identity);

/* marks.c: the visitor's functions for what is in a body. */
void trace_access(void *tracing, const struct syntax_access *access);
void trace_call(void *tracing, const struct syntax_call *call);
void refuse_tracing(void *tracing, const char *what, const struct syntax_expression *where);

#endif
