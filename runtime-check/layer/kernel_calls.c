/* The calls that make programs and kernels, and launch them. */
#include "runtime-check/layer/calls.h"

#include <pthread.h>
#include <stdlib.h>

/* One launch is traced at a time. This is taken before the layer's own lock. */
static pthread_mutex_t trace_lock = PTHREAD_MUTEX_INITIALIZER;
static int open_gates; /* user events that are not set */
static _Thread_local int callbacks; /* that this thread is in, where it must not wait */

/* The record changes first: after a release, another thread may get the same handle. */
#define COUNTED(type, suffix)                             \
	cl_int clRetain##suffix(type handle)              \
	{                                                 \
		OBSERVE(true, handle_retain(handle, 1));  \
		return next()->clRetain##suffix(handle);  \
	}                                                 \
	cl_int clRelease##suffix(type handle)             \
	{                                                 \
		OBSERVE(true, handle_retain(handle, -1)); \
		return next()->clRelease##suffix(handle); \
	}

COUNTED(cl_mem, MemObject)
COUNTED(cl_program, Program)
COUNTED(cl_kernel, Kernel)

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **texts,
				     const size_t *lengths, cl_int *code)
{
	cl_program made = next()->clCreateProgramWithSource(context, count, texts, lengths, code);

	OBSERVE(made, program_from_source(made, context, count, texts, lengths));
	return made;
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint count, const cl_device_id *devices,
				     const size_t *sizes, const unsigned char **binaries,
				     cl_int *codes, cl_int *code)
{
	cl_program made = next()->clCreateProgramWithBinary(context, count, devices, sizes,
							    binaries, codes, code);

	OBSERVE(made, program_from_binary(made, context, binaries[0], sizes[0]));
	return made;
}

/* The options are noted first, as the callback may already launch. */
cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id *devices,
		      const char *options, void (*done)(cl_program, void *), void *user)
{
	OBSERVE(next(), program_compile(program, options, 0, NULL, NULL));
	return next()->clBuildProgram(program, count, devices, options, done, user);
}

cl_int clCompileProgram(cl_program program, cl_uint count, const cl_device_id *devices,
			const char *options, cl_uint header_count, const cl_program *headers,
			const char **names, void (*done)(cl_program, void *), void *user)
{
	OBSERVE(next() && (!header_count || (headers && names)),
		program_compile(program, options, header_count, headers, names));
	return next()->clCompileProgram(program, count, devices, options, header_count, headers,
					names, done, user);
}

cl_program clLinkProgram(cl_context context, cl_uint count, const cl_device_id *devices,
			 const char *options, cl_uint part_count, const cl_program *parts,
			 void (*done)(cl_program, void *), void *user, cl_int *code)
{
	cl_program made = next()->clLinkProgram(context, count, devices, options, part_count, parts,
						done, user, code);

	OBSERVE(made, program_from_parts(made, part_count, parts));
	return made;
}

cl_int clGetProgramInfo(cl_program program, cl_program_info what, size_t room, void *value,
			size_t *size)
{
	cl_int code = next()->clGetProgramInfo(program, what, room, value, size);

	OBSERVE(!code && value && what == CL_PROGRAM_BINARIES,
		program_save_binaries(program, value));
	return code;
}

cl_kernel clCreateKernel(cl_program program, const char *name, cl_int *code)
{
	cl_kernel made = next()->clCreateKernel(program, name, code);

	OBSERVE(made, kernel_create(made, NULL));
	return made;
}

cl_int clCreateKernelsInProgram(cl_program program, cl_uint room, cl_kernel *kernels,
				cl_uint *count)
{
	cl_uint made = 0;
	cl_int code =
		next()->clCreateKernelsInProgram(program, room, kernels, count ? count : &made);

	for (cl_uint i = 0; !code && kernels && i < (count ? *count : made); i++)
		OBSERVE(true, kernel_create(kernels[i], NULL));
	return code;
}

cl_kernel clCloneKernel(cl_kernel original, cl_int *code)
{
	cl_kernel made = next()->clCloneKernel(original, code);

	OBSERVE(made, kernel_create(made, kernel_find(original)));
	return made;
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
	cl_int code = next()->clSetKernelArg(kernel, index, size, value);

	OBSERVE(!code, kernel_set_arg(kernel, index, size, value, false));
	return code;
}

