/* Copies of regions between a buffer and host memory. */
#ifndef RUNTIME_CHECK_LIBRARY_TRANSFER_H
#define RUNTIME_CHECK_LIBRARY_TRANSFER_H

#include "passes/region/region.h"
#include "runtime-check/library/opencl.h"

struct transfer {
	cl_command_queue queue;
	cl_mem buffer;
	size_t size; /* of the buffer */
	char *host;
	bool uploads, blocks, needs_event;
	cl_uint wait_count;
	const cl_event *wait_list;

	/* Set by transfer_enqueue, also on failure. */
	cl_event last; /* of the last command, which follows all the others; NULL if not needed */
	uint64_t bytes, commands;
};

reach_status transfer_enqueue(struct transfer *t, const region *r, reach_error *err);

/* Closes the gaps that cost less to copy than to skip. */
void transfer_cover(region *out, const region *r);

/* Gives the caller what "options" asks for, and releases "last", which may be NULL. */
reach_status finish_command(cl_command_queue queue, cl_event last, const reach_options *options,
			    reach_error *err);

#endif
