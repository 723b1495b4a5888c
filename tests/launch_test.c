/* Level 1: regions, and copies of them. */
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <stdlib.h>

#include "tests/testing.h"

enum { COUNT = 4096 };
#define BYTES (COUNT * sizeof(int))

static const char source[] =
	"kernel void block(global int *a, int row, int plane) {\n"
	"  a[get_global_id(2) * plane + get_global_id(1) * row + get_global_id(0)] += 1; }\n"
	"kernel void pick(global const int *in, global int *out, global int *extra) {\n"
	"  if (in[get_global_id(0)] & 1) out[2 * get_global_id(0)] = 1;\n"
	"  if (extra) extra[0] = 1; }\n"
	"kernel void behind(global const int *in, global int *out) {\n"
	"  out[get_global_id(0)] = in[(int)get_global_id(0) - 1]; }\n"
	"kernel void by_group(global int *out, local int *t) {\n"
	"  t[get_local_id(0)] = 1; out[get_group_id(0)] = t[get_local_id(0)]; }\n";

static reach_launch *named(const char *kernel)
{
	reach_summary *summary = summary_of(source, "");
	reach_launch *launch;

	assert_ok(reach_launch_create_by_name(summary, kernel, &launch, &host_error));
	reach_summary_free(summary);
	return launch;
}

static size_t bytes_of(reach_launch *launch, cl_uint index, reach_set set)
{
	assert_non_null(reach_launch_region(launch, index, set));
	return reach_region_bytes(reach_launch_region(launch, index, set));
}

static void uncertain_writes_are_uploaded(void **state)
{
	reach_launch *launch = named("pick");
	reach_box box;

	(void)state;
	assert_ok(reach_launch_set_buffer_size(launch, 0, BYTES, &host_error));
	assert_ok(reach_launch_set_buffer_size(launch, 1, BYTES, &host_error));
	assert_refused(
		reach_launch_evaluate(launch, &(reach_range){1, {10}, {0}, {5}}, 0, &host_error),
		REACH_ERROR_ARGUMENT, "'extra'");
	for (size_t extra = 0; extra <= 4; extra += 4) {
		assert_ok(reach_launch_set_buffer_size(launch, 2, extra, &host_error));
		assert_null(reach_launch_region(launch, 0, REACH_SET_READ));
		assert_ok(reach_launch_evaluate(launch, &(reach_range){1, {10}, {0}, {5}}, 0,
						&host_error));
		assert_int_equal(bytes_of(launch, 2, REACH_SET_MUST_WRITE), extra);
		assert_int_equal(bytes_of(launch, 2, REACH_SET_UPLOAD), 0);
	}
	assert_int_equal(bytes_of(launch, 1, REACH_SET_MUST_WRITE), 0);
	assert_int_equal(
		reach_region_boxes(reach_launch_region(launch, 1, REACH_SET_UPLOAD), &box, 1), 1);
	assert_memory_equal(&box, (&(reach_box){40, 4, 10, 8, 1, 0}), sizeof(box));
	assert_true(reach_launch_is_exact(launch, 0, REACH_SET_READ));
	assert_false(reach_launch_is_exact(launch, 1, REACH_SET_WRITE));
	assert_refused(reach_launch_set_arg(launch, 0, 4, &box, &host_error), REACH_ERROR_ARGUMENT,
		       "a buffer");
	assert_refused(reach_launch_set_arg(launch, 3, 4, &box, &host_error), REACH_ERROR_ARGUMENT,
		       "no argument 3");
	reach_launch_free(launch);
}

static void leaving_a_buffer_is_refused(void **state)
{
	reach_launch *launch = named("behind"), *grouped = named("by_group");

	(void)state;
	assert_ok(reach_launch_set_buffer_size(launch, 0, 4000, &host_error));
	assert_ok(reach_launch_set_buffer_size(launch, 1, 400, &host_error));
	assert_refused(reach_launch_evaluate(launch, &(reach_range){.dims = 1, .global = {8}}, 0,
					     &host_error),
		       REACH_ERROR_BOUNDS,
		       "analysed.cl:7:27: work-item (0, 0, 0) of 'behind' reads in[");
	assert_ok(reach_launch_evaluate(launch, &(reach_range){.dims = 1, .global = {8}},
					REACH_ALLOW_OUTSIDE_READS, &host_error));
	assert_int_equal(bytes_of(launch, 0, REACH_SET_UPLOAD), 4000);
	assert_int_equal(bytes_of(launch, 1, REACH_SET_UPLOAD), 400);
	assert_refused(reach_launch_evaluate(launch, &(reach_range){1, {128}, {0}, {1}},
					     REACH_ALLOW_OUTSIDE_READS, &host_error),
		       REACH_ERROR_BOUNDS, "work-item (100, 0, 0) of 'behind' writes out[");

	assert_ok(reach_launch_set_buffer_size(grouped, 0, 400, &host_error));
	assert_ok(reach_launch_set_arg(grouped, 1, 16, NULL, &host_error));
	assert_refused(
		reach_launch_evaluate(grouped, &(reach_range){1, {16}, {8}, {0}}, 0, &host_error),
		REACH_ERROR_BOUNDS, "writes t[");
	assert_ok(reach_launch_evaluate(grouped, &(reach_range){.dims = 1, .global = {16}}, 0,
					&host_error));
	assert_int_equal(bytes_of(grouped, 0, REACH_SET_WRITE), 64); /* for any local size */
	reach_launch_free(launch);
	reach_launch_free(grouped);
}

