/* Runs a random kernel whole, in plain OpenCL, and then in random parts under a random budget,
 * on one to four devices. */
#include <stdlib.h>
#include <string.h>

#include "kernels/host.h"
#include "tests/random/random.h"

/* The sums come first. prelude/parts.h has their layout. */
enum { ARRAYS = 1 + BUFFERS, MAX_IDS_X = 64, MAX_IDS_Y = 32, MAX_IDS_Z = 16 };
enum { SUMS_BYTES = 4 * MAX_IDS_X * MAX_IDS_Y * MAX_IDS_Z, CUTS = 4, DEVICES = 4 };

struct arrays {
	size_t sizes[ARRAYS];
	_Alignas(128) unsigned char bytes[ARRAYS][SUMS_BYTES];
};

static struct host host;
static cl_command_queue queues[DEVICES]; /* of the one device, in contexts of their own */

/* A launch that is defined, and stays in its buffers, when it runs on the data of its trace. */
static bool is_fit(const struct setup *s, const struct outcome *outcome)
{
	static const unsigned long max_ids[] = {MAX_IDS_X, MAX_IDS_Y, MAX_IDS_Z};
	const struct trace *t = &outcome->traces[CHECKED];

	for (int d = 0; d < 3; d++)
		if (s->global_size[d] % s->local_size[d] || s->first[d] ||
		    s->end[d] != s->global_size[d] || s->offset[d] + s->global_size[d] > max_ids[d])
			return false;
	return outcome->trace_count && !t->undefined && !t->unspecified &&
	       !memchr(t->outside, 1, sizeof(t->outside));
}

static reach_range range_of(const struct setup *s)
{
	reach_range range = {.dims = (cl_uint)s->dims};

	memcpy(range.global, s->global_size, sizeof(range.global));
	memcpy(range.local, s->local_size, sizeof(range.local));
	memcpy(range.offset, s->offset, sizeof(range.offset));
	return range;
}

static void fill(struct arrays *a, const struct setup *s, const struct trace *t)
{
	uint64_t dice = s->salt;

	a->sizes[0] = SUMS_BYTES;
	memset(a->bytes[0], 0xff, SUMS_BYTES);
	for (int i = 1; i < ARRAYS; i++) {
		a->sizes[i] = s->sizes[i - 1];
		for (size_t at = 0; at < a->sizes[i]; at++)
			a->bytes[i][at] =
				i == BUFFERS ? t->data[at] : (unsigned char)(roll(&dice, 15) << 4);
	}
}

static void run_whole(cl_kernel kernel, const struct sample *sample, const struct setup *s,
		      struct arrays *a)
{
	reach_range range = range_of(s);
	cl_mem mems[ARRAYS];

	for (int i = 0; i < ARRAYS; i++) {
		mems[i] = clCreateBuffer(host.context, CL_MEM_COPY_HOST_PTR, a->sizes[i],
					 a->bytes[i], NULL);
		CHECK(clSetKernelArg(kernel, i, sizeof(cl_mem), &mems[i]));
	}
	for (int i = 0; i < SCALARS; i++)
		CHECK(clSetKernelArg(kernel, ARRAYS + i,
				     type_info[sample->scalar_types[i]].bits / 8, &s->scalars[i]));
	host_launch(&host, kernel, &range);
	for (int i = 0; i < ARRAYS; i++) {
		CHECK(clEnqueueReadBuffer(host.queue, mems[i], CL_TRUE, 0, a->sizes[i], a->bytes[i],
					  0, NULL, NULL));
		clReleaseMemObject(mems[i]);
	}
}

