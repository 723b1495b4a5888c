/* Regions and large integers in JSON. */
#ifndef PASSES_REGION_JSON_H
#define PASSES_REGION_JSON_H

#include <cjson/cJSON.h>

#include "passes/region/region.h"

/* Kept as text: a double would round the larger ones. */
cJSON *integer_json(int64_t value);
cJSON *integers_json(const int64_t *values, int count);

/* Adds "bytes" and "boxes" to "set", and returns it. */
cJSON *add_region(cJSON *set, const region *r);

#endif
