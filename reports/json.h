/* Reading the documents that reports are made from. What is absent reads as empty. */
#ifndef REPORTS_JSON_H
#define REPORTS_JSON_H

#include <cjson/cJSON.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define EACH(item, object, key) cJSON_ArrayForEach (item, field(object, key))

static inline cJSON *field(const cJSON *object, const char *key)
{
	return cJSON_GetObjectItemCaseSensitive(object, key);
}

static inline const char *text(const cJSON *object, const char *key)
{
	const cJSON *item = field(object, key);

	return item && item->valuestring ? item->valuestring : "";
}

static inline bool has_text(const cJSON *object, const char *key, const char *value)
{
	return !strcmp(text(object, key), value);
}

/* Also of one that is kept as text. */
static inline long integer(const cJSON *item)
{
	return !item		   ? 0
	       : item->valuestring ? strtol(item->valuestring, NULL, 10)
				   : (long)item->valuedouble;
}

static inline long number(const cJSON *object, const char *key)
{
	return integer(field(object, key));
}

#endif
