/* Drivers that fail, or that differ. The functions here stand between the library and the real one.
 */
#include <dlfcn.h>
#include <stdbool.h>

#include "tests/managed.h"

static const char copy[] = KERNEL ") { out[get_global_id(0)] = in[get_global_id(0)] + 1; }";

/* The call that fails next, or the oddity to report. */
static const char *fault = "";

static bool strikes(const char *name)
{
	bool now = !strcmp(fault, name);

	fault = now ? "" : fault;
	return now;
}

#define REAL(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))
#pragma GCC visibility push(default)

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem mem, cl_bool blocks, size_t offset,
			    size_t size, const void *from, cl_uint count, const cl_event *wait,
			    cl_event *event)
{
	return strikes(__func__) ? CL_OUT_OF_RESOURCES
				 : REAL(clEnqueueWriteBuffer)(queue, mem, blocks, offset, size,
							      from, count, wait, event);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem mem, cl_bool blocks, size_t offset,
			   size_t size, void *to, cl_uint count, const cl_event *wait,
			   cl_event *event)
{
	return strikes(__func__) ? CL_OUT_OF_RESOURCES
				 : REAL(clEnqueueReadBuffer)(queue, mem, blocks, offset, size, to,
							     count, wait, event);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dims,
			      const size_t *offset, const size_t *global, const size_t *local,
			      cl_uint count, const cl_event *wait, cl_event *event)
{
	if (strikes("later")) { /* accepted, and never run */
		*event = clCreateUserEvent(host.context, NULL);
		return clSetUserEventStatus(*event, CL_OUT_OF_RESOURCES);
	}
	return strikes(__func__) ? CL_OUT_OF_RESOURCES
				 : REAL(clEnqueueNDRangeKernel)(queue, kernel, dims, offset, global,
								local, count, wait, event);
}

/* As strict as any driver is known to be about the room that a rect needs. */
cl_int clEnqueueWriteBufferRect(cl_command_queue queue, cl_mem mem, cl_bool blocks,
				const size_t *origin, const size_t *host_origin,
				const size_t *extent, size_t row, size_t slice, size_t host_row,
				size_t host_slice, const void *from, cl_uint count,
				const cl_event *wait, cl_event *event)
{
	size_t start =
		origin[0] + extent[0] > row ||
				(slice &&
				 origin[0] + origin[1] * row + (extent[1] - 1) * row >= slice)
			? origin[0]
			: 0;

	if (start + (slice ? (origin[2] + extent[2]) * slice : (origin[1] + extent[1]) * row) >
	    BYTES)
		return CL_INVALID_VALUE;
	return REAL(clEnqueueWriteBufferRect)(queue, mem, blocks, origin, host_origin, extent, row,
					      slice, host_row, host_slice, from, count, wait,
					      event);
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info what, size_t room, void *value,
		       size_t *size)
{
	cl_int status = REAL(clGetDeviceInfo)(device, what, room, value, size);

	if (what == CL_DEVICE_ADDRESS_BITS && strikes("32 bits"))
		*(cl_uint *)value = 32;
	return status;
}

#pragma GCC visibility pop

static void a_failed_call_loses_nothing(void **state)
{
	static const char *const calls[] = {"clEnqueueWriteBuffer", "clEnqueueNDRangeKernel"};

	(void)state;
	use_kernel(copy, NULL, NULL);
	for (int i = 0; i < 2; i++) {
		fault = calls[i];
		assert_refused(launch(0, 8, NULL), REACH_ERROR_OPENCL, calls[i]);
		assert_mentions(host_error.message, "CL_OUT_OF_RESOURCES");
		assert_int_equal(host_error.opencl_status, CL_OUT_OF_RESOURCES);
		assert_int_equal(result()[7], -1);
	}
	assert_ok(launch(0, 8, NULL));
	fault = "clEnqueueReadBuffer";
	assert_refused(reach_buffer_acquire(rig.buffers[1], 0, BYTES, REACH_READ, &host_error),
		       REACH_ERROR_OPENCL, "clEnqueueReadBuffer");
	assert_int_equal(rig.arrays[1][7], -1);
	assert_int_equal(result()[7], 8);
}

static void a_launch_that_fails_later_is_not_downloaded(void **state)
{
	cl_event gate = clCreateUserEvent(host.context, NULL);

	(void)state;
	use_kernel(copy, NULL, NULL);
	CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
	fault = "later";
	assert_ok(launch(0, 8, &(reach_options){0, 1, &gate, NULL}));
	assert_refused(reach_buffer_acquire(rig.buffers[1], 0, BYTES, REACH_READ, &host_error),
		       REACH_ERROR_OPENCL, "an earlier clEnqueueNDRangeKernel");
	assert_int_equal(rig.arrays[1][7], -1);
	assert_refused(launch(0, 8, NULL), REACH_ERROR_OPENCL, "an earlier");
	clReleaseEvent(gate);
}

static void short_addresses_get_whole_buffers(void **state)
{
	(void)state;
	fault = "32 bits";
	use_kernel(copy, NULL, summary_of(copy, ""));
	assert_mentions(reach_kernel_fallback(rig.kernel), "32-bit addresses");
	assert_ok(launch(0, 8, NULL));
	assert_int_equal(count_of(REACH_UPLOADED_BYTES), 2 * BYTES);
	assert_int_equal(result()[7], 8);
	assert_int_equal(result()[8], -1);
}

static void a_box_may_end_with_its_buffer(void **state)
{
	cl_mem mem;

	(void)state;
	use_kernel(copy, NULL, NULL);
	assert_ok(reach_buffer_lend(rig.buffers[0],
				    &(reach_box){BYTES - 40000 - 2000 - 4, 4, 3, 1000, 3, 20000},
				    REACH_READ, NULL, &mem, &host_error));
	assert_ok(reach_buffer_reclaim(rig.buffers[0], NULL, &host_error));
	assert_ok(launch(COUNT - 1, 1, NULL));
	assert_int_equal(count_of(REACH_UPLOADED_BYTES), 36);
	assert_int_equal(result()[COUNT - 1], COUNT);
}

int main(void)
{
	const struct CMUnitTest tests[] = {RIG_TEST(a_failed_call_loses_nothing),
					   RIG_TEST(a_launch_that_fails_later_is_not_downloaded),
					   RIG_TEST(short_addresses_get_whole_buffers),
					   RIG_TEST(a_box_may_end_with_its_buffer)};

	return cmocka_run_group_tests(tests, open_test_host, close_test_host);
}
