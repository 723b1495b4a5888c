/* Runs an example both ways, and compares the results. */
#include "kernels/example.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct outcome {
	struct example example;
	double seconds;
};

void add_floats(struct example *e, int array, size_t count)
{
	e->arrays[array] = host_floats(count, array);
	e->sizes[array] = count * sizeof(float);
}

cl_mem upload_whole(struct example *e, int array, cl_uint argument)
{
	cl_mem buffer = host_buffer(&e->host, e->sizes[array]);

	CHECK(clEnqueueWriteBuffer(e->host.queue, buffer, CL_FALSE, 0, e->sizes[array],
				   e->arrays[array], 0, NULL, NULL));
	CHECK(clSetKernelArg(e->kernel, argument, sizeof(cl_mem), &buffer));
	e->moved += e->sizes[array];
	return buffer;
}

void download_whole(struct example *e, int array, cl_mem buffer)
{
	CHECK(clEnqueueReadBuffer(e->host.queue, buffer, CL_TRUE, 0, e->sizes[array],
				  e->arrays[array], 0, NULL, NULL));
	e->moved += e->sizes[array];
}

static void free_arrays(struct example *e)
{
	for (int i = 0; i < MAX_ARRAYS; i++)
		free(e->arrays[i]);
}

static size_t managed_bytes(const reach_context *reach)
{
	return reach_context_count(reach, REACH_UPLOADED_BYTES) +
	       reach_context_count(reach, REACH_DOWNLOADED_BYTES);
}

/* The second run counts: in the first the driver compiles. */
static struct outcome measure(const struct example *blank, void (*run)(struct example *))
{
	struct outcome o = {*blank, 0};

	for (int round = 0; round < 2; round++) {
		size_t before = managed_bytes(blank->reach);

		free_arrays(&o.example);
		o.example = *blank;
		make_arrays(&o.example);
		o.seconds = -host_seconds();
		run(&o.example);
		o.seconds += host_seconds();
		o.example.moved += managed_bytes(blank->reach) - before;
	}
	return o;
}

int main(void)
{
	struct example blank = {.host = host_open()};
	struct outcome plain, ours;
	int differs = 0;

	blank.kernel = host_kernel(&blank.host, problem.program->source, problem.program->options,
				   problem.kernel);
	MUST(reach_context_create(blank.host.queue, 0, &blank.reach, &host_error));
	plain = measure(&blank, run_plain);
	ours = measure(&blank, run_with_clreach);
	for (int i = 0; i < MAX_ARRAYS && plain.example.arrays[i]; i++)
		differs |= memcmp(plain.example.arrays[i], ours.example.arrays[i],
				  plain.example.sizes[i]) != 0;

	printf("%s, on %s\n", problem.title, blank.host.name);
	printf("  plain OpenCL  %12zu bytes moved  %9.2f ms\n", plain.example.moved,
	       1e3 * plain.seconds);
	printf("  with clreach  %12zu bytes moved  %9.2f ms\n", ours.example.moved,
	       1e3 * ours.seconds);
	printf("  saved         %12td bytes        %9.2f ms\n",
	       (ptrdiff_t)(plain.example.moved - ours.example.moved),
	       1e3 * (plain.seconds - ours.seconds));
	puts(differs ? "  THE RESULTS DIFFER" : "  the results are equal, bit for bit");
	free_arrays(&plain.example);
	free_arrays(&ours.example);
	reach_context_free(blank.reach);
	clReleaseKernel(blank.kernel);
	host_close(&blank.host);
	return differs;
}
