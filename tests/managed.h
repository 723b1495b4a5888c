/* A context with two wrapped arrays, for the tests of level 2. */
#ifndef TESTS_MANAGED_H
#define TESTS_MANAGED_H

#include "tests/testing.h"

enum { COUNT = 1 << 16 };
#define BYTES (COUNT * sizeof(int))

static struct {
	unsigned flags;
	reach_context *context;
	reach_buffer *buffers[2];
	int arrays[2][COUNT];
	reach_kernel *kernel;
} rig;

/* In a new context. */
static inline void wrap_arrays(void)
{
	rig.kernel = NULL;
	for (int i = 0; i < 2; i++) {
		for (int at = 0; at < COUNT; at++)
			rig.arrays[i][at] = i ? -1 : at;
		assert_ok(reach_buffer_wrap(rig.context, rig.arrays[i], BYTES, 0, &rig.buffers[i],
					    &host_error));
	}
}

static inline int open_rig(void **state)
{
	(void)state;
	assert_ok(reach_context_create(host.queue, REACH_POISON | rig.flags, &rig.context,
				       &host_error));
	wrap_arrays();
	return 0;
}

static inline int close_rig(void **state)
{
	(void)state;
	reach_context_free(rig.context);
	reach_buffer_free(rig.buffers[0]);
	reach_buffer_free(rig.buffers[1]);
	reach_kernel_free(rig.kernel);
	return 0;
}

#define RIG_TEST(test) cmocka_unit_test_setup_teardown(test, open_rig, close_rig)
#define KERNEL "kernel void k(global int *in, global int *out"

/* The rig's kernel becomes "k", with the two arrays as its first arguments. Frees "summary". */
static inline void use_kernel(const char *source, const char *options, reach_summary *summary)
{
	reach_program *program;

	reach_kernel_free(rig.kernel);
	assert_ok(
		reach_program_create(rig.context, source, options, summary, &program, &host_error));
	assert_ok(reach_kernel_create(program, "k", &rig.kernel, &host_error));
	reach_program_free(program);
	reach_summary_free(summary);
	for (int i = 0; i < 2; i++)
		assert_ok(reach_kernel_set_buffer(rig.kernel, i, rig.buffers[i], &host_error));
}

static inline reach_status launch(size_t offset, size_t count, const reach_options *options)
{
	return reach_kernel_launch(rig.kernel, &(reach_range){1, {count}, {0}, {offset}}, options,
				   &host_error);
}

static inline reach_status launch_range(const reach_range *range)
{
	return reach_kernel_launch(rig.kernel, range, NULL, &host_error);
}

/* What plain OpenCL makes of the arrays as the rig starts them. */
static inline const int *whole(const char *source, const char *options, const reach_range *range)
{
	static int arrays[2][COUNT];
	cl_kernel kernel = host_kernel(&host, source, options, "k");
	cl_mem mems[2];

	for (int i = 0; i < 2; i++) {
		for (int at = 0; at < COUNT; at++)
			arrays[i][at] = i ? -1 : at;
		mems[i] =
			clCreateBuffer(host.context, CL_MEM_COPY_HOST_PTR, BYTES, arrays[i], NULL);
		CHECK(clSetKernelArg(kernel, i, sizeof(cl_mem), &mems[i]));
	}
	host_launch(&host, kernel, range);
	CHECK(clEnqueueReadBuffer(host.queue, mems[1], CL_TRUE, 0, BYTES, arrays[1], 0, NULL,
				  NULL));
	clReleaseMemObject(mems[0]);
	clReleaseMemObject(mems[1]);
	clReleaseKernel(kernel);
	return arrays[1];
}

/* The second array, as the host sees it after acquiring all of it. */
static inline const int *result(void)
{
	assert_ok(reach_buffer_acquire(rig.buffers[1], 0, BYTES, REACH_READ, &host_error));
	reach_buffer_release(rig.buffers[1]);
	return rig.arrays[1];
}

static inline uint64_t count_of(reach_counter counter)
{
	return reach_context_count(rig.context, counter);
}

#endif
