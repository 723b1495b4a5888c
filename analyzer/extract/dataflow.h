#ifndef ANALYZER_EXTRACT_DATAFLOW_H
#define ANALYZER_EXTRACT_DATAFLOW_H

#include "analyzer/graph/graph.h"
#include "passes/relation/builder.h"

/* A private array, from one declaration of it to the next. */
struct lifetime {
	int64_t size;
	int depth; /* it outlasts no iteration of the loops of a lower depth */
	const struct access **stores; /* of defined values */
	int store_count;
};

/* False in doubt. The builder is of the graph's model, for no launch, and keeps loops rolled. */
bool is_stored_before(struct graph *g, struct builder *b, const struct access *load,
		      const struct lifetime *life);

#endif
