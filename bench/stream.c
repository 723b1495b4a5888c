/* From the host's arrays back to them, for launches that touch every byte. */
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/bench.h"
#include "passes/base/wide.h"
#include "stream.clreach.h"

enum { LARGEST = 1 << 30, CHUNK = 16 << 20, MAX_ROUNDS = 301 };
enum { PLAIN, OURS, BY_HAND, OURS_PINNED, WAYS };

static const struct flow {
	const char *name;
	cl_uint dims;
	size_t local[2];
	size_t halo_rows, shrinks; /* the output is smaller by that factor */
	bool updates;
} flows[] = {{"saxpy", 1, {256}, 0, 1, true},
	     {"stencil", 2, {32, 8}, 1, 1, false},
	     {"filter", 2, {16, 16}, 2, 1, false},
	     {"reduction", 1, {256}, 0, 256, false}};

struct rig {
	const struct host *host;
	const struct flow *flow;
	size_t sizes[2];
	cl_int width, height;
	reach_range range;
	cl_command_queue queues[3]; /* up, run, down */
	cl_mem mems[2];
	cl_kernel plain;
	reach_context *context;
	reach_kernel *kernel;
	float *initial;
	char *arrays[WAYS][2];
	reach_buffer *buffers[WAYS][2];
};

static void plain(struct rig *r, int way)
{
	for (int i = 0; i <= r->flow->updates; i++)
		CHECK(clEnqueueWriteBuffer(r->host->queue, r->mems[i], CL_FALSE, 0, r->sizes[i],
					   r->arrays[way][i], 0, NULL, NULL));
	host_launch(r->host, r->plain, &r->range);
	CHECK(clEnqueueReadBuffer(r->host->queue, r->mems[1], CL_TRUE, 0, r->sizes[1],
				  r->arrays[way][1], 0, NULL, NULL));
}

/* Chunks of 16 MiB on three queues, from pinned memory. */
static void by_hand(struct rig *r, int way)
{
	size_t row = r->width * sizeof(float), uploaded = 0;
	cl_uint d = r->flow->dims - 1;

	for (size_t at = 0; at < r->sizes[0]; at += CHUNK) {
		size_t end = MIN(at + CHUNK + r->flow->halo_rows * row, r->sizes[0]);
		size_t unit = d ? row : sizeof(float), shrinks = r->flow->shrinks;
		reach_range part = r->range;
		cl_event up, ran;

		part.offset[d] = at / unit;
		part.global[d] = CHUNK / unit;
		for (int i = r->flow->updates; i >= 0; i--)
			CHECK(clEnqueueWriteBuffer(r->queues[0], r->mems[i], CL_FALSE, uploaded,
						   end - uploaded, r->arrays[way][i] + uploaded, 0,
						   NULL, i ? NULL : &up));
		uploaded = end;
		CHECK(clEnqueueNDRangeKernel(r->queues[1], r->plain, part.dims, part.offset,
					     part.global, part.local, 1, &up, &ran));
		CHECK(clEnqueueReadBuffer(r->queues[2], r->mems[1], CL_FALSE, at / shrinks,
					  CHUNK / shrinks, r->arrays[way][1] + at / shrinks, 1,
					  &ran, NULL));
		for (int i = 0; i < 3; i++)
			CHECK(clFlush(r->queues[i]));
		clReleaseEvent(up);
		clReleaseEvent(ran);
	}
	CHECK(clFinish(r->queues[2]));
}

static void acquire(struct rig *r, int way, int i, reach_mode mode)
{
	MUST(reach_buffer_acquire(r->buffers[way][i], 0, r->sizes[i], mode, &host_error));
	reach_buffer_release(r->buffers[way][i]);
}

/* The host declares its inputs new each time, or nothing would be uploaded. */
static void ours(struct rig *r, int way)
{
	for (int i = 0; i < 2; i++) {
		if (i <= r->flow->updates)
			acquire(r, way, i, REACH_OVERWRITE);
		MUST(reach_kernel_set_buffer(r->kernel, i, r->buffers[way][i], &host_error));
	}
	MUST(reach_kernel_launch(r->kernel, &r->range, &(reach_options){.flags = REACH_TO_HOST},
				 &host_error));
	acquire(r, way, 1, REACH_READ);
}

static void (*const ways[])(struct rig *, int) = {plain, ours, by_hand, ours};

