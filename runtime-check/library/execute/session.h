/* Where the planner's steps go, for one launch or one hold. All of this needs the context's lock.
 */
#ifndef RUNTIME_CHECK_LIBRARY_EXECUTE_SESSION_H
#define RUNTIME_CHECK_LIBRARY_EXECUTE_SESSION_H

#include "runtime-check/library/execute/task.h"

enum route {
	ROUTE_CALLER, /* to the caller's queue, by the caller, while there are no jobs */
	ROUTE_WAITING, /* the same for downloads, each of which the caller waits for without the
			  lock */
	ROUTE_BATCH, /* to one queue of the context's, by a job; the jobs wait for it together */
	ROUTE_LANES /* to the executor, by a job, which waits for it */
};

struct session {
	enum route route;
	int device; /* of all steps, unless they go to the lanes */

	bool has_waited;

	/* On the caller's route. */
	const reach_options *options; /* for a launch */

	cl_event last, launched; /* of the last download and of the launch, or NULL; the caller
				    releases them */
};

/* These two may let go of the lock, if the route is a job's. The caller ends a session
 * that could not begin, too. Ending returns "status", or else what went wrong in the lanes.
 */
reach_status session_begin(reach_context *c, enum route route, int device, reach_error *err);
reach_status session_end(reach_context *c, reach_status status, reach_error *err);

/* Lets go of the lock, and waits for what batches have enqueued. */
reach_status session_drain(reach_context *c, reach_error *err);

/* The planner's "take". */
reach_status session_take(void *context, const struct step *step, reach_error *err);

#endif
