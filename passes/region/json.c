#include "passes/region/json.h"

#include <inttypes.h>
#include <stdio.h>

#include "passes/region/box.h"

cJSON *integer_json(int64_t value)
{
	char text[24];

	snprintf(text, sizeof(text), "%" PRId64, value);
	return cJSON_CreateRaw(text);
}

cJSON *integers_json(const int64_t *values, int count)
{
	cJSON *list = cJSON_CreateArray();

	for (int i = 0; i < count; i++)
		cJSON_AddItemToArray(list, integer_json(values[i]));
	return list;
}

static bool add_box(const struct box *box, void *list)
{
	cJSON *item = cJSON_CreateObject(), *repeat;

	cJSON_AddItemToObjectCS(item, "offset", integer_json(box->offset));
	cJSON_AddItemToObjectCS(item, "size", integer_json(box->size));
	repeat = cJSON_AddArrayToObject(item, "repeat");
	for (int i = 0; i < box->repeats; i++)
		cJSON_AddItemToArray(
			repeat,
			integers_json((int64_t[]){box->repeat[i].count, box->repeat[i].stride}, 2));
	return cJSON_AddItemToArray(list, item);
}

cJSON *add_region(cJSON *set, const region *r)
{
	cJSON_AddItemToObject(set, "bytes", integer_json(region_bytes(r)));
	region_each_box(r, BOX_MAX_REPEATS, add_box, cJSON_AddArrayToObject(set, "boxes"));
	return set;
}
