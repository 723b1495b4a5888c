/* From the host's arrays back to them, for a launch that touches a few percent. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/bench.h"
#include "cases.clreach.h"

enum { ELEMENTS = 1 << 26, ROUNDS = 15, WHOLE_ROUNDS = 3 };
#define BYTES (ELEMENTS * sizeof(float))

static const struct block {
	const char *name;
	cl_uint row, plane;
	reach_range range;
} blocks[] = {
	{"rows", 8192, ELEMENTS, {3, {8192, 400, 1}, {0}, {0, 3000, 0}}},
	{"rectangle", 8192, ELEMENTS, {3, {1536, 1200, 1}, {0}, {2001, 3000, 0}}},
	{"column", 8192, ELEMENTS, {3, {96, 8192, 1}, {0}, {5000, 0, 0}}},
	{"face-x", 512, 512 * 512, {3, {8, 512, 256}, {0}, {504, 0, 0}}},
	{"face-y", 512, 512 * 512, {3, {512, 8, 256}, {0}, {0, 504, 0}}},
	{"brick", 512, 512 * 512, {3, {160, 160, 100}, {0}, {30, 200, 77}}},
};

struct rig {
	const struct host *host;
	const struct block *block;
	float *in, *out;
	cl_mem mems[2];
	cl_kernel kernel;
	reach_launch *launch;
	reach_context *context;
	reach_buffer *buffers[2];
};

static void whole(struct rig *r)
{
	CHECK(clEnqueueWriteBuffer(r->host->queue, r->mems[0], CL_FALSE, 0, BYTES, r->in, 0, NULL,
				   NULL));
	host_launch(r->host, r->kernel, &r->block->range);
	CHECK(clEnqueueReadBuffer(r->host->queue, r->mems[1], CL_TRUE, 0, BYTES, r->out, 0, NULL,
				  NULL));
}

static void by_hand(struct rig *r)
{
	const reach_range *range = &r->block->range;
	size_t origin[3] = {range->offset[0] * sizeof(float), range->offset[1], range->offset[2]};
	size_t extent[3] = {range->global[0] * sizeof(float), range->global[1], range->global[2]};
	size_t row = r->block->row * sizeof(float), plane = r->block->plane * sizeof(float);

	CHECK(clEnqueueWriteBufferRect(r->host->queue, r->mems[0], CL_FALSE, origin, origin, extent,
				       row, plane, row, plane, r->in, 0, NULL, NULL));
	host_launch(r->host, r->kernel, range);
	CHECK(clEnqueueReadBufferRect(r->host->queue, r->mems[1], CL_TRUE, origin, origin, extent,
				      row, plane, row, plane, r->out, 0, NULL, NULL));
}

static void by_regions(struct rig *r)
{
	MUST(reach_launch_evaluate(r->launch, &r->block->range, 0, &host_error));
	for (int i = 0; i < 2; i++)
		MUST(reach_enqueue_upload(r->host->queue, r->mems[i], i ? r->out : r->in,
					  reach_launch_region(r->launch, i, REACH_SET_UPLOAD), NULL,
					  &host_error));
	host_launch(r->host, r->kernel, &r->block->range);
	MUST(reach_enqueue_download(r->host->queue, r->mems[1], r->out,
				    reach_launch_region(r->launch, 1, REACH_SET_WRITE),
				    &(reach_options){.flags = REACH_BLOCKING}, &host_error));
}

/* The host declares its input new each time, or nothing would be uploaded. */
static void managed(struct rig *r)
{
	MUST(reach_buffer_acquire(r->buffers[0], 0, BYTES, REACH_OVERWRITE, &host_error));
	reach_buffer_release(r->buffers[0]);
	MUST(cases_scale(r->context, &r->block->range, r->buffers[0], r->buffers[1], r->block->row,
			 r->block->plane, NULL, &host_error));
	MUST(reach_buffer_acquire(r->buffers[1], 0, BYTES, REACH_READ, &host_error));
	reach_buffer_release(r->buffers[1]);
}

