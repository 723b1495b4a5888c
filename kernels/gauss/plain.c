#include "problem.h"

void run_plain(struct example *e)
{
	cl_mem matrix = host_buffer(&e->host, e->sizes[MATRIX]);
	float *a = e->arrays[MATRIX];

	CHECK(clSetKernelArg(e->kernel, 0, sizeof(cl_mem), &matrix));
	CHECK(clSetKernelArg(e->kernel, 1, sizeof(int), &(int){ORDER}));
	for (int step = 0; step < ORDER - 1; step++) {
		swap_rows(a, step, find_pivot(a, step));
		CHECK(clEnqueueWriteBuffer(e->host.queue, matrix, CL_FALSE, 0, e->sizes[MATRIX], a,
					   0, NULL, NULL));
		e->moved += e->sizes[MATRIX];
		CHECK(clSetKernelArg(e->kernel, 2, sizeof(int), &step));
		host_launch(&e->host, e->kernel, &everything);
		download_whole(e, MATRIX, matrix);
	}
	clReleaseMemObject(matrix);
}