struct rig {
	cl_command_queue queue;
	cl_kernel kernel;
	reach_launch *launch;
	cl_mem buffer;
};

/* The pitches need not be multiples of each other, and rows may straddle them. */
static void copy_block(const struct rig *r, unsigned flags)
{
	reach_range range = {3,
			     {1 + random_below(9), 1 + random_below(6), 1 + random_below(6)},
			     {0},
			     {random_below(40), random_below(3), random_below(3)}};
	int row = (int)(range.global[0] + random_below(20)),
	    plane = row * (int)range.global[1] + (int)random_below(2) * (int)random_below(50);
	static int values[COUNT], expected[COUNT], device[COUNT];
	const reach_region *region;
	cl_event events[3];

	for (int i = 0; i < COUNT; i++)
		values[i] = expected[i] = i * 2;
	for (size_t i = 0; i < range.global[0] * range.global[1] * range.global[2]; i++)
		expected[(i / range.global[0] / range.global[1] + range.offset[2]) * plane +
			 (i / range.global[0] % range.global[1] + range.offset[1]) * row +
			 i % range.global[0] + range.offset[0]]++;
	assert_ok(reach_launch_set_arg(r->launch, 1, sizeof(int), &row, &host_error));
	assert_ok(reach_launch_set_arg(r->launch, 2, sizeof(int), &plane, &host_error));
	assert_ok(reach_launch_evaluate(r->launch, &range, 0, &host_error));
	region = reach_launch_region(r->launch, 0, REACH_SET_UPLOAD);
	CHECK(clEnqueueFillBuffer(r->queue, r->buffer, "\xa5", 1, 0, BYTES, 0, NULL, &events[0]));
	assert_ok(reach_enqueue_upload(r->queue, r->buffer, values, region,
				       &(reach_options){flags, 1, &events[0], &events[1]},
				       &host_error));
	CHECK(clEnqueueNDRangeKernel(r->queue, r->kernel, 3, range.offset, range.global,
				     (size_t[]){1, 1, 1}, 1, &events[1], &events[2]));
	CHECK(clEnqueueReadBuffer(r->queue, r->buffer, CL_TRUE, 0, BYTES, device, 1, &events[2],
				  NULL));
	assert_ok(reach_enqueue_download(
		r->queue, r->buffer, values, reach_launch_region(r->launch, 0, REACH_SET_WRITE),
		&(reach_options){REACH_BLOCKING, 1, &events[2], NULL}, &host_error));
	assert_memory_equal(values, expected, BYTES);
	for (int i = 0; i < COUNT && !flags; i++)
		assert_int_equal(device[i], expected[i] % 2 ? expected[i] : (int)0xa5a5a5a5);
	for (int i = 0; i < 3; i++)
		clReleaseEvent(events[i]);
}

static void copies_move_just_the_region(void **state)
{
	struct rig r = {.kernel = host_kernel(&host, source, "", "block"),
			.buffer = host_buffer(&host, BYTES)};
	reach_summary *summary = summary_of(source, "");
	cl_int status;

	(void)state;
	r.queue = clCreateCommandQueue(host.context, host.device,
				       CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, &status);
	CHECK(status);
	assert_ok(reach_launch_create(summary, r.kernel, &r.launch, &host_error));
	assert_null(reach_launch_fallback(r.launch));
	assert_ok(reach_launch_set_buffer(r.launch, 0, r.buffer, &host_error));
	for (unsigned seed = 0; seed < 300; seed++) {
		random_seed(seed);
		copy_block(&r, seed % 4 ? 0 : REACH_REST_IS_CURRENT);
	}
	reach_launch_free(r.launch);
	reach_summary_free(summary);
	clReleaseMemObject(r.buffer);
	clReleaseKernel(r.kernel);
	clReleaseCommandQueue(r.queue);
}

int main(void)
{
	const struct CMUnitTest tests[] = {cmocka_unit_test(uncertain_writes_are_uploaded),
					   cmocka_unit_test(leaving_a_buffer_is_refused),
					   cmocka_unit_test(copies_move_just_the_region)};

	return cmocka_run_group_tests(tests, open_test_host, close_test_host);
}
