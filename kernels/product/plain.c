#include "problem.h"

void run_plain(struct example *e)
{
	cl_mem buffers[] = {upload_whole(e, A, 0), upload_whole(e, B, 1), upload_whole(e, C, 2)};
	const int values[] = {A_START, B_START, C_START, BLOCK, ORDER};

	for (int i = 0; i < 5; i++)
		CHECK(clSetKernelArg(e->kernel, 3 + i, sizeof(int), &values[i]));
	host_launch(&e->host, e->kernel, &block);
	download_whole(e, C, buffers[C]);
	for (int i = A; i <= C; i++)
		clReleaseMemObject(buffers[i]);
}
