#include "problem.h"

void run_plain(struct example *e)
{
	cl_mem fields[] = {upload_whole(e, EVEN, 0), upload_whole(e, ODD, 1)};

	CHECK(clSetKernelArg(e->kernel, 2, sizeof(int), &(int){EDGE}));
	for (int step = 0; step < STEPS; step++) {
		int to = !(step % 2);

		CHECK(clSetKernelArg(e->kernel, 0, sizeof(cl_mem), &fields[!to]));
		CHECK(clSetKernelArg(e->kernel, 1, sizeof(cl_mem), &fields[to]));
		host_launch(&e->host, e->kernel, &interior);
		download_whole(e, to, fields[to]);
		record_face(e, step, e->arrays[to]);
	}
	clReleaseMemObject(fields[EVEN]);
	clReleaseMemObject(fields[ODD]);
}
