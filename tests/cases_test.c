/* Checks the launches that a file of cases/ describes in its comments:
 *
 *	//> KERNEL OPTION...		as for clreach footprint
 *	//= BUFFER SET [~] BOX...	~ if it is not exact; a box is OFFSET+SIZE[xCOUNT/STRIDE]...
 *	//= BUFFER bounds VERDICT
 *	//= exact			every set is, whatever it holds
 *
 * Without the last, a set that is not listed is empty and exact, and the bounds are "no";
 * must_write defaults to write.
 */
#include <cjson/cJSON.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/testing.h"

#include "passes/base/file.h"
#include "passes/region/box.h"

static const char *path;

/* What follows "//= NAME SET" among the lines after a launch's own; else NULL. */
static const char *expectation(const char *launch, const char *name, const char *set)
{
	char start[256];
	int length = snprintf(start, sizeof(start), "//= %s%s%s", name, *set ? " " : "", set);

	for (const char *line = strchr(launch, '\n') + 1; !strncmp(line += *line == ';', "//=", 3);
	     line = strchr(line, '\n') + 1)
		if (!strncmp(line, start, length) && strchr(" \n", line[length]))
			return line + length + (line[length] == ' ');
	return NULL;
}

static void parse_boxes(const char *text, struct pile *pile)
{
	for (char *at = (char *)text + strspn(text, "~ "); *at && *at != '\n'; at += *at == ' ') {
		struct box box = {.offset = strtoll(at, &at, 10)};

		box.size = strtoll(at + 1, &at, 10);
		for (; *at == 'x'; box.repeats++) {
			box.repeat[box.repeats].count = strtoll(at + 1, &at, 10);
			box.repeat[box.repeats].stride = strtoll(at + 1, &at, 10);
		}
		pile_add_box(pile, &box, NULL);
	}
}

static int64_t number(const cJSON *item)
{
	return (int64_t)cJSON_GetNumberValue(item);
}

static void read_boxes(const cJSON *set, struct pile *pile)
{
	const cJSON *item, *repeat;

	cJSON_ArrayForEach (item, cJSON_GetObjectItem(set, "boxes")) {
		struct box box = {.offset = number(cJSON_GetObjectItem(item, "offset")),
				  .size = number(cJSON_GetObjectItem(item, "size"))};

		cJSON_ArrayForEach (repeat, cJSON_GetObjectItem(item, "repeat"))
			box.repeat[box.repeats++] =
				(struct repeat){number(repeat->child), number(repeat->child->next)};
		pile_add_box(pile, &box, NULL);
	}
}

static bool is_as_expected(const cJSON *set, const char *expected)
{
	region sets[2] = {0}, both = {0};
	struct pile pile = {0};
	bool same;

	parse_boxes(expected, &pile);
	pile_take(&pile, &sets[0], NULL);
	read_boxes(set, &pile);
	pile_take(&pile, &sets[1], NULL);
	region_combine(&both, &sets[0], REGION_UNION, &sets[1], NULL);
	same = region_bytes(&both) == region_bytes(&sets[0]) &&
	       region_bytes(&both) == region_bytes(&sets[1]) &&
	       region_bytes(&both) == number(cJSON_GetObjectItem(set, "bytes")) &&
	       cJSON_IsTrue(cJSON_GetObjectItem(set, "exact")) == (*expected != '~');
	pile_free(&pile);
	region_free(&sets[0]);
	region_free(&sets[1]);
	region_free(&both);
	return same;
}

static void check_buffer(const char *launch, const cJSON *buffer)
{
	static const char *const sets[] = {"read", "write", "must_write"};
	const char *name = cJSON_GetStringValue(cJSON_GetObjectItem(buffer, "name")),
		   *expected = "";
	const char *verdict = cJSON_GetStringValue(cJSON_GetObjectItem(buffer, "out_of_bounds"));
	const char *bounds = expectation(launch, name, "bounds");

	if (strncmp(bounds ? bounds : "no", verdict, strlen(verdict)) != 0)
		fail_with(name, verdict);
	for (int i = 0; i < 3; i++) {
		const cJSON *set = cJSON_GetObjectItem(buffer, sets[i]);
		const char *listed = expectation(launch, name, sets[i]);

		expected = listed ? listed : i == 2 ? expected : "";
		if (expectation(launch, "exact", "")
			    ? !cJSON_IsTrue(cJSON_GetObjectItem(set, "exact"))
			    : !is_as_expected(set, expected))
			fail_with(name, cJSON_PrintUnformatted(buffer));
	}
}

static void check_launch(void **state)
{
	const char *launch = *state;
	const cJSON *buffer;
	char *words, *output;
	cJSON *answer;

	assert_true(asprintf(&words, "--kernel %.*s", (int)strcspn(launch, "\n"), launch) > 0);
	output = run_command("footprint", path, words);
	answer = cJSON_Parse(output);
	assert_true(cJSON_GetArraySize(cJSON_GetObjectItem(answer, "buffers")) > 0);
	for (int local = 0; local < 2; local++)
		cJSON_ArrayForEach (buffer,
				    cJSON_GetObjectItem(answer, local ? "local" : "buffers"))
			check_buffer(launch, buffer);
	cJSON_Delete(answer);
	free(output);
	free(words);
}

int main(int argc, char **argv)
{
	static struct CMUnitTest tests[1024];
	static char *text;
	size_t count = 0;

	path = argv[argc - 1];
	MUST(file_read(path, &text, NULL, &host_error));
	for (char *at = text; (at = strstr(at, "//> ")) && count < 1024; at += 4)
		tests[count++] = (struct CMUnitTest){.name = strndup(at + 4, strcspn(at + 4, " ")),
						     .test_func = check_launch,
						     .initial_state = at + 4};
	return !count || _cmocka_run_group_tests(path, tests, count, NULL, NULL);
}
