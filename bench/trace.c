/* A launch of each example's kernel, traced and checked, against Oclgrind and against itself. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/bench.h"
#include "blur.clreach.h"
#include "gauss.clreach.h"
#include "product.clreach.h"
#include "sparse.clreach.h"
#include "stencil.clreach.h"

enum { ELEMENTS = 1 << 20, ROUNDS = 9, MAX_BUFFERS = 4, MAX_VALUES = 5 };
#define BYTES (ELEMENTS * sizeof(float))

/* The kernel takes its buffers, of which it writes the last, and then its values. */
static const struct subject {
	const char *name, *kernel;
	const reach_embedded *program;
	int buffers, value_count, values[MAX_VALUES];
	reach_range range;
} subjects[] = {
	{"blur", "box", &embedded_blur, 2, 2, {1024, 1024}, {2, {1024, 256}, {0}, {0}}},
	{"gauss", "eliminate", &embedded_gauss, 1, 2, {1024, 1}, {2, {1024, 1024}, {0}, {0}}},
	{"product",
	 "multiply",
	 &embedded_product,
	 3,
	 5,
	 {0, 7, 9, 128, 1024},
	 {2, {128, 128}, {16, 16}, {0}}},
	{"sparse", "multiply", &embedded_sparse, 4, 2, {65536, 16}, {1, {65536}, {0}, {0}}},
	{"stencil", "diffuse", &embedded_stencil, 2, 1, {98}, {3, {96, 96, 96}, {0}, {1, 1, 1}}},
};

struct rig {
	reach_context *context;
	reach_kernel *kernel;
	reach_buffer *buffers[MAX_BUFFERS];
	float *arrays[MAX_BUFFERS];
};

static void open_rig(struct rig *r, const struct host *host, const struct subject *s,
		     unsigned flags)
{
	MUST(reach_context_create(host->queue, flags, &r->context, &host_error));
	MUST(reach_context_kernel(r->context, s->program, s->kernel, &r->kernel, &host_error));
	for (int i = 0; i < s->buffers; i++) {
		r->arrays[i] = host_floats(ELEMENTS, i);
		for (unsigned at = 0; s->program == &embedded_sparse && !i && at < ELEMENTS; at++)
			((unsigned *)r->arrays[i])[at] = at * 2654435761U % 65536;
		MUST(reach_buffer_wrap(r->context, r->arrays[i], BYTES, 0, &r->buffers[i],
				       &host_error));
		MUST(reach_kernel_set_buffer(r->kernel, i, r->buffers[i], &host_error));
	}
	for (int i = 0; i < s->value_count; i++)
		MUST(reach_kernel_set_arg(r->kernel, s->buffers + i, sizeof(int), &s->values[i],
					  &host_error));
}

static void close_rig(const struct rig *r, const struct subject *s)
{
	for (int i = 0; i < s->buffers; i++) {
		reach_buffer_free(r->buffers[i]);
		free(r->arrays[i]);
	}
	reach_context_free(r->context);
}

static double milliseconds(const struct rig *r, const struct host *host, const struct subject *s)
{
	double start = host_seconds();

	MUST(reach_kernel_launch(r->kernel, &s->range, NULL, &host_error));
	CHECK(clFinish(host->queue));
	return 1e3 * (host_seconds() - start);
}

void bench_one_launch(const struct bench *b)
{
	for (size_t i = 0; b->file_count && i < sizeof(subjects) / sizeof(*subjects); i++) {
		struct rig r;

		if (strcmp(subjects[i].name, b->files[0]) != 0)
			continue;
		open_rig(&r, &b->host, &subjects[i], 0);
		printf("%g\n", milliseconds(&r, &b->host, &subjects[i]));
		close_rig(&r, &subjects[i]);
	}
}

static void run_subject(const struct bench *b, const struct subject *s)
{
	double times[2][ROUNDS], simulated;
	struct rig rigs[2];
	char name[64];

	for (int traced = 0; traced < 2; traced++) {
		open_rig(&rigs[traced], &b->host, s, traced ? REACH_CHECK : 0);
		milliseconds(&rigs[traced], &b->host, s);
		MUST(reach_buffer_acquire(rigs[traced].buffers[s->buffers - 1], 0, BYTES,
					  REACH_READ, &host_error));
		reach_buffer_release(rigs[traced].buffers[s->buffers - 1]);
	}
	if (memcmp((void *)rigs[0].arrays[s->buffers - 1], (void *)rigs[1].arrays[s->buffers - 1],
		   BYTES) != 0)
		host_fail(s->name, "the result is wrong");
	for (int round = 0; round < 2 * ROUNDS; round++)
		times[round % 2][round / 2] = milliseconds(&rigs[round % 2], &b->host, s);
	snprintf(name, sizeof(name), "%s/untraced", s->name);
	report(b, name, median(times[1], ROUNDS), median(times[0], ROUNDS), "ms", NULL);
	simulated = ask_program((const char *[]){"env", "-u", "CLREACH_DEVICE", "oclgrind", b->self,
						 "one-launch", s->name, NULL});
	snprintf(name, sizeof(name), "%s/oclgrind", s->name);
	if (simulated > 0)
		report(b, name, median(times[1], ROUNDS), simulated, "ms", NULL);
	else
		fprintf(stderr, "%s: oclgrind is missing, or fails\n", name);
	close_rig(&rigs[0], s);
	close_rig(&rigs[1], s);
}

void bench_trace(const struct bench *b)
{
	for (size_t i = 0; i < sizeof(subjects) / sizeof(*subjects); i++)
		run_subject(b, &subjects[i]);
}
