/* The calls that the layer sees. It defines them under their own names, so that it can be
 * preloaded. */
#ifndef RUNTIME_CHECK_LAYER_CALLS_H
#define RUNTIME_CHECK_LAYER_CALLS_H

#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include "runtime-check/layer/layer.h"

#include <CL/cl_layer.h>

/* clang-format off */
#define CALLS(X) \
	X(clCreateBuffer) X(clCreateBufferWithProperties) X(clCreateSubBuffer) X(clCreateImage) \
	X(clCreateImageWithProperties) X(clRetainMemObject) X(clReleaseMemObject) \
	X(clEnqueueReadBuffer) X(clEnqueueWriteBuffer) X(clEnqueueReadBufferRect) \
	X(clEnqueueWriteBufferRect) X(clEnqueueCopyBuffer) X(clEnqueueCopyBufferRect) \
	X(clEnqueueFillBuffer) X(clEnqueueCopyImageToBuffer) X(clEnqueueCopyBufferToImage) \
	X(clEnqueueMapBuffer) X(clEnqueueNativeKernel) X(clCreateProgramWithSource) \
	X(clCreateProgramWithBinary) X(clBuildProgram) X(clCompileProgram) X(clLinkProgram) \
	X(clGetProgramInfo) X(clRetainProgram) X(clReleaseProgram) X(clCreateKernel) \
	X(clCreateKernelsInProgram) X(clCloneKernel) X(clRetainKernel) X(clReleaseKernel) \
	X(clSetKernelArg) X(clSetKernelArgSVMPointer) X(clSetKernelExecInfo) \
	X(clEnqueueNDRangeKernel) X(clEnqueueTask) X(clCreateUserEvent) X(clSetUserEventStatus) \
	X(clSetEventCallback)
/* clang-format on */

/* Where calls go on to. */
const cl_icd_dispatch *next(void);

/* Takes the lock, unless the call is the layer's own or "wanted" is false. */
bool enter(bool wanted);
void leave(void);

/* Runs the statements under the lock, if "wanted" and the call is the program's. */
#define OBSERVE(wanted, ...)         \
	do {                         \
		if (enter(wanted)) { \
			__VA_ARGS__; \
			leave();     \
		}                    \
	} while (0)

/* Whether a launch of this thread is to be traced. */
bool is_tracing(void);

/* Lets other threads in while this one waits for the device. */
void step_aside(bool aside);

#endif
