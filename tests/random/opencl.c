/* Runs traced kernels on the first OpenCL device. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdlib.h>

#include "tests/random/random.h"

enum { MAX_GLOBAL_SIZE = 1024 };

static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static cl_program programs[BUILDS];

static void check(cl_int status, const char *what)
{
	if (status != CL_SUCCESS)
		die("OpenCL cannot %s: error %d", what, status);
}

static void open_device(void)
{
	cl_platform_id platform;
	cl_int status;

	/* PoCL would compile each kernel again for every local size. */
	setenv("POCL_WORK_GROUP_SPECIALIZATION", "0", 0);
	check(clGetPlatformIDs(1, &platform, NULL), "find a platform");
	check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), "find a device");
	context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
	check(status, "create a context");
	queue = clCreateCommandQueue(context, device, 0, &status);
	check(status, "create a queue");
}

static void load(enum build build, const char *source)
{
	static char log[1 << 16];
	cl_int status;

	if (!context)
		open_device();
	programs[build] = clCreateProgramWithSource(context, 1, &source, NULL, &status);
	check(status, "create a program");
	if (clBuildProgram(programs[build], 1, &device,
			   build == CHECKED ? "-w -cl-opt-disable -DCHECKED" : "-w", NULL, NULL)) {
		clGetProgramBuildInfo(programs[build], device, CL_PROGRAM_BUILD_LOG, sizeof(log),
				      log, NULL);
		die("OpenCL cannot build the kernels:\n%s", log);
	}
}

static cl_mem bind_copy(cl_kernel kernel, cl_uint index, const void *bytes, size_t size)
{
	cl_int status;
	cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size, (void *)bytes, &status);

	check(status, "create a buffer");
	check(clSetKernelArg(kernel, index, sizeof(cl_mem), &buffer), "set an argument");
	return buffer;
}

/* Leaves out short work-groups, which few devices have, and ids that need more than 31 bits,
 * which some devices cut off.
 */
static bool is_portable(const struct setup *s)
{
	for (int d = 0; d < 3; d++)
		if (s->global_size[d] % s->local_size[d] || s->global_size[d] > MAX_GLOBAL_SIZE ||
		    s->offset[d] + s->global_size[d] > INT32_MAX)
			return false;
	return true;
}

static bool run(enum build build, const char *name, const struct setup *setup, struct trace *trace)
{
	cl_kernel kernel;
	cl_mem in, out;
	cl_int status;

	if (!is_portable(setup))
		return false;
	kernel = clCreateKernel(programs[build], name, &status);
	check(status, "create a kernel");
	in = bind_copy(kernel, 0, setup, sizeof(*setup));
	out = bind_copy(kernel, 1, trace, sizeof(*trace));
	check(clEnqueueNDRangeKernel(queue, kernel, (cl_uint)setup->dims, setup->offset,
				     setup->global_size,
				     setup->hide_local ? NULL : setup->local_size, 0, NULL, NULL),
	      "launch a kernel");
	check(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof(*trace), trace, 0, NULL, NULL),
	      "read a trace");
	clReleaseMemObject(in);
	clReleaseMemObject(out);
	clReleaseKernel(kernel);
	return true;
}

static void unload(enum build build)
{
	clReleaseProgram(programs[build]);
}

const struct backend backend_opencl = {prelude_opencl, load, run, unload};
