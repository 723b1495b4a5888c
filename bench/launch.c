/* What a launch costs the host, with a scalar that changes every time. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/bench.h"
#include "blur.clreach.h"
#include "cases.clreach.h"
#include "gauss.clreach.h"
#include "product.clreach.h"

enum { BATCH = 256, ROUNDS = 41, MAX_VALUES = 5 };

/* The kernel takes its buffers and then its values. Launch i adds i % 200 to one of them. */
static const struct subject {
	const char *name, *kernel;
	const reach_embedded *program;
	int buffers, value_count, changing;
	size_t buffer_size, value_size;
	cl_ulong values[MAX_VALUES];
	reach_range range;
	size_t written; /* of the last buffer, in launch 0 */
	bool runs; /* it is small enough to be enqueued thousands of times */
} subjects[] = {
	{"axpy",
	 "axpy",
	 &embedded_cases,
	 2,
	 1,
	 0,
	 4096,
	 8,
	 {700},
	 {1, {1024}, {64}, {0}},
	 2800,
	 true},
	{"axpy-64GiB",
	 "axpy",
	 &embedded_cases,
	 2,
	 1,
	 0,
	 64ULL << 30,
	 8,
	 {4000000000},
	 {1, {1ULL << 32}, {64}, {0}},
	 16000000000,
	 false},
	{"eliminate",
	 "eliminate",
	 &embedded_gauss,
	 1,
	 2,
	 1,
	 1 << 20,
	 4,
	 {512, 255},
	 {2, {8, 8}, {8, 8}, {500, 500}},
	 256,
	 true},
	{"eliminate-1GiB",
	 "eliminate",
	 &embedded_gauss,
	 1,
	 2,
	 1,
	 1 << 30,
	 4,
	 {16384, 9999},
	 {2, {16384, 16384}, {16, 16}, {0}},
	 163021824,
	 false},
	{"product",
	 "multiply",
	 &embedded_product,
	 3,
	 5,
	 0,
	 1 << 20,
	 4,
	 {3, 7, 9, 16, 512},
	 {2, {16, 16}, {16, 16}, {0}},
	 1024,
	 true},
	{"blur",
	 "box",
	 &embedded_blur,
	 2,
	 2,
	 1,
	 1 << 20,
	 4,
	 {512, 100},
	 {2, {8, 8}, {8, 8}, {0, 96}},
	 256,
	 true},
};

struct rig {
	const struct host *host;
	const struct subject *subject;
	cl_kernel plain;
	reach_launch *launch;
	reach_kernel *managed;
};

static void enqueue(const struct rig *r, cl_uint arg, const cl_ulong *value)
{
	CHECK(clSetKernelArg(r->plain, arg, r->subject->value_size, value));
	host_launch(r->host, r->plain, &r->subject->range);
}

static void evaluate(const struct rig *r, cl_uint arg, const cl_ulong *value)
{
	MUST(reach_launch_set_arg(r->launch, arg, r->subject->value_size, value, &host_error));
	MUST(reach_launch_evaluate(r->launch, &r->subject->range, 0, &host_error));
	for (int i = 0; i < r->subject->buffers; i++) {
		reach_launch_region(r->launch, i, REACH_SET_UPLOAD);
		reach_launch_region(r->launch, i, REACH_SET_WRITE);
	}
}

static void launch_managed(const struct rig *r, cl_uint arg, const cl_ulong *value)
{
	MUST(reach_kernel_set_arg(r->managed, arg, r->subject->value_size, value, &host_error));
	MUST(reach_kernel_launch(r->managed, &r->subject->range, NULL, &host_error));
}

/* Microseconds a launch, until the call returns. */
static double time_batch(const struct rig *r,
			 void (*way)(const struct rig *, cl_uint, const cl_ulong *))
{
	const struct subject *s = r->subject;
	double seconds = -host_seconds();

	for (int i = 0; i < BATCH; i++)
		way(r, s->buffers + s->changing, &(cl_ulong){s->values[s->changing] + i % 200});
	seconds += host_seconds();
	CHECK(clFinish(r->host->queue));
	return 1e6 * seconds / BATCH;
}

static void open_plain(struct rig *r, cl_mem *mems)
{
	const struct subject *s = r->subject;

	r->plain = host_kernel(r->host, s->program->source, "", s->kernel);
	for (int i = 0; i < s->buffers; i++) {
		mems[i] = host_buffer(r->host, s->buffer_size);
		CHECK(clEnqueueFillBuffer(r->host->queue, mems[i], &(float){1}, sizeof(float), 0,
					  s->buffer_size, 0, NULL, NULL));
		CHECK(clSetKernelArg(r->plain, i, sizeof(cl_mem), &mems[i]));
	}
	for (int i = 0; i < s->value_count; i++)
		CHECK(clSetKernelArg(r->plain, s->buffers + i, s->value_size, &s->values[i]));
}

