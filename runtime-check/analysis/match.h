/* Whether a summary describes a program, as far as that can be told without a device. */
#ifndef RUNTIME_CHECK_ANALYSIS_MATCH_H
#define RUNTIME_CHECK_ANALYSIS_MATCH_H

#include "passes/summary/summary.h"

/* What differs, or NULL. Reads the headers. */
const char *origin_mismatch(const struct origin *origin, const char *source,
			    const struct options *options, struct arena *arena);

#endif