cl_int clSetKernelArgSVMPointer(cl_kernel kernel, cl_uint index, const void *pointer)
{
	cl_int code = next()->clSetKernelArgSVMPointer(kernel, index, pointer);

	OBSERVE(!code, kernel_set_arg(kernel, index, sizeof(pointer), &pointer, true));
	return code;
}

cl_int clSetKernelExecInfo(cl_kernel kernel, cl_kernel_exec_info what, size_t size,
			   const void *value)
{
	cl_int code = next()->clSetKernelExecInfo(kernel, what, size, value);

	OBSERVE(!code, if (kernel_find(kernel)) kernel_find(kernel)->uses_pointers = true);
	return code;
}

cl_event clCreateUserEvent(cl_context context, cl_int *code)
{
	cl_event made = next()->clCreateUserEvent(context, code);

	OBSERVE(made, open_gates++);
	return made;
}

cl_int clSetUserEventStatus(cl_event event, cl_int status)
{
	cl_int code = next()->clSetUserEventStatus(event, status);

	OBSERVE(!code, open_gates--);
	return code;
}

struct callback {
	void (*function)(cl_event, cl_int, void *);
	void *user;
};

static void call_back(cl_event event, cl_int status, void *held)
{
	struct callback callback = *(struct callback *)held;

	free(held);
	callbacks++;
	callback.function(event, status, callback.user);
	callbacks--;
}

cl_int clSetEventCallback(cl_event event, cl_int when, void (*function)(cl_event, cl_int, void *),
			  void *user)
{
	struct callback *held = next() && is_tracing() && function ? malloc(sizeof(*held)) : NULL;
	cl_int code;

	if (!held)
		return next()->clSetEventCallback(event, when, function, user);
	*held = (struct callback){function, user};
	code = next()->clSetEventCallback(event, when, call_back, held);
	if (code)
		free(held);
	return code;
}

/* Returns false if nothing was launched. */
static bool launch_traced(struct attempt *a, cl_uint wait_count, const cl_event *wait_list,
			  cl_event *event)
{
	struct tracer *t = launch_tracer(a, callbacks	  ? "it is made in a callback"
					    : a->is_gated ? "it may wait for a user event"
							  : NULL);
	reach_status launched, collected = REACH_OK;
	reach_error err;
	cl_event done;

	if (!t)
		return false;
	step_aside(true);
	launched = tracer_enqueue(t, a->queue, &a->range, wait_count, wait_list, &done, &err);
	if (!launched)
		collected = tracer_collect(t, a->queue, done, &err);
	step_aside(false);
	if (launched || collected)
		subject_count(a->subject, UNTRACED, err.message);
	if (launched)
		return false;
	launch_end(a, collected ? NULL : t);
	if (event)
		*event = done;
	else
		clReleaseEvent(done);
	return true;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dims,
			      const size_t *offset, const size_t *global, const size_t *local,
			      cl_uint wait_count, const cl_event *wait_list, cl_event *event)
{
	const cl_icd_dispatch *below = next();
	struct attempt a = {.queue = queue, .range = {.dims = dims}};
	bool traced = false, wants_trace = is_tracing(), serial = wants_trace && !callbacks;
	cl_int code;

	for (cl_uint d = 0; global && d < MIN(dims, 3); d++) {
		a.range.global[d] = global[d];
		a.range.local[d] = local ? local[d] : 0;
		a.range.offset[d] = offset ? offset[d] : 0;
	}
	if (serial)
		pthread_mutex_lock(&trace_lock);
	if (enter(true)) {
		a.kernel = kernel_find(kernel);
		a.is_gated = open_gates > 0;
		launch_begin(&a);
		traced = wants_trace && launch_traced(&a, wait_count, wait_list, event);
		if (!traced)
			launch_end(&a, NULL);
		leave();
	}
	if (serial)
		pthread_mutex_unlock(&trace_lock);
	code = traced ? CL_SUCCESS
		      : below->clEnqueueNDRangeKernel(queue, kernel, dims, offset, global, local,
						      wait_count, wait_list, event);
	OBSERVE(code, launch_retract(&a));
	return code;
}

cl_int clEnqueueTask(cl_command_queue queue, cl_kernel kernel, cl_uint wait_count,
		     const cl_event *wait_list, cl_event *event)
{
	return clEnqueueNDRangeKernel(queue, kernel, 1, NULL, (size_t[]){1}, (size_t[]){1},
				      wait_count, wait_list, event);
}
