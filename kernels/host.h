/* The OpenCL set-up that the examples, the benchmarks and the tests share. A failure ends the
 * program.
 */
#ifndef KERNELS_HOST_H
#define KERNELS_HOST_H

#include <clreach/clreach.h>

struct host {
	cl_device_id device;
	cl_context context;
	cl_command_queue queue;
	char name[256];
};

/* The first device whose name holds $CLREACH_DEVICE; without that, a GPU if there is one. */
struct host host_open(void);

/* The first of that type whose name holds "wanted", or NULL; and a context and a queue of its own.
 */
cl_device_id host_find(cl_device_type type, const char *wanted);
struct host host_on(cl_device_id device);

void host_close(const struct host *host);
cl_kernel host_kernel(const struct host *host, const char *source, const char *options,
		      const char *name);
cl_mem host_buffer(const struct host *host, size_t size);
void host_launch(const struct host *host, cl_kernel kernel, const reach_range *range);

/* Page-aligned, and filled with small whole floats that "seed" decides. */
float *host_floats(size_t count, unsigned seed);
double host_seconds(void);

/* For the calls that MUST is given. */
extern reach_error host_error;

__attribute__((noreturn)) void host_fail(const char *what, const char *why);
void host_check(cl_int status, const char *call);

#define CHECK(call) host_check(call, #call)
#define MUST(call) ((call) ? host_fail(#call, host_error.message) : (void)0)

#endif
