/* Conjuncts in isl's notation, as relations
 *
 *	[parameters] -> { [ids of a work-item] -> [subscripts] }
 *
 * The work-item touches the bytes sum(stride_k * subscript_k) + [0, size).
 */
#ifndef PASSES_SUMMARY_NOTATION_H
#define PASSES_SUMMARY_NOTATION_H

#include <cjson/cJSON.h>

#include "passes/relation/search.h"

struct notation {
	struct builder *b;
	cJSON *parameters; /* what each made-up name stands for */
	struct map names;
};

/* A union of conjuncts with the same strides. */
struct relation {
	const char **disjuncts;
	int *params;
	int disjunct_count, param_count;
};

/* Each with a comma after it. */
const char *strides_text(struct notation *r, poly offset, int64_t size);
void relation_add(struct notation *r, struct relation *relation, const struct conjunct *c,
		  poly offset, int64_t size);
const char *relation_text(struct notation *r, const struct relation *relation);

#endif
