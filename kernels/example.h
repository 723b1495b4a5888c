/* An example is a problem, and two hosts that solve it: in plain OpenCL, and with clreach. */
#ifndef KERNELS_EXAMPLE_H
#define KERNELS_EXAMPLE_H

#include "kernels/host.h"

enum { MAX_ARRAYS = 5 };

struct example {
	struct host host;
	cl_kernel kernel; /* built, for a host that enqueues it by itself */
	reach_context *reach;
	void *arrays[MAX_ARRAYS];
	size_t sizes[MAX_ARRAYS];
	size_t moved; /* bytes, where "reach" does not count them */
};

extern const struct problem {
	const char *title, *kernel;
	const reach_embedded *program;
} problem;

void make_arrays(struct example *e);
void run_plain(struct example *e);
void run_with_clreach(struct example *e);

void add_floats(struct example *e, int array, size_t count);

/* Creates a buffer for the array, copies all of it there, and makes it a kernel argument. */
cl_mem upload_whole(struct example *e, int array, cl_uint argument);
void download_whole(struct example *e, int array, cl_mem buffer);

#endif
