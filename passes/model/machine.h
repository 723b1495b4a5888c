/* What the operations of the model compute: integers exactly, reals within an interval. */
#ifndef PASSES_MODEL_MACHINE_H
#define PASSES_MODEL_MACHINE_H

#include "passes/base/wide.h"
#include "passes/model/model.h"

static inline uint64_t bits_truncate(uint64_t bits, int width)
{
	return bits & (~(uint64_t)0 >> (64 - width));
}

static inline wide bits_value(uint64_t bits, int width, bool is_signed)
{
	return is_signed ? (wide)((int64_t)(bits << (64 - width)) >> (64 - width)) : (wide)bits;
}

/* Applies an operation from ADD to ULT to operands of width "from".
 * Returns false if devices need not agree on the result.
 */
bool integer_apply(const struct node *n, int from, uint64_t a, uint64_t b, uint64_t *result);

/* Every result that a conforming device may give. */
struct real {
	long double lo, hi;
	bool maybe_nan;
};

struct real real_any(void);
struct real real_of_bits(uint64_t bits, int width);
struct real real_hull(struct real a, struct real b);

/* STOF and UTOF. */
struct real real_of_integers(const struct node *n, struct range a);

/* The operations from FADD on. */
struct real real_apply(const struct node *n, struct real a, struct real b);

/* The operations from FEQ to FTOU. */
struct range real_to_integers(const struct node *n, struct real a, struct real b);

#endif
