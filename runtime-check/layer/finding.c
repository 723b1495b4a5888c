#include "runtime-check/layer/finding.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "passes/region/json.h"

static uint32_t *reported(const struct attempt *a, const struct finding *f)
{
	return &a->subject->reported[f->arg < 0 ? a->subject->arg_count : (cl_uint)f->arg];
}

/* A certain finding stands for the possible one too. */
static uint32_t bits_of(const struct finding *f)
{
	return (f->certain ? 3U : 1U) << (4 * f->check + 2 * f->kind);
}

bool is_new(const struct attempt *a, const struct finding *f)
{
	return ~*reported(a, f) & bits_of(f);
}

struct finding about(const struct attempt *a, enum check check, int object, int kind, bool certain)
{
	const struct object *o = &a->subject->model->objects[object];

	return (struct finding){check, o->arg, kind, certain, o->name, NULL, NULL};
}

void add_place(cJSON *to, const struct attempt *a, const struct access *access,
	       const uint64_t *item)
{
	bool is_own = !access || !strcmp(access->file, SOURCE_NAME);

	cJSON_AddStringToObject(to, "file", is_own ? a->subject->part->name : access->file);
	cJSON_AddNumberToObject(to, "line", access ? access->line : 0);
	cJSON_AddNumberToObject(to, "column", access ? access->column : 0);
	if (item)
		cJSON_AddItemToObject(to, "work_item",
				      integers_json((const int64_t *)item, (int)a->range.dims));
}

cJSON *describe(struct attempt *a, const struct finding *f, const char *format, ...)
{
	static const char *const names[] = {"outside", "access_mode", "unwritten", "race",
					    "summary"};
	cJSON *entry = journal_entry("finding", a->subject->key);
	const char *index = f->access ? f->access->index_text : NULL;
	char message[3000] = "";
	va_list args;
	int length =
		f->check == CHECK_SUMMARY
			? 0
			: snprintf(message, 800, "'%.200s' %s %.200s%s%.300s%s", a->subject->name,
				   f->certain ? kind_verbs[f->kind]
				   : f->kind  ? "may write"
					      : "may read",
				   f->name, index ? "[" : "", index ? index : "", index ? "]" : "");

	va_start(args, format);
	vsnprintf(message + length, sizeof(message) - length, format, args);
	va_end(args);
	cJSON_AddStringToObject(entry, "kind", names[f->check]);
	cJSON_AddBoolToObject(entry, "certain", f->certain);
	cJSON_AddStringToObject(entry, "kernel", a->subject->name);
	cJSON_AddStringToObject(entry, "argument", f->name);
	cJSON_AddStringToObject(entry, "access", kind_names[1 + f->kind]);
	cJSON_AddStringToObject(entry, "message", message);
	add_place(entry, a, f->access, f->item);
	*reported(a, f) |= bits_of(f);
	a->findings++;
	return entry;
}