static void close_plain(const struct rig *r, const cl_mem *mems)
{
	for (int i = 0; i < r->subject->buffers; i++)
		clReleaseMemObject(mems[i]);
	clReleaseKernel(r->plain);
}

double enqueue_cost(const struct host *host)
{
	struct rig r = {.host = host, .subject = subjects};
	double times[ROUNDS];
	cl_mem mems[3];

	open_plain(&r, mems);
	for (int round = 0; round < ROUNDS; round++)
		times[round] = time_batch(&r, enqueue);
	close_plain(&r, mems);
	return median(times, ROUNDS);
}

static void run_evaluation(const struct bench *b, const struct subject *s)
{
	struct rig r = {.host = &b->host, .subject = s};
	reach_summary *summary;
	double times[ROUNDS];
	char name[64];

	MUST(reach_summary_parse(s->program->summary, strlen(s->program->summary), &summary,
				 &host_error));
	MUST(reach_launch_create_by_name(summary, s->kernel, &r.launch, &host_error));
	for (int i = 0; i < s->buffers; i++)
		MUST(reach_launch_set_buffer_size(r.launch, i, s->buffer_size, &host_error));
	for (int i = 0; i < s->value_count; i++)
		MUST(reach_launch_set_arg(r.launch, s->buffers + i, s->value_size, &s->values[i],
					  &host_error));
	time_batch(&r, evaluate);
	evaluate(&r, s->buffers + s->changing, &s->values[s->changing]);
	if (reach_region_bytes(reach_launch_region(r.launch, s->buffers - 1,
						   REACH_SET_MUST_WRITE)) != s->written)
		host_fail(s->name, "the region is wrong");
	for (int round = 0; round < ROUNDS; round++)
		times[round] = time_batch(&r, evaluate);
	snprintf(name, sizeof(name), "%s/regions", s->name);
	report(b, name, median(times, ROUNDS), enqueue_cost(&b->host), "us", NULL);
	reach_launch_free(r.launch);
	reach_summary_free(summary);
}

/* Both ways have made the same launches on the same values. */
static void compare(const struct rig *r, cl_mem plain, reach_buffer *managed)
{
	size_t size = r->subject->buffer_size;
	float *expected = host_floats(size / sizeof(float), 0);

	CHECK(clEnqueueReadBuffer(r->host->queue, plain, CL_TRUE, 0, size, expected, 0, NULL,
				  NULL));
	MUST(reach_buffer_acquire(managed, 0, size, REACH_READ, &host_error));
	if (memcmp(expected, reach_buffer_host(managed), size) != 0)
		host_fail(r->subject->name, "the result is wrong");
	reach_buffer_release(managed);
	free(expected);
}

static void run_managed(const struct bench *b, const struct subject *s)
{
	struct rig r = {.host = &b->host, .subject = s};
	reach_buffer *buffers[3] = {NULL};
	double times[2][ROUNDS];
	reach_context *context;
	cl_mem mems[3] = {NULL};
	char name[64];

	open_plain(&r, mems);
	MUST(reach_context_create(b->host.queue, REACH_POISON, &context, &host_error));
	MUST(reach_context_kernel(context, s->program, s->kernel, &r.managed, &host_error));
	for (int i = 0; i < s->buffers; i++) {
		MUST(reach_buffer_create(context, s->buffer_size, &buffers[i], &host_error));
		MUST(reach_buffer_acquire(buffers[i], 0, s->buffer_size, REACH_OVERWRITE,
					  &host_error));
		CHECK(clEnqueueReadBuffer(b->host.queue, mems[i], CL_TRUE, 0, s->buffer_size,
					  reach_buffer_host(buffers[i]), 0, NULL, NULL));
		reach_buffer_release(buffers[i]);
		MUST(reach_kernel_set_buffer(r.managed, i, buffers[i], &host_error));
	}
	for (int i = 0; i < s->value_count; i++)
		MUST(reach_kernel_set_arg(r.managed, s->buffers + i, s->value_size, &s->values[i],
					  &host_error));
	for (int round = 0; round < ROUNDS; round++) {
		times[0][round] = time_batch(&r, enqueue);
		times[1][round] = time_batch(&r, launch_managed);
		if (!round)
			compare(&r, mems[s->buffers - 1], buffers[s->buffers - 1]);
	}
	snprintf(name, sizeof(name), "%s/managed", s->name);
	report(b, name, median(times[1], ROUNDS), median(times[0], ROUNDS), "us", NULL);
	for (int i = 0; i < s->buffers; i++)
		reach_buffer_free(buffers[i]);
	reach_context_free(context);
	close_plain(&r, mems);
}

void bench_launch(const struct bench *b)
{
	const struct subject *end = subjects + sizeof(subjects) / sizeof(*subjects);

	for (const struct subject *s = subjects; s < end; s++)
		run_evaluation(b, s);
	for (const struct subject *s = subjects; s < end; s++)
		if (s->runs)
			run_managed(b, s);
}
