/* Managed launches. */
#include <stdlib.h>

#include "runtime-check/library/managed.h"
#include "runtime-check/library/transfer.h"

enum { PREFERRED_GROUP_SIZE = 256 };

struct reach_kernel {
	reach_program *program;
	reach_launch *launch;
	struct tracer *tracer; /* with REACH_CHECK */
	reach_buffer **buffers; /* for each argument */
	size_t max_group_size, max_local[3];
};

static reach_status complete(reach_kernel *k, const char *name, reach_error *err)
{
	reach_program *p = k->program;
	size_t max_local[16] = {1, 1, 1};
	const struct model *model;
	reach_status status;
	cl_int code;
	cl_kernel kernel = clCreateKernel(p->program, name, &code);

	if (code == CL_INVALID_KERNEL_NAME && p->summary &&
	    summary_find(&p->summary->summary, name, &model, err))
		return REACH_ERROR_ARGUMENT;
	if (code)
		return opencl_status(code, "clCreateKernel", err);
	status = launch_of_kernel(p->summary, p->fallback.message, kernel, &k->launch, err);
	clReleaseKernel(kernel);
	if (status)
		return status;
	k->buffers = calloc(k->launch->arg_count + 1, sizeof(reach_buffer *));
	if (!k->buffers)
		return fail_memory(err);
	if (CALL(err, clGetKernelWorkGroupInfo, kernel, p->context->device,
		 CL_KERNEL_WORK_GROUP_SIZE, sizeof(size_t), &k->max_group_size, NULL) ||
	    CALL(err, clGetDeviceInfo, p->context->device, CL_DEVICE_MAX_WORK_ITEM_SIZES,
		 sizeof(max_local), max_local, NULL))
		return REACH_ERROR_OPENCL;
	for (int d = 0; d < 3; d++)
		k->max_local[d] = max_local[d];
	return p->traced.variant ? tracer_create(&p->traced, name, &k->tracer, err) : REACH_OK;
}

reach_status reach_kernel_create(reach_program *program, const char *name, reach_kernel **out,
				 reach_error *err)
{
	reach_status status;
	reach_kernel *k;

	if (CLEAR(err, out) || REQUIRE(err, program) || REQUIRE(err, name))
		return REACH_ERROR_ARGUMENT;
	k = calloc(1, sizeof(*k));
	if (!k)
		return fail_memory(err);
	k->program = program;
	program->references++;
	status = complete(k, name, err);
	if (status)
		reach_kernel_free(k);
	else
		*out = k;
	return status;
}

void reach_kernel_free(reach_kernel *kernel)
{
	if (!kernel)
		return;
	for (cl_uint i = 0; kernel->buffers && i < kernel->launch->arg_count; i++)
		buffer_unreference(kernel->buffers[i]);
	free(kernel->buffers);
	tracer_free(kernel->tracer);
	reach_launch_free(kernel->launch);
	reach_program_free(kernel->program);
	free(kernel);
}

const char *reach_kernel_fallback(const reach_kernel *kernel)
{
	return kernel ? reach_launch_fallback(kernel->launch) : NULL;
}

static void remember(reach_kernel *k, cl_uint index, reach_buffer *buffer)
{
	if (buffer)
		buffer->references++;
	buffer_unreference(k->buffers[index]);
	k->buffers[index] = buffer;
}

reach_status reach_kernel_set_arg(reach_kernel *kernel, cl_uint index, size_t size,
				  const void *value, reach_error *err)
{
	reach_status status = kernel ? reach_launch_set_arg(kernel->launch, index, size, value, err)
				     : REQUIRE(err, kernel);

	if (!status)
		remember(kernel, index, NULL);
	if (!status && kernel->tracer)
		status = tracer_set_arg(kernel->tracer, index, size, value, 0, err);
	return status;
}

reach_status reach_kernel_set_buffer(reach_kernel *kernel, cl_uint index, reach_buffer *buffer,
				     reach_error *err)
{
	reach_status status;

	if (REQUIRE(err, kernel))
		return REACH_ERROR_ARGUMENT;
	if (buffer && buffer->context != kernel->program->context)
		return fail(err, REACH_ERROR_ARGUMENT,
			    "the buffer for argument %u belongs to another context", index);
	if (buffer && index < kernel->launch->arg_count && kernel->buffers[index] == buffer &&
	    kernel->launch->args[index].is_set)
		return REACH_OK;
	status = reach_launch_set_buffer(kernel->launch, index, buffer ? buffer->mem : NULL, err);
	if (!status)
		remember(kernel, index, buffer);
	if (!status && kernel->tracer)
		status = tracer_set_arg(kernel->tracer, index, sizeof(cl_mem),
					buffer ? &buffer->mem : NULL, buffer ? buffer->size : 0,
					err);
	return status;
}

