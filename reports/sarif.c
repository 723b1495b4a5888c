/* The report of a run as SARIF 2.1.0. */
#include <ctype.h>

#include "reports/json.h"
#include "reports/reports.h"

static cJSON *append(cJSON *list)
{
	cJSON *item = cJSON_CreateObject();

	cJSON_AddItemToArray(list, item);
	return item;
}

static void add_message(cJSON *to, const char *key, const char *message)
{
	cJSON_AddStringToObject(cJSON_AddObjectToObject(to, key), "text", message);
}

static void add_uri(cJSON *to, const char *key, const char *file, struct arena *arena)
{
	char *uri = arena_alloc(arena, 3 * strlen(file) + 1), *at = uri;

	for (const unsigned char *c = (const unsigned char *)file; *c; c++)
		at += sprintf(at, isalnum(*c) || strchr("-._/", *c) ? "%c" : "%%%02X", *c);
	cJSON_AddStringToObject(cJSON_AddObjectToObject(to, key), "uri", uri);
}

static void add_location(cJSON *result, const char *key, const cJSON *place, struct arena *arena)
{
	cJSON *physical = cJSON_AddObjectToObject(append(cJSON_AddArrayToObject(result, key)),
						  "physicalLocation");
	cJSON *lines = number(place, "line") ? cJSON_AddObjectToObject(physical, "region") : NULL;

	add_uri(physical, "artifactLocation", text(place, "file"), arena);
	for (int i = 0; i < 2 && number(place, i ? "column" : "line"); i++)
		cJSON_AddNumberToObject(lines, i ? "startColumn" : "startLine",
					(double)number(place, i ? "column" : "line"));
}

static void add_result(cJSON *results, const cJSON *finding, struct arena *arena)
{
	cJSON *result = append(results);

	cJSON_AddStringToObject(result, "ruleId", text(finding, "kind"));
	cJSON_AddStringToObject(result, "level",
				cJSON_IsTrue(field(finding, "certain")) ? "error" : "warning");
	add_message(result, "message",
		    arena_printf(arena, "%s%s", text(finding, "message"),
				 printed(print_work_item, finding, arena)));
	add_location(result, "locations", finding, arena);
	if (field(finding, "other"))
		add_location(result, "relatedLocations", field(finding, "other"), arena);
}

cJSON *sarif_json(const cJSON *report, struct arena *arena)
{
	static const char *const rules[][2] = {
		{"outside", "An access outside a buffer"},
		{"unwritten", "A read of bytes that nothing has written"},
		{"race", "Two work-groups touch the same bytes, and one writes them"},
		{"access_mode", "A read of a write-only buffer, or a write to a read-only one"},
		{"summary", "A trace contradicts the kernel's summary"}};
	cJSON *log = cJSON_CreateObject(), *run, *driver, *list, *invocation;
	const cJSON *item;

	cJSON_AddStringToObject(log, "version", "2.1.0");
	run = append(cJSON_AddArrayToObject(log, "runs"));
	driver = cJSON_AddObjectToObject(cJSON_AddObjectToObject(run, "tool"), "driver");
	cJSON_AddStringToObject(driver, "name", "clreach");
	cJSON_AddStringToObject(driver, "version", CLREACH_VERSION);
	list = cJSON_AddArrayToObject(driver, "rules");
	for (int i = 0; i < COUNT_OF(rules); i++) {
		cJSON *rule = append(list);

		cJSON_AddStringToObject(rule, "id", rules[i][0]);
		add_message(rule, "shortDescription", rules[i][1]);
	}
	invocation = append(cJSON_AddArrayToObject(run, "invocations"));
	cJSON_AddBoolToObject(invocation, "executionSuccessful", number(report, "processes") > 0);
	add_message(append(cJSON_AddArrayToObject(invocation, "toolExecutionNotifications")),
		    "message", printed(print_coverage, report, arena));
	list = cJSON_AddArrayToObject(run, "artifacts");
	EACH (item, report, "sources") {
		cJSON *artifact = append(list);

		add_uri(artifact, "location", text(item, "name"), arena);
		add_message(artifact, "contents", text(item, "text"));
	}
	list = cJSON_AddArrayToObject(run, "results");
	EACH (item, report, "findings")
		add_result(list, item, arena);
	return log;
}
