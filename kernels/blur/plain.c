#include "problem.h"

void run_plain(struct example *e)
{
	cl_mem in = upload_whole(e, IN, 0), out = upload_whole(e, OUT, 1);

	CHECK(clSetKernelArg(e->kernel, 2, sizeof(int), &(int){WIDTH}));
	CHECK(clSetKernelArg(e->kernel, 3, sizeof(int), &(int){HEIGHT}));
	host_launch(&e->host, e->kernel, &region);
	download_whole(e, OUT, out);
	clReleaseMemObject(in);
	clReleaseMemObject(out);
}