static void set_up(struct rig *r, size_t bytes, int way_count)
{
	size_t count = bytes / sizeof(float);
	const struct flow *f = r->flow;

	r->width = 1 << (64 - __builtin_clzll(count)) / 2;
	r->height = (cl_int)(count / r->width);
	r->range = (reach_range){f->dims,
				 {f->dims > 1 ? (size_t)r->width : count, r->height},
				 {f->local[0], f->local[1]},
				 {0}};
	for (int i = 0; i < 2; i++) {
		const cl_int *side = i ? &r->height : &r->width;

		r->sizes[i] = i ? bytes / f->shrinks : bytes;
		r->mems[i] = host_buffer(r->host, r->sizes[i]);
		CHECK(clSetKernelArg(r->plain, i, sizeof(cl_mem), &r->mems[i]));
		CHECK(clSetKernelArg(r->plain, 2 + i, sizeof(cl_int), side));
		MUST(reach_kernel_set_arg(r->kernel, 2 + i, sizeof(cl_int), side, &host_error));
		for (int way = PLAIN; way <= OURS; way++)
			if (!(r->arrays[way][i] = malloc(r->sizes[i])))
				host_fail("malloc", "out of memory");
		MUST(reach_buffer_wrap(r->context, r->arrays[OURS][i], r->sizes[i], 0,
				       &r->buffers[OURS][i], &host_error));
		if (way_count == WAYS)
			MUST(reach_buffer_create_pinned(r->context, r->sizes[i], 0,
							&r->buffers[OURS_PINNED][i], &host_error));
		r->arrays[BY_HAND][i] = r->arrays[OURS_PINNED][i] =
			reach_buffer_host(r->buffers[OURS_PINNED][i]);
	}
}

static void tear_down(struct rig *r)
{
	for (int i = 0; i < 2; i++) {
		clReleaseMemObject(r->mems[i]);
		for (int way = 0; way < WAYS; way++) {
			reach_buffer_free(r->buffers[way][i]);
			r->buffers[way][i] = NULL;
		}
		free(r->arrays[PLAIN][i]);
		free(r->arrays[OURS][i]);
	}
}

/* Every way starts from the same arrays, and must give what the plain one gave. */
static void check(struct rig *r, int way_count)
{
	for (int way = 0; way < way_count; way++) {
		for (int i = 0; i < 2; i++) {
			if (r->buffers[way][i])
				acquire(r, way, i, REACH_OVERWRITE);
			memcpy(r->arrays[way][i], r->initial + i, r->sizes[i]);
		}
		ways[way](r, way);
		if (memcmp(r->arrays[way][1], r->arrays[PLAIN][1], r->sizes[1]) != 0)
			host_fail(r->flow->name, "the result is wrong");
	}
}

static void run_size(const struct bench *b, struct rig *r, size_t bytes)
{
	int way_count = bytes == LARGEST ? WAYS : OURS + 1;
	int rounds = (int)MIN(MAX((512 << 20) / bytes, 5), MAX_ROUNDS);
	double times[WAYS][MAX_ROUNDS], ms[WAYS];
	char name[64];

	set_up(r, bytes, way_count);
	check(r, way_count);
	for (int round = 0; round < rounds; round++) {
		for (int way = 0; way < way_count; way++) {
			times[way][round] = -host_seconds();
			ways[way](r, way);
			times[way][round] += host_seconds();
		}
	}
	check(r, OURS + 1);
	for (int way = 0; way < way_count; way++)
		ms[way] = 1e3 * median(times[way], rounds);
	for (int way = OURS; way < way_count; way += OURS_PINNED - OURS) {
		cJSON *more = cJSON_CreateObject();

		snprintf(name, sizeof(name), "%s/%zu%s/%s", r->flow->name,
			 bytes >> (bytes >> 20 ? 20 : 10), bytes >> 20 ? "MiB" : "KiB",
			 way == OURS ? "malloc" : "pinned");
		if (way_count == WAYS)
			cJSON_AddNumberToObject(more, "time_over_hand", ms[way] / ms[BY_HAND]);
		else
			cJSON_AddNumberToObject(more, "more_us", 1e3 * (ms[way] - ms[PLAIN]));
		report(b, name, ms[way], ms[PLAIN], "ms", more);
	}
	tear_down(r);
}

void bench_stream(const struct bench *b)
{
	static const size_t sizes[] = {LARGEST, 64 << 20,  16 << 20, 4 << 20,
				       1 << 20, 256 << 10, 32 << 10, 4 << 10};
	struct rig r = {.host = &b->host, .initial = host_floats(LARGEST / sizeof(float) + 1, 1)};

	MUST(reach_context_create(b->host.queue, 0, &r.context, &host_error));
	for (int i = 0; i < 3; i++)
		r.queues[i] = clCreateCommandQueue(b->host.context, b->host.device, 0, NULL);
	for (r.flow = flows; r.flow < flows + sizeof(flows) / sizeof(*flows); r.flow++) {
		if (!is_wanted(b, r.flow->name))
			continue;
		r.plain = host_kernel(&b->host, embedded_stream.source, "", r.flow->name);
		MUST(reach_context_kernel(r.context, &embedded_stream, r.flow->name, &r.kernel,
					  &host_error));
		for (size_t i = 0; i < sizeof(sizes) / sizeof(*sizes); i++)
			run_size(b, &r, sizes[i]);
		clReleaseKernel(r.plain);
	}
	for (int i = 0; i < 3; i++)
		clReleaseCommandQueue(r.queues[i]);
	reach_context_free(r.context);
	free(r.initial);
}
