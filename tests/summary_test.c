/* Stored summaries: released ones open, and damaged ones give an error, never a crash. */
#include <isl/map.h>
#include <isl/set.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/testing.h"

#include "passes/base/file.h"
#include "passes/summary/summary.h"

enum { MUTATIONS = 2500 };

static char *stored(size_t *size)
{
	char *text;

	assert_ok(file_read(TESTS "/summaries/version-1.json", &text, size, &host_error));
	return text;
}

/* Returns the bytes that kernel "rows" writes, or 0. */
static size_t launch_rows(reach_summary *summary)
{
	size_t bytes = 0;
	reach_launch *launch;

	if (reach_launch_create_by_name(summary, "rows", &launch, NULL))
		return 0;
	reach_launch_set_buffer_size(launch, 0, 4096, NULL);
	reach_launch_set_buffer_size(launch, 1, 4096, NULL);
	reach_launch_set_arg(launch, 2, sizeof(float), &(float){2.5F}, NULL);
	for (int n = 8; n <= 10; n++) {
		reach_launch_set_arg(launch, 3, sizeof(int), &n, NULL);
		if (!reach_launch_evaluate(launch, &(reach_range){1, {8}, {4}, {0}}, 0,
					   &host_error))
			bytes = reach_region_bytes(
				reach_launch_region(launch, 1, REACH_SET_MUST_WRITE));
	}
	reach_launch_free(launch);
	return bytes;
}

/* Each of 8 work-items writes 1, 2, 4 and 8 of its row, and element 25. */
static void version_1_opens(void **state)
{
	char *fresh = run_command("analyze", TESTS "/summaries/rows.cl", "");
	reach_summary *summary;

	(void)state;
	assert_ok(reach_summary_load(TESTS "/summaries/version-1.json", &summary, &host_error));
	assert_int_equal(launch_rows(summary), sizeof(int) * 8 * 5);
	reach_summary_free(summary);
	assert_ok(reach_summary_parse(fresh, strlen(fresh), &summary, &host_error));
	assert_int_equal(launch_rows(summary), sizeof(int) * 8 * 5);
	reach_summary_free(summary);
	free(fresh);
}

static void truncated_and_corrupt_are_refused(void **state)
{
	reach_summary *summary;
	size_t size;
	char *text = stored(&size);

	(void)state;
	cJSON_Minify(text);
	size = strlen(text);
	random_seed(1);
	for (size_t at = 0; at < size; at += 1 + random_below(4)) {
		char held = text[at];

		assert_int_equal(reach_summary_parse(text, at, &summary, NULL),
				 REACH_ERROR_SUMMARY);
		assert_null(summary);
		text[at] = (char)(held == '7' ? '8' : '7');
		assert_int_equal(reach_summary_parse(text, size, &summary, NULL),
				 REACH_ERROR_SUMMARY);
		text[at] = held;
	}
	free(text);
}

static void newer_version_is_named(void **state)
{
	static const char newer[] = "{\"format\": \"clreach-summary\", \"version\": 2}";
	reach_summary *summary;

	(void)state;
	assert_refused(reach_summary_parse(newer, sizeof(newer), &summary, &host_error),
		       REACH_ERROR_SUMMARY, "version 2");
	assert_refused(reach_summary_parse("[]", 2, &summary, &host_error), REACH_ERROR_SUMMARY,
		       "not a clreach");
	assert_refused(reach_summary_load("/no/such.json", &summary, &host_error), REACH_ERROR_FILE,
		       "such.json");
}

static int list_items(cJSON *item, cJSON **items, int count)
{
	for (; item; item = item->next) {
		items[count++] = item;
		count = list_items(item->child, items, count);
	}
	return count;
}

/* Changes the operation, or one of the numbers. */
static void mutate_node(cJSON *item)
{
	char text[160], *space = strchr(item->valuestring, ' ');

	if (!random_below(4)) {
		snprintf(text, sizeof(text), "%s%s", op_info[random_below(OP_COUNT)].spelling,
			 space);
	} else {
		for (unsigned skip = random_below(8); skip && strchr(space + 1, ' '); skip--)
			space = strchr(space + 1, ' ');
		snprintf(text, sizeof(text), "%.*s %d%s", (int)(space - item->valuestring),
			 item->valuestring, (int)random_below(random_below(2) ? 4 : 70) - 1,
			 space + 1 + strcspn(space + 1, " "));
	}
	cJSON_SetValuestring(item, text);
}

