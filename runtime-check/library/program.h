/* A managed program, as each device of its context has built it. */
#ifndef RUNTIME_CHECK_LIBRARY_PROGRAM_H
#define RUNTIME_CHECK_LIBRARY_PROGRAM_H

#include "runtime-check/library/managed.h"
#include "runtime-check/trace/tracer.h"

struct edition {
	cl_program program; /* NULL if a device other than the first cannot build it */
	reach_error unbuilt;
	reach_summary *summary;
	reach_error fallback; /* why it has none */

	/* The sliced variant is made, and built, when it is first needed. */
	cJSON *variant;
	cl_program sliced;
	reach_error no_variant, no_sliced;
};

struct reach_program {
	atomic_int references;
	reach_context *context;
	char *source, *options;
	struct traced_program traced; /* with REACH_CHECK */
	pthread_mutex_t lock; /* of the sliced variants, and of what kernels take from them */
	struct edition editions[]; /* for each device */
};

/* With the program's lock. These return why it cannot be done, or NULL. */
const char *program_make_sliced(reach_program *p, int device);
const char *program_build_sliced(reach_program *p, int device);

#endif