static void check(struct rig *r, void (*way)(struct rig *))
{
	const reach_range *range = &r->block->range;

	memset(r->out, 0, BYTES);
	for (int i = 0; i < 2; i++)
		CHECK(clEnqueueFillBuffer(r->host->queue, r->mems[i], way == whole ? "" : "\xa5", 1,
					  0, BYTES, 0, NULL, NULL));
	way(r);
	for (size_t at = 0; at < ELEMENTS; at++) {
		bool inside =
			(at & (r->block->row - 1)) - range->offset[0] < range->global[0] &&
			(cl_uint)(at & (r->block->plane - 1)) / r->block->row - range->offset[1] <
				range->global[1] &&
			(cl_uint)at / r->block->plane - range->offset[2] < range->global[2];

		if (r->out[at] != (inside ? 2 * r->in[at] + 1 : 0))
			host_fail(r->block->name, "the result is wrong");
	}
}

static double moved(const struct rig *r)
{
	return (double)(reach_context_count(r->context, REACH_UPLOADED_BYTES) +
			reach_context_count(r->context, REACH_DOWNLOADED_BYTES));
}

static void run_block(const struct bench *b, struct rig *r)
{
	static void (*const ways[])(struct rig *) = {whole, by_hand, by_regions, managed};
	const size_t *global = r->block->range.global;
	double times[4][ROUNDS],
		bytes[4] = {0},
		touched = 2.0 * sizeof(float) * (double)(global[0] * global[1] * global[2]);

	MUST(reach_launch_set_arg(r->launch, 2, sizeof(cl_uint), &r->block->row, &host_error));
	MUST(reach_launch_set_arg(r->launch, 3, sizeof(cl_uint), &r->block->plane, &host_error));
	for (int way = 0; way < 4; way++) {
		bytes[way] = -moved(r);
		check(r, ways[way]);
		bytes[way] += moved(r);
	}
	bytes[2] =
		(double)(reach_region_bytes(reach_launch_region(r->launch, 0, REACH_SET_UPLOAD)) +
			 reach_region_bytes(reach_launch_region(r->launch, 1, REACH_SET_UPLOAD)) +
			 reach_region_bytes(reach_launch_region(r->launch, 1, REACH_SET_WRITE)));
	/* The ways take turns, each after a run of its own that fills the caches alike. */
	for (int round = 0; round < ROUNDS; round++) {
		for (int way = round >= WHOLE_ROUNDS; way < 4; way++) {
			ways[way](r);
			times[way][round] = -host_seconds();
			ways[way](r);
			times[way][round] += host_seconds();
		}
	}
	for (int way = 2; way < 4; way++) {
		cJSON *more = cJSON_CreateObject();
		double ours = median(times[way], ROUNDS);
		char name[64];

		snprintf(name, sizeof(name), "%s/%s", r->block->name,
			 way == 2 ? "regions" : "managed");
		cJSON_AddNumberToObject(more, "time_over_rect", ours / median(times[1], ROUNDS));
		cJSON_AddNumberToObject(more, "moved_over_touched", bytes[way] / touched);
		cJSON_AddNumberToObject(more, "percent_touched", 50 * touched / BYTES);
		report(b, name, 1e3 * ours, 1e3 * median(times[0], WHOLE_ROUNDS), "ms", more);
	}
}

void bench_sparse(const struct bench *b)
{
	struct rig r = {.host = &b->host,
			.in = host_floats(ELEMENTS, 1),
			.out = host_floats(ELEMENTS, 2),
			.kernel = host_kernel(&b->host, embedded_cases.source, "", "scale")};
	reach_summary *summary;

	MUST(reach_summary_parse(embedded_cases.summary, strlen(embedded_cases.summary), &summary,
				 &host_error));
	MUST(reach_launch_create(summary, r.kernel, &r.launch, &host_error));
	MUST(reach_context_create(b->host.queue, REACH_POISON, &r.context, &host_error));
	for (int i = 0; i < 2; i++) {
		r.mems[i] = host_buffer(&b->host, BYTES);
		MUST(reach_launch_set_buffer(r.launch, i, r.mems[i], &host_error));
		MUST(reach_buffer_wrap(r.context, i ? r.out : r.in, BYTES, 0, &r.buffers[i],
				       &host_error));
	}
	for (r.block = blocks; r.block < blocks + sizeof(blocks) / sizeof(*blocks); r.block++)
		run_block(b, &r);
	for (int i = 0; i < 2; i++) {
		reach_buffer_free(r.buffers[i]);
		clReleaseMemObject(r.mems[i]);
	}
	reach_context_free(r.context);
	reach_launch_free(r.launch);
	reach_summary_free(summary);
	clReleaseKernel(r.kernel);
	free(r.in);
	free(r.out);
}