/* A budget that is too small is doubled. */
static void run_parts(reach_context *context, reach_kernel *kernel, const struct sample *sample,
		      const struct setup *s, struct arrays *a, uint64_t *dice)
{
	reach_options options = {.flags = chance(dice, 50) ? REACH_TO_HOST : 0};
	uint64_t budget = chance(dice, 60) ? 1024 + roll(dice, 2048) : 1 << 20;
	reach_range range = range_of(s);
	reach_buffer *buffers[ARRAYS];
	double shares[DEVICES];
	reach_status status;

	for (int i = 0; i < ARRAYS; i++) {
		MUST(reach_buffer_wrap(context, a->bytes[i], a->sizes[i], 0, &buffers[i],
				       &host_error));
		MUST(reach_kernel_set_buffer(kernel, i, buffers[i], &host_error));
	}
	for (int i = 0; i < SCALARS; i++)
		MUST(reach_kernel_set_arg(kernel, ARRAYS + i,
					  type_info[sample->scalar_types[i]].bits / 8,
					  &s->scalars[i], &host_error));
	for (int d = 0; d < DEVICES; d++)
		shares[d] = 1 + (double)roll(dice, 4);
	MUST(reach_kernel_set_shares(kernel, chance(dice, 70) ? shares : NULL, &host_error));
	MUST(reach_context_set(context, REACH_PARTS_PER_LAUNCH, roll(dice, 9), &host_error));
	do {
		MUST(reach_context_set(context, REACH_DEVICE_BUDGET, budget, &host_error));
		status = reach_kernel_launch(kernel, &range, &options, &host_error);
		budget *= 2;
	} while (status == REACH_ERROR_DEVICE_MEMORY);
	MUST(status);
	for (int i = 0; i < ARRAYS; i++) {
		MUST(reach_buffer_acquire(buffers[i], 0, a->sizes[i], REACH_READ, &host_error));
		reach_buffer_free(buffers[i]);
	}
}

static char *source_of(const struct sample *s, uint64_t *dice)
{
	char *source;
	size_t size;
	FILE *out = open_text(&source, &size);

	fprintf(out, "%s%s%.*sFINISH_BY_%s\n}\n", prelude_plain, prelude_parts,
		(int)(strrchr(s->text, '}') - s->text), s->text,
		chance(dice, 50) ? "IDS" : "GROUPS");
	fclose(out);
	return source;
}

static void compare(const struct sample *s, const struct outcome outcomes[LAUNCHES],
		    cl_kernel plain, reach_context *context, reach_kernel *kernel,
		    struct tally *tally)
{
	static struct arrays expected, actual;
	uint64_t dice = s->seed;

	for (int i = 0; i < LAUNCHES; i++) {
		const struct setup *setup = &s->launches[i];

		if (!is_fit(setup, &outcomes[i]))
			continue;
		fill(&expected, setup, &outcomes[i].traces[CHECKED]);
		run_whole(plain, s, setup, &expected);
		for (int cut = 0; cut < CUTS; cut++, tally->cut_launches++) {
			fill(&actual, setup, &outcomes[i].traces[CHECKED]);
			run_parts(context, kernel, s, setup, &actual, &dice);
			tally->shared_launches += reach_kernel_share(kernel, 0) < 1;
			if (!memcmp(actual.bytes, expected.bytes, sizeof(actual.bytes)))
				continue;
			printf("UNSOUND: seed %lu, launch %d: its parts differ from the whole\n",
			       s->seed, i);
			print_command(s, i);
			print_kernel(s);
			tally->unsound++;
			return;
		}
	}
}

void compare_parts(const struct sample *s, const struct outcome outcomes[LAUNCHES],
		   struct tally *tally)
{
	uint64_t dice = ~s->seed;
	reach_context *context;
	reach_program *program;
	reach_kernel *kernel;
	bool is_any_fit = false;
	cl_kernel plain;
	char *source;

	for (int i = 0; i < LAUNCHES; i++)
		is_any_fit |= is_fit(&s->launches[i], &outcomes[i]);
	if (!is_any_fit)
		return;
	if (!host.context) {
		/* PoCL would compile each kernel again for every local size. */
		setenv("POCL_WORK_GROUP_SPECIALIZATION", "0", 0);
		host = host_open();
		for (int d = 0; d < DEVICES; d++)
			queues[d] = d ? host_on(host.device).queue : host.queue;
		printf("device: %s\n", host.name);
	}
	source = source_of(s, &dice);
	plain = host_kernel(&host, source, "-w", s->name);
	MUST(reach_context_create_on(queues, 1 + s->seed % DEVICES, REACH_POISON, &context,
				     &host_error));
	MUST(reach_program_create(context, source, "-w", NULL, &program, &host_error));
	MUST(reach_kernel_create(program, s->name, &kernel, &host_error));
	compare(s, outcomes, plain, context, kernel, tally);
	tally->parts += (long)reach_context_count(context, REACH_PARTS);
	reach_kernel_free(kernel);
	reach_program_free(program);
	reach_context_free(context);
	clReleaseKernel(plain);
	free(source);
}
