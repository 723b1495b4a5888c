#include "problem.h"

void run_plain(struct example *e)
{
	cl_mem buffers[Y + 1];

	for (int i = COLUMNS; i <= Y; i++)
		buffers[i] = upload_whole(e, i, i);
	CHECK(clSetKernelArg(e->kernel, 4, sizeof(int), &(int){ROWS}));
	CHECK(clSetKernelArg(e->kernel, 5, sizeof(int), &(int){PER_ROW}));
	host_launch(&e->host, e->kernel, &block);
	download_whole(e, Y, buffers[Y]);
	for (int i = COLUMNS; i <= Y; i++)
		clReleaseMemObject(buffers[i]);
}
