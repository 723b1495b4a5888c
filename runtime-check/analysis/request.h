/* Runs the analyzer, which is a process of its own so that its LLVM never meets a driver's. */
#ifndef RUNTIME_CHECK_ANALYSIS_REQUEST_H
#define RUNTIME_CHECK_ANALYSIS_REQUEST_H

#include <limits.h>

#include "passes/summary/summary.h"

struct request {
	const char *const *paths;
	const char *first_text; /* if set, what the first file holds */
	int path_count;
	const char *options; /* as for clBuildProgram */
	const char *kernel; /* if set, no other is needed */
	const struct macro *macros; /* of the device, in place of Clang's */
	int macro_count;
	bool relations, flat;
	const char *variant; /* "traced" or "sliced" asks for that in place of the summary */
};

struct reply {
	char *output;
	const char *summary; /* within "output" */
	cJSON *about; /* "headers", their paths, and "flat" if it was asked for */
	char *diagnostics; /* in full, also on failure */
};

/* A file of libexec/clreach: beside this code, else beside a clreach command on the PATH. */
bool find_helper(const char *name, char path[PATH_MAX]);

/* The caller frees the reply, also on failure. */
reach_status request_run(const struct request *request, struct reply *reply, reach_error *err);
void reply_free(struct reply *reply);

#endif
