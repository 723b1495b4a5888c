/* The cost of evaluating other programs' launches. docs/performance.md has the list's format.
 *
 * The first launch of each kernel is timed, and then each of its int arguments changing by turns.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "bench/bench.h"
#include "passes/base/file.h"
#include "passes/base/wide.h"

enum { MAX_SAMPLES = 1 << 16, REPEATS = 128, MAX_VALUE = 4096 };

struct samples {
	double values[MAX_SAMPLES];
	int count;
};

static void add(struct samples *s, double microseconds)
{
	if (s->count < MAX_SAMPLES)
		s->values[s->count++] = microseconds;
}

static const char *text(const cJSON *object, const char *key)
{
	const char *value = cJSON_GetStringValue(cJSON_GetObjectItem(object, key));

	return value ? value : "";
}

static size_t number(const cJSON *item)
{
	return cJSON_IsNumber(item) ? (size_t)item->valuedouble : 0;
}

static size_t value_of(const cJSON *arg, unsigned char bytes[MAX_VALUE])
{
	const char *hex = text(arg, "hex");
	size_t size = MIN(strlen(hex) / 2, MAX_VALUE);

	for (size_t i = 0; i < size; i++)
		bytes[i] =
			(unsigned char)strtoul((char[]){hex[2 * i], hex[2 * i + 1], 0}, NULL, 16);
	return size;
}

/* The buffers are made larger, so that a changed argument stays within them. */
static reach_launch *bind(reach_summary *summary, const cJSON *record)
{
	unsigned char bytes[MAX_VALUE];
	reach_launch *launch;
	const cJSON *arg;
	cl_uint index = 0;

	MUST(reach_launch_create_by_name(summary, text(record, "kernel"), &launch, &host_error));
	cJSON_ArrayForEach (arg, cJSON_GetObjectItem(record, "args")) {
		size_t size = number(cJSON_GetObjectItem(arg, "size"));

		if (!strcmp(text(arg, "kind"), "buffer"))
			MUST(reach_launch_set_buffer_size(launch, index++,
							  size ? 2 * size + 4096 : 0, &host_error));
		else
			MUST(reach_launch_set_arg(launch, index++,
						  size ? size : value_of(arg, bytes),
						  size ? NULL : bytes, &host_error));
	}
	return launch;
}

/* Microseconds a launch; negative if one is refused. */
static double time_changes(reach_launch *launch, const reach_range *range, cl_uint index,
			   unsigned first)
{
	double seconds = -host_seconds();

	for (unsigned i = 0; i < REPEATS; i++)
		if (reach_launch_set_arg(launch, index, sizeof(int), &(unsigned){first + i % 8},
					 NULL) ||
		    reach_launch_evaluate(launch, range, 0, NULL))
			return -1;
	return 1e6 * (seconds + host_seconds()) / REPEATS;
}

static void time_record(const cJSON *record, reach_summary *summary, struct samples *first,
			struct samples *later)
{
	reach_range range = {.dims = cJSON_GetArraySize(cJSON_GetObjectItem(record, "global"))};
	const cJSON *args = cJSON_GetObjectItem(record, "args");
	unsigned char bytes[MAX_VALUE];

	for (int d = 0; d < 3; d++) {
		range.global[d] =
			number(cJSON_GetArrayItem(cJSON_GetObjectItem(record, "global"), d));
		range.local[d] =
			number(cJSON_GetArrayItem(cJSON_GetObjectItem(record, "local"), d));
		range.offset[d] =
			number(cJSON_GetArrayItem(cJSON_GetObjectItem(record, "offset"), d));
	}
	for (int i = -1; i < cJSON_GetArraySize(args); i++) {
		reach_launch *launch;
		unsigned value;
		double seconds;

		if (i >= 0 && (!strstr(text(cJSON_GetArrayItem(args, i), "type"), "int") ||
			       value_of(cJSON_GetArrayItem(args, i), bytes) != sizeof(int)))
			continue;
		launch = bind(summary, record);
		seconds = -host_seconds();
		MUST(reach_launch_evaluate(launch, &range, REACH_ALLOW_OUTSIDE_READS, &host_error));
		seconds += host_seconds();
		if (i < 0)
			add(first, 1e6 * seconds);
		else if (time_changes(launch, &range, i,
				      *(unsigned *)memcpy(&value, bytes, sizeof(value))) >= 0)
			add(later, time_changes(launch, &range, i, value));
		reach_launch_free(launch);
	}
}

static void read_list(const char *path, cJSON *seen, struct samples *first, struct samples *later)
{
	char stored[] = P_tmpdir "/clreach-bench-XXXXXX", source[4096], *list, *rest;
	int fd = mkstemp(stored);

	MUST(file_read(path, &list, NULL, &host_error));
	for (char *line = strtok_r(list, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
		cJSON *record = cJSON_Parse(line);
		reach_summary *summary;

		if (!cJSON_HasObjectItem(seen, text(record, "kernel")) &&
		    !number(cJSON_GetObjectItem(record, "errors"))) {
			cJSON_AddTrueToObject(seen, text(record, "kernel"));
			snprintf(source, sizeof(source), "%.*s%s", path_folder_length(path), path,
				 text(record, "source"));
			if (time_program((const char *[]){COMMAND, "analyze", source, "--options",
							  text(record, "options"), "-o", stored,
							  NULL}) < 0)
				host_fail(source, "the analysis fails");
			MUST(reach_summary_load(stored, &summary, &host_error));
			time_record(record, summary, first, later);
			reach_summary_free(summary);
		}
		cJSON_Delete(record);
	}
	free(list);
	close(fd);
	unlink(stored);
}

static void report_samples(const struct bench *b, const char *name, struct samples *s,
			   double baseline)
{
	double middle = median(s->values, s->count);
	cJSON *more = cJSON_CreateObject();

	cJSON_AddNumberToObject(more, "samples", s->count);
	cJSON_AddNumberToObject(more, "percentile_75", s->values[s->count * 3 / 4]);
	cJSON_AddNumberToObject(more, "percentile_90", s->values[s->count * 9 / 10]);
	cJSON_AddNumberToObject(more, "most", s->values[s->count - 1]);
	report(b, name, middle, baseline, "us", more);
}

void bench_recorded(const struct bench *b)
{
	static struct samples first, later;
	double baseline = enqueue_cost(&b->host);
	cJSON *seen = cJSON_CreateObject();

	for (int i = 0; i < b->file_count; i++)
		read_list(b->files[i], seen, &first, &later);
	cJSON_Delete(seen);
	if (!later.count)
		host_fail("recorded", "the files list no launch with an int argument");
	report_samples(b, "first launch", &first, baseline);
	report_samples(b, "later launches", &later, baseline);
}
