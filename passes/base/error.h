/* Filling in a reach_error. */
#ifndef PASSES_BASE_ERROR_H
#define PASSES_BASE_ERROR_H

#include <clreach/status.h>

/* "err" may be NULL. */
__attribute__((format(printf, 3, 4))) void error_set(reach_error *err, reach_status status,
						     const char *format, ...);

/* Returns the status of a failure that was kept, if there is one, and copies that to "err". */
static inline reach_status error_pass(const reach_error *kept, reach_error *err)
{
	if (kept->status && err)
		*err = *kept;
	return kept->status;
}

/* Evaluates to "status", so that `return fail(...)` ends a function. */
#define fail(err, status, ...) (error_set(err, status, __VA_ARGS__), status)
#define fail_memory(err) fail(err, REACH_ERROR_MEMORY, "out of memory")

#endif
