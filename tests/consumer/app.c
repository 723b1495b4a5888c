/* In C and in C++. Prints the elements that the kernel sets. */
#include <stdio.h>

#include "fill.clreach.h"

#ifndef ARGUMENTS
#define ARGUMENTS out, NULL, &window, 4, extra, 1
#endif
#define CALL(...) fill_every(__VA_ARGS__)

int main(void)
{
	static int values[4096];
	const reach_range range = {1, {3}, {1}, {0}};
	const struct {
		int first, unused;
	} window = {10, 0};
	const cl_int2 extra = {{0, 2}};
	reach_context *context = NULL;
	reach_buffer *out = NULL;
	cl_platform_id platform;
	cl_device_id device;
	reach_error err;
	cl_context cl;

	clGetPlatformIDs(1, &platform, NULL);
	clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
	cl = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
	if (reach_context_create(clCreateCommandQueueWithProperties(cl, device, NULL, NULL),
				 REACH_POISON, &context, &err) ||
	    reach_context_set(context, REACH_PARTS_PER_LAUNCH, 3, &err) ||
	    reach_buffer_wrap(context, values, sizeof(values), 0, &out, &err) ||
	    CALL(context, &range, ARGUMENTS, NULL, &err) ||
	    reach_buffer_acquire(out, 0, sizeof(values), REACH_READ, &err))
		return fprintf(stderr, "%s\n", err.message);
	for (int i = 0; i < 4096; i++)
		if (values[i] == 7)
			printf("%d ", i);
	printf("in %d bytes and %d parts\n",
	       (int)reach_context_count(context, REACH_DOWNLOADED_BYTES),
	       (int)reach_context_count(context, REACH_PARTS));
	reach_buffer_free(out);
	reach_context_free(context);
	return 0;
}
