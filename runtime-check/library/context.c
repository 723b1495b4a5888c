#include <stdlib.h>

#include "runtime-check/library/managed.h"
#include "runtime-check/library/transfer.h"

struct watch {
	struct watch *next;
	cl_event event;
	const char *what;
};

reach_status reach_context_create(cl_command_queue queue, unsigned flags, reach_context **out,
				  reach_error *err)
{
	cl_command_queue_properties properties;
	cl_device_id device;
	cl_context owner;
	reach_context *c;

	if (CLEAR(err, out) || REQUIRE(err, queue) ||
	    check_flags(flags, REACH_POISON | REACH_CHECK, err))
		return REACH_ERROR_ARGUMENT;
	if (CALL(err, clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES, sizeof(properties),
		 &properties, NULL) ||
	    CALL(err, clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &owner,
		 NULL) ||
	    CALL(err, clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device,
		 NULL))
		return REACH_ERROR_OPENCL;
	if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
		return fail(err, REACH_ERROR_ARGUMENT, "a context needs an in-order queue");
	c = malloc(sizeof(*c));
	if (!c)
		return fail_memory(err);
	*c = (reach_context){.references = 1,
			     .flags = flags,
			     .queue = queue,
			     .context = owner,
			     .device = device,
			     .watch_end = &c->watches};
	clRetainCommandQueue(queue);
	*out = c;
	return REACH_OK;
}

static void drop_watch(reach_context *c)
{
	struct watch *oldest = c->watches;

	c->watches = oldest->next;
	if (!c->watches)
		c->watch_end = &c->watches;
	clReleaseEvent(oldest->event);
	free(oldest);
}

void context_release(reach_context *context)
{
	if (--context->references)
		return;
	while (context->watches)
		drop_watch(context);
	clReleaseCommandQueue(context->queue);
	free(context);
}

void reach_context_free(reach_context *context)
{
	if (!context)
		return;
	embedded_free(context->embedded);
	context->embedded = NULL;
	context_release(context);
}

uint64_t reach_context_count(const reach_context *context, reach_counter counter)
{
	return context && (unsigned)counter <= REACH_LAUNCHES ? context->counts[counter] : 0;
}

reach_status context_hand_over(reach_context *context, cl_event event, const reach_options *options,
			       const char *what, reach_error *err)
{
	struct watch *watch = options->wait_count ? malloc(sizeof(*watch)) : NULL;

	if (options->wait_count && !watch) {
		clReleaseEvent(event);
		error_set(&context->failure, REACH_ERROR_MEMORY, "out of memory");
		return fail_memory(err);
	}
	if (watch) {
		*watch = (struct watch){NULL, event, what};
		clRetainEvent(event);
		*context->watch_end = watch;
		context->watch_end = &watch->next;
	}
	return finish_command(context->queue, event, options, err);
}

reach_status context_check(reach_context *context, bool wait, reach_error *err)
{
	while (context->watches && !context->failure.status) {
		cl_event event = context->watches->event;
		cl_int code = wait ? clWaitForEvents(1, &event) : CL_SUCCESS, state;

		if (CALL(err, clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS,
			 sizeof(state), &state, NULL))
			return REACH_ERROR_OPENCL;
		if (state > CL_COMPLETE)
			return opencl_status(code, "clWaitForEvents", err);
		opencl_status(state, context->watches->what, &context->failure);
		drop_watch(context);
	}
	if (context->failure.status && err)
		*err = context->failure;
	return context->failure.status;
}
