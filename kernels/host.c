#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include "kernels/host.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

reach_error host_error;

void host_fail(const char *what, const char *why)
{
	fprintf(stderr, "%s: %s\n", what, why);
	exit(1);
}

void host_check(cl_int status, const char *call)
{
	char why[32];

	if (status == CL_SUCCESS)
		return;
	snprintf(why, sizeof(why), "OpenCL error %d", status);
	host_fail(call, why);
}

cl_device_id host_find(cl_device_type type, const char *wanted)
{
	char name[256];
	cl_platform_id platforms[16];
	cl_uint platform_count = 0;

	clGetPlatformIDs(16, platforms, &platform_count);
	for (cl_uint p = 0; p < platform_count && p < 16; p++) {
		cl_device_id devices[16];
		cl_uint count = 0;

		clGetDeviceIDs(platforms[p], type, 16, devices, &count);
		for (cl_uint d = 0; d < count && d < 16; d++)
			if (!clGetDeviceInfo(devices[d], CL_DEVICE_NAME, 256, name, NULL) &&
			    strstr(name, wanted))
				return devices[d];
	}
	return NULL;
}

struct host host_open(void)
{
	const char *wanted = getenv("CLREACH_DEVICE");
	cl_device_id device = wanted ? NULL : host_find(CL_DEVICE_TYPE_GPU, "");

	if (!device)
		device = host_find(CL_DEVICE_TYPE_ALL, wanted ? wanted : "");
	if (!device)
		host_fail("no OpenCL device",
			  wanted ? wanted : "install one, such as pocl-opencl-icd");
	return host_on(device);
}

struct host host_on(cl_device_id device)
{
	struct host host = {.device = device};
	cl_int status;

	CHECK(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof(host.name), host.name, NULL));
	host.context = clCreateContext(NULL, 1, &host.device, NULL, NULL, &status);
	host_check(status, "clCreateContext");
	host.queue = clCreateCommandQueue(host.context, host.device, 0, &status);
	host_check(status, "clCreateCommandQueue");
	return host;
}

void host_close(const struct host *host)
{
	CHECK(clFinish(host->queue));
	clReleaseCommandQueue(host->queue);
	clReleaseContext(host->context);
}

cl_kernel host_kernel(const struct host *host, const char *source, const char *options,
		      const char *name)
{
	cl_int status;
	cl_program program = clCreateProgramWithSource(host->context, 1, &source, NULL, &status);
	cl_kernel kernel;

	host_check(status, "clCreateProgramWithSource");
	CHECK(clBuildProgram(program, 1, &host->device, options, NULL, NULL));
	kernel = clCreateKernel(program, name, &status);
	host_check(status, "clCreateKernel");
	clReleaseProgram(program);
	return kernel;
}

cl_mem host_buffer(const struct host *host, size_t size)
{
	cl_int status;
	cl_mem buffer = clCreateBuffer(host->context, CL_MEM_READ_WRITE, size, NULL, &status);

	host_check(status, "clCreateBuffer");
	return buffer;
}

void host_launch(const struct host *host, cl_kernel kernel, const reach_range *range)
{
	CHECK(clEnqueueNDRangeKernel(host->queue, kernel, range->dims, range->offset, range->global,
				     range->local[0] ? range->local : NULL, 0, NULL, NULL));
}

float *host_floats(size_t count, unsigned seed)
{
	float *values = aligned_alloc(4096, (count * sizeof(float) + 4095) / 4096 * 4096);

	if (!values)
		host_fail("aligned_alloc", "out of memory");
	for (size_t i = 0; i < count; i++)
		values[i] = (float)(((unsigned)i + seed) * 2654435761U >> 28);
	return values;
}

double host_seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
