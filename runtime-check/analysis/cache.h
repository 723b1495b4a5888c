/* What is worth remembering between runs, on disk and private to the user. An entry may be absent,
 * or damaged, at any time.
 */
#ifndef RUNTIME_CHECK_ANALYSIS_CACHE_H
#define RUNTIME_CHECK_ANALYSIS_CACHE_H

#include "passes/summary/summary.h"

/* NULL if there is none. The caller frees it. */
char *cache_load(struct hash key);
cJSON *cache_load_json(struct hash key);

void cache_store(struct hash key, const char *text);

/* Takes "json". */
void cache_store_json(struct hash key, cJSON *json);

#endif