/* A footprint that depends on the local size is exact only if that is known. */
static void choose_local(const reach_kernel *k, reach_range *range)
{
	const struct model *m = k->launch->core ? k->launch->core->model : NULL;
	size_t room = MIN(k->max_group_size, PREFERRED_GROUP_SIZE);

	if (range->local[0] || !m || (!m->required_local[0] && !(m->inputs & INPUTS_OF_GROUPS)))
		return;
	for (cl_uint d = 0; d < MIN(range->dims, 3); d++) {
		size_t size = MAX(MIN(MIN(room, k->max_local[d]), range->global[d]), 1);

		while (range->global[d] % size)
			size--;
		room /= size;
		range->local[d] = m->required_local[d] ? m->required_local[d] : size;
	}
}

static reach_status check_buffer(reach_kernel *k, cl_uint index, reach_error *err)
{
	reach_buffer *b = k->buffers[index];

	if (!b->context)
		return fail(err, REACH_ERROR_ARGUMENT, "the buffer for argument %u has been freed",
			    index);
	if (b->read_only && reach_launch_region(k->launch, index, REACH_SET_MUST_WRITE)->count)
		return fail(err, REACH_ERROR_ARGUMENT,
			    "the kernel writes to argument %u, which is a read-only buffer", index);
	for (enum memory in = MEMORY_HOST; in < MEMORY_COUNT; in++)
		if (coherence_conflicts(&b->coherence, in,
					reach_launch_region(k->launch, index, REACH_SET_READ),
					false) ||
		    coherence_conflicts(&b->coherence, in,
					reach_launch_region(k->launch, index, REACH_SET_WRITE),
					true))
			return fail(err, REACH_ERROR_BUSY,
				    "the launch reaches bytes of argument %u that are %s first",
				    index,
				    in == MEMORY_HOST ? "acquired: release them"
						      : "lent: reclaim them");
	return REACH_OK;
}

/* After a contradiction the device's bytes cannot be trusted, so the context fails for good. */
static reach_status check(reach_kernel *k, cl_event event, reach_error *err)
{
	reach_context *c = k->program->context;
	reach_status status = tracer_collect(k->tracer, c->queue, event, &c->failure);

	if (!status)
		status = tracer_judge(k->tracer, k->launch->core, &c->failure);
	if (status && err)
		*err = c->failure;
	if (status == REACH_ERROR_BOUNDS)
		c->failure.status = REACH_OK;
	if (status)
		clReleaseEvent(event);
	return status;
}

/* The table changes only once the driver has taken the launch. */
static reach_status enqueue(reach_kernel *k, const reach_range *range, const reach_options *options,
			    reach_error *err)
{
	reach_context *c = k->program->context;
	bool needs_event = options->event || options->wait_count || k->tracer;
	cl_event event;
	reach_status status =
		k->tracer ? tracer_enqueue(k->tracer, c->queue, range, options->wait_count,
					   options->wait_list, &event, err)
			  : CALL(err, clEnqueueNDRangeKernel, c->queue, k->launch->kernel,
				 range->dims, range->offset, range->global,
				 range->local[0] ? range->local : NULL, options->wait_count,
				 options->wait_list, needs_event ? &event : NULL);

	if (status)
		return status;
	c->counts[REACH_LAUNCHES]++;
	for (cl_uint i = 0; i < k->launch->arg_count; i++)
		if (k->buffers[i] && !k->buffers[i]->read_only)
			coherence_written(&k->buffers[i]->coherence, MEMORY_DEVICE,
					  reach_launch_region(k->launch, i, REACH_SET_WRITE));
	status = k->tracer ? check(k, event, err) : REACH_OK;
	return needs_event && !status ? context_hand_over(c, event, options,
							  "an earlier clEnqueueNDRangeKernel", err)
				      : status;
}

reach_status reach_kernel_launch(reach_kernel *kernel, const reach_range *range,
				 const reach_options *options, reach_error *err)
{
	static const reach_options defaults;
	reach_status status;
	reach_range chosen;

	if (REQUIRE(err, kernel) || REQUIRE(err, range))
		return REACH_ERROR_ARGUMENT;
	options = options ? options : &defaults;
	chosen = *range;
	choose_local(kernel, &chosen);
	status = context_check(kernel->program->context, false, err);
	if (!status)
		status = reach_launch_evaluate(kernel->launch, &chosen, options->flags, err);
	for (cl_uint d = 0; !status && d < chosen.dims; d++)
		if (!chosen.global[d]) /* which drivers before OpenCL 2.1 refuse */
			return finish_command(kernel->program->context->queue, NULL, options, err);
	for (cl_uint i = 0; i < kernel->launch->arg_count && !status; i++)
		if (kernel->buffers[i])
			status = check_buffer(kernel, i, err);
	for (cl_uint i = 0; i < kernel->launch->arg_count && !status; i++)
		if (kernel->buffers[i])
			status = buffer_fetch(
				kernel->buffers[i], MEMORY_DEVICE,
				reach_launch_region(kernel->launch, i, REACH_SET_UPLOAD), err);
	return status ? status : enqueue(kernel, &chosen, options, err);
}
