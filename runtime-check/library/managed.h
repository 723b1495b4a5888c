/* The objects of level 2. Each counts its references: the user's, and those of other objects. */
#ifndef RUNTIME_CHECK_LIBRARY_MANAGED_H
#define RUNTIME_CHECK_LIBRARY_MANAGED_H

#include "runtime-check/library/coherence.h"
#include "runtime-check/library/launch.h"
#include "runtime-check/trace/tracer.h"

struct reach_context {
	int references;
	unsigned flags;
	cl_command_queue queue;
	cl_context context;
	cl_device_id device;
	uint64_t counts[REACH_LAUNCHES + 1];
	struct watch *watches; /* commands that may yet fail, oldest first */
	struct watch **watch_end;
	reach_error failure; /* of such a command; then the device's results cannot be trusted */
	struct embedded_kernel *embedded;
};

struct reach_program {
	int references;
	reach_context *context;
	char *source, *options;
	cl_program program;
	reach_summary *summary;
	reach_error fallback; /* why it has none */
	struct traced_program traced; /* with REACH_CHECK */
};

struct reach_buffer {
	int references;
	reach_context *context; /* NULL once the user has freed it */
	char *host;
	size_t size;
	bool owns_host, read_only;
	cl_mem mem;
	struct coherence coherence;
	region uploading; /* host bytes that may be read until "last_upload" is complete */
	cl_event last_upload;
	region asked, planned, scratch;
};

/* context.c */

void context_release(reach_context *context);

/* Takes a command's event, and gives it to the caller if "options" asks for it. A command that
 * waits for the caller's events is watched; any other can fail only with its whole queue.
 */
reach_status context_hand_over(reach_context *context, cl_event event, const reach_options *options,
			       const char *what, reach_error *err);

/* Fails if a watched command has. With "wait", waits for them all. */
reach_status context_check(reach_context *context, bool wait, reach_error *err);

/* buffer.c */

void buffer_unreference(reach_buffer *buffer);

/* Makes the bytes current in a memory. Returns once a download is complete; an upload is only
 * enqueued.
 */
reach_status buffer_fetch(reach_buffer *buffer, enum memory to, const region *needed,
			  reach_error *err);

/* Returns once no upload reads these host bytes. */
reach_status buffer_await_uploads(reach_buffer *buffer, const region *r, reach_error *err);

/* embedded.c */
void embedded_free(struct embedded_kernel *list);

#endif