static void mutate(cJSON *document)
{
	static const double numbers[] = {-1, 0, 1, 2, 3, 17, 0.5, 2147483647, -2147483648.0, 1e30};
	static cJSON *items[4096];
	cJSON *item =
		items[random_below(list_items(cJSON_GetObjectItem(document, "source"), items, 0))];

	if (cJSON_IsNumber(item))
		cJSON_SetNumberValue(item, numbers[random_below(COUNT_OF(numbers))]);
	else if (cJSON_IsString(item) && !item->string && strchr(item->valuestring, ' '))
		mutate_node(item);
	else if (cJSON_IsString(item))
		cJSON_SetValuestring(item, random_below(2) ? "" : "local");
	else if (item->child)
		cJSON_DeleteItemFromArray(item, (int)random_below(cJSON_GetArraySize(item)));
}

/* With the checksum made right again, so that the reader's own checks and the passes are reached.
 */
static void edited_never_crash(void **state)
{
	char *text = stored(NULL);
	int accepted = 0;

	(void)state;
	for (unsigned seed = 0; seed < MUTATIONS; seed++) {
		cJSON *document = cJSON_Parse(text);
		reach_summary *summary;
		reach_status status;
		char *edited;

		random_seed(seed);
		cJSON_DeleteItemFromObject(document, "checksum");
		for (unsigned edits = 1 + random_below(3); edits; edits--)
			mutate(document);
		cJSON_AddStringToObject(document, "checksum", summary_checksum(document).hex);
		edited = cJSON_PrintUnformatted(document);
		status = reach_summary_parse(edited, strlen(edited), &summary, NULL);
		assert_true(status == REACH_OK || status == REACH_ERROR_SUMMARY);
		if (!status)
			assert_true(launch_rows(summary) <= 4096);
		accepted += !status;
		reach_summary_free(summary);
		cJSON_Delete(document);
		free(edited);
	}
	assert_in_range(accepted, MUTATIONS / 20, MUTATIONS - MUTATIONS / 20);
	free(text);
}

/* The relations of a buffer's reads, which all have these strides, mean what is expected. */
static void assert_reads(const char *body, const char *strides, const char *expected)
{
	char source[512], *json, *printed;
	isl_ctx *ctx = isl_ctx_alloc();
	isl_map *wanted = isl_map_read_from_str(ctx, expected),
		*found = isl_map_empty(isl_map_get_space(wanted));
	const cJSON *item;
	cJSON *summary;

	snprintf(source, sizeof(source),
		 "kernel void k(global int *p, global int *q, int n) { int x = get_global_id(0), y "
		 "= get_global_id(1); %s }",
		 body);
	write_text("relations.cl", source);
	summary = cJSON_Parse(json = run_command("analyze", "relations.cl", ""));
	item = cJSON_GetObjectItem(cJSON_GetObjectItem(summary, "kernels")->child, "buffers")
		       ->child;
	for (item = cJSON_GetObjectItem(cJSON_GetObjectItem(item, "read"), "relations")->child;
	     item; item = item->next) {
		assert_string_equal(
			printed = cJSON_PrintUnformatted(cJSON_GetObjectItem(item, "strides")),
			strides);
		assert_true(cJSON_IsTrue(cJSON_GetObjectItem(item, "exact")));
		found = isl_map_union(
			found, isl_map_read_from_str(
				       ctx, cJSON_GetObjectItem(item, "relation")->valuestring));
		free(printed);
	}
	found = isl_map_intersect_domain(
		found, isl_set_read_from_str(ctx, "{ [x, y] : x >= 0 and y >= 0 }"));
	assert_int_equal(isl_map_is_equal(found, wanted), isl_bool_true);
	isl_map_free(found);
	isl_map_free(wanted);
	isl_ctx_free(ctx);
	cJSON_Delete(summary);
	free(json);
}

static void relations_say_what_the_source_does(void **state)
{
	(void)state;
	assert_reads("for (int j = 0; j < x; j++) q[y] += p[y * n + j];", "[\"4 * n\",\"4\"]",
		     "[n] -> { [x, y] -> [y, j] : 0 <= j < x and y >= 0 }");
	assert_reads("for (int d = -1; d <= 1; d++) for (int e = -1; e <= 1; e++) q[0] += "
		     "p[max(min(y + d, n), 0) * n + max(min(x + e, n), 0)];",
		     "[\"4 * n\",\"4\"]",
		     "[n] -> { [x, y] -> [i, j] : x >= 0 and y >= 0 and exists (d, e : -1 <= d, e "
		     "<= 1 and i = max(min(y + d, n), 0) and j = max(min(x + e, n), 0)) }");
}

int main(void)
{
	const struct CMUnitTest tests[] = {cmocka_unit_test(version_1_opens),
					   cmocka_unit_test(relations_say_what_the_source_does),
					   cmocka_unit_test(truncated_and_corrupt_are_refused),
					   cmocka_unit_test(newer_version_is_named),
					   cmocka_unit_test(edited_never_crash)};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
