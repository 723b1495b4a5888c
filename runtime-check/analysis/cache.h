/* Summaries on disk, in a folder that only the user can enter.
 *
 * Files are replaced in one step and carry a checksum, so processes share the folder without
 * locks. A cache that cannot be used is one that is always empty.
 */
#ifndef RUNTIME_CHECK_ANALYSIS_CACHE_H
#define RUNTIME_CHECK_ANALYSIS_CACHE_H

#include "passes/summary/summary.h"

/* Returns false on a miss. */
bool cache_load(struct hash key, struct summary *out);

/* Then removes the least recently used entries that are over the limit. */
void cache_store(struct hash key, const char *summary);

#endif
