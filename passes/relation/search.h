/* A formula, with the definitions of its variables, as a union of conjuncts. */
#ifndef PASSES_RELATION_SEARCH_H
#define PASSES_RELATION_SEARCH_H

#include "passes/relation/builder.h"

/* The integer points within the ranges at which no row is negative. */
struct conjunct {
	struct conjunct *next;
	const struct doubt *doubt; /* if set, it may hold points at which the formula is false */
	int *vars;
	struct range *ranges;
	poly *rows;
	int var_count, row_count;
};

/* Together they cover the formula. Each has the variables of "also", which may be NULL.
 * If "depths" is not 0, only variables that vary at those depths are given their definitions.
 */
struct conjunct *conjuncts_of(struct builder *b, formula f, poly also, uint32_t depths);

/* True in doubt. */
bool is_satisfiable(struct builder *b, formula f);

/* An interval that holds the variable wherever the formula may be true. */
struct range bounds_where(struct builder *b, formula f, int var);

/* Calls "visit" on the conjuncts in which an access may happen, with its offset there.
 * Those without a doubt are where its bytes are certainly touched.
 */
typedef void access_visitor(struct conjunct *c, poly offset, void *user);
void access_conjuncts(struct builder *b, const struct access *a, access_visitor *visit, void *user);

/* The kinds of all accesses that differ from this one in nothing else, if it is the first of
 * them; else 0.
 */
unsigned access_kinds(struct builder *b, int index);

#endif
