/* How the variables of a loop develop. */
#ifndef PASSES_RELATION_INDUCTION_H
#define PASSES_RELATION_INDUCTION_H

#include "passes/relation/builder.h"

enum { MAX_PERIOD = 8 };

struct induction {
	poly step; /* what one iteration adds, modulo the width */
	bool even; /* the same in every iteration */
	bool overflows; /* by arithmetic whose overflow is undefined */

	/* If it is not even; set by classify. */
	enum {
		UNCLASSIFIED,
		DELAYED, /* each iteration sets it anew, from the counter alone */
		STICKY, /* a constant, until some iteration makes it values[0] for good */
		PERIODIC, /* values[counter mod period] */
		IRREGULAR
	} form;
	poly values[MAX_PERIOD];
	int period;
};

/* classify.c */
const struct induction *classify(struct builder *b, struct run *run, int phi);

/* invariant.c: an interval that holds the PHI, read as signed, in every iteration that runs. */
struct range phi_invariant(struct builder *b, struct run *run, int phi);

#endif
