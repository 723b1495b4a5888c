/* A stencil over buffers that the device cannot allocate, against the same over ones that it can.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "bench/bench.h"
#include "passes/base/wide.h"
#include "stream.clreach.h"

enum { WIDTH = 1 << 16, THREADS = 16, ROUNDS = 3 };
#define GIB ((size_t)1 << 30)

struct grid {
	float *in, *out;
	long height;
};

struct band {
	const struct grid *grid;
	long first, end;
	bool checks, is_wrong;
};

static void *sweep_band(void *band)
{
	struct band *b = band;
	const struct grid *g = b->grid;

	for (long y = b->first; y < b->end; y++) {
		float *in = g->in + y * WIDTH, *out = g->out + y * WIDTH;
		const float *above = y ? in - WIDTH : in,
			    *below = y + 1 < g->height ? in + WIDTH : in;

		for (int x = 0; x < WIDTH && b->checks; x++)
			b->is_wrong |= out[x] != above[x] + below[x] + in[MAX(x - 1, 0)] +
							 in[MIN(x + 1, WIDTH - 1)] - 4 * in[x];
		for (int x = 0; x < WIDTH; x++)
			out[x] = -1000;
		for (int x = 0; x < WIDTH && !b->checks; x++)
			in[x] = (float)((unsigned)(y * 65599 + x) * 2654435761U >> 28);
	}
	return NULL;
}

/* Fills the input, or checks the output; either way it spoils the output. */
static void sweep(const struct grid *g, bool checks)
{
	struct band bands[THREADS];
	pthread_t threads[THREADS];

	for (int i = 0; i < THREADS; i++) {
		bands[i] = (struct band){g, g->height * i / THREADS, g->height * (i + 1) / THREADS,
					 checks, false};
		if (pthread_create(&threads[i], NULL, sweep_band, &bands[i]))
			host_fail("pthread_create", "it failed");
	}
	for (int i = 0; i < THREADS; i++)
		if (pthread_join(threads[i], NULL) || bands[i].is_wrong)
			host_fail("stencil", "the result is wrong");
}

/* Milliseconds for each GiB. */
static double measure(const struct bench *b, struct grid g, size_t bytes, size_t budget,
		      uint64_t *peak)
{
	reach_range range = {
		2, {WIDTH, g.height = (long)(bytes / sizeof(float) / WIDTH)}, {32, 8}, {0}};
	reach_buffer *buffers[2];
	reach_context *context;
	double times[1 + ROUNDS];

	MUST(reach_context_create(b->host.queue, 0, &context, &host_error));
	MUST(reach_context_set(context, REACH_DEVICE_BUDGET, budget, &host_error));
	MUST(reach_buffer_wrap(context, g.in, bytes, 0, &buffers[0], &host_error));
	MUST(reach_buffer_wrap(context, g.out, bytes, REACH_TO_HOST, &buffers[1], &host_error));
	for (int round = 0; round <= ROUNDS; round++) {
		times[round] = -host_seconds();
		MUST(reach_buffer_acquire(buffers[0], 0, bytes, REACH_OVERWRITE, &host_error));
		reach_buffer_release(buffers[0]);
		MUST(stream_stencil(context, &range, buffers[0], buffers[1], WIDTH,
				    (cl_int)g.height, NULL, &host_error));
		MUST(reach_buffer_acquire(buffers[1], 0, bytes, REACH_READ_WRITE, &host_error));
		times[round] += host_seconds();
		if (!round)
			sweep(&g, true);
		reach_buffer_release(buffers[1]);
	}
	*peak = reach_context_count(context, REACH_PEAK_DEVICE_BYTES);
	reach_buffer_free(buffers[0]);
	reach_buffer_free(buffers[1]);
	reach_context_free(context);
	return 1e3 * median(times + 1, ROUNDS) * GIB / (double)bytes;
}

static float *allocate(size_t bytes)
{
	float *values = aligned_alloc(2 << 20, bytes);

	if (!values)
		host_fail("aligned_alloc", "out of memory");
	madvise(values, bytes, MADV_HUGEPAGE);
	return values;
}

void bench_beyond(const struct bench *b)
{
	size_t memory = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE), bytes;
	cl_ulong largest;
	struct grid g;
	uint64_t peak;
	double fitting;

	CHECK(clGetDeviceInfo(b->host.device, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof(largest),
			      &largest, NULL));
	bytes = MAX(MIN(MAX(32 * GIB, largest + GIB), memory / 3) / GIB, 1) * GIB;
	g = (struct grid){allocate(bytes), allocate(bytes), (long)(bytes / sizeof(float) / WIDTH)};
	sweep(&g, false);
	fitting = measure(b, g, MIN(bytes / 8, largest), 0, &peak);
	for (size_t budget = 0; budget <= bytes / 4; budget += bytes / 4) {
		double ours = measure(b, g, bytes, budget, &peak);
		cJSON *more = cJSON_CreateObject();
		char name[64];

		snprintf(name, sizeof(name), "stencil/%zuGiB%s", bytes / GIB,
			 budget ? "/budget" : "");
		cJSON_AddNumberToObject(more, "largest_gib", (double)largest / GIB);
		cJSON_AddNumberToObject(more, "budget_gib", (double)budget / GIB);
		cJSON_AddNumberToObject(more, "peak_gib", (double)peak / GIB);
		report(b, name, ours, fitting, "ms/GiB", more);
	}
	free(g.in);
	free(g.out);
}
