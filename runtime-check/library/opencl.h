/* Calling OpenCL. */
#ifndef RUNTIME_CHECK_LIBRARY_OPENCL_H
#define RUNTIME_CHECK_LIBRARY_OPENCL_H

#include <clreach/clreach.h>

#include "passes/base/error.h"
#include "passes/summary/source.h"

/* REACH_OK for CL_SUCCESS; else an error that names the call. */
reach_status opencl_status(cl_int code, const char *call, reach_error *err);

#define CALL(err, function, ...) opencl_status(function(__VA_ARGS__), #function, err)

/* The caller frees *text. "device" is NULL for what does not depend on one. */
reach_status program_text(cl_program program, cl_device_id device, cl_uint what, char **text,
			  reach_error *err);

/* The caller releases *out. A build error's message is the driver's log. */
reach_status program_build(cl_context context, cl_device_id device, const char *source,
			   const char *options, cl_program *out, reach_error *err);

/* A hash of what identifies the device and its driver, and of texts that a NULL ends. */
struct hash device_key(cl_device_id device, const char *const *texts);

/* Refuses what is not in "allowed". */
reach_status check_flags(unsigned flags, unsigned allowed, reach_error *err);

#define REQUIRE(err, pointer) \
	((pointer) ? REACH_OK \
		   : fail(err, REACH_ERROR_ARGUMENT, "%s: '%s' is NULL", __func__, #pointer))

/* For the handle that a call gives out. */
#define CLEAR(err, out) ((out) ? (*(out) = NULL, REACH_OK) : REQUIRE(err, out))

#endif
