/* The two ways in: as a layer of the loader, or preloaded in front of a loader without layers. */
#include "runtime-check/layer/calls.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local bool is_own;
static cl_icd_dispatch own, target;
static atomic_bool is_layer, traces;
static pid_t owner; /* the process that has started, until it ends */

static void start(void)
{
	char key[16];

	if (owner || !journal_open())
		return;
	owner = getpid();
	traces = getenv(TRACE_VARIABLE);
	snprintf(key, sizeof(key), "%d", owner);
	journal_write(journal_entry("start", key));
}

/* It makes no call to OpenCL. A child of a fork leaves it to its parent. */
__attribute__((destructor)) static void finish(void)
{
	char key[16];

	if (owner != getpid() || !enter(true))
		return;
	programs_report();
	memory_report();
	snprintf(key, sizeof(key), "%d", owner);
	journal_write(journal_entry("end", key));
	owner = 0;
	leave();
}

static void find_loader(void)
{
	void *loader = is_layer ? NULL : dlopen("libOpenCL.so.1", RTLD_LAZY);

#define X(name) target.name = loader ? (__typeof__(target.name))dlsym(loader, #name) : target.name;
	CALLS(X)
#undef X
	start();
}

const cl_icd_dispatch *next(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, find_loader);
	return &target;
}

bool enter(bool wanted)
{
	if (!wanted || is_own)
		return false;
	pthread_mutex_lock(&lock);
	is_own = owner;
	if (!is_own)
		pthread_mutex_unlock(&lock);
	return is_own;
}

void leave(void)
{
	is_own = false;
	pthread_mutex_unlock(&lock);
}

bool is_tracing(void)
{
	return traces && !is_own;
}

void step_aside(bool aside)
{
	(aside ? pthread_mutex_unlock : pthread_mutex_lock)(&lock);
}

cl_int clGetLayerInfo(cl_layer_info what, size_t room, void *value, size_t *size)
{
	static const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
	const void *answer = what == CL_LAYER_NAME ? (const void *)"clreach" : &version;
	size_t needed = what == CL_LAYER_NAME ? sizeof("clreach") : sizeof(version);

	if ((what != CL_LAYER_NAME && what != CL_LAYER_API_VERSION) || (value && room < needed))
		return CL_INVALID_VALUE;
	if (value)
		memcpy(value, answer, needed);
	if (size)
		*size = needed;
	return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint count, const cl_icd_dispatch *below, cl_uint *own_count,
		   const cl_icd_dispatch **table)
{
	if (!below || !own_count || !table)
		return CL_INVALID_VALUE;
	*own_count = MIN(count, sizeof(own) / sizeof(void *));
	memcpy(&target, below, *own_count * sizeof(void *));
	own = target;
#define X(name) own.name = target.name ? name : NULL;
	CALLS(X)
#undef X
	*table = &own;
	is_layer = true;
	start();
	return CL_SUCCESS;
}

cl_int clInitLayerWithProperties(cl_uint count, const cl_icd_dispatch *below, cl_uint *own_count,
				 const cl_icd_dispatch **table, const cl_properties *properties)
{
	(void)properties;
	return clInitLayer(count, below, own_count, table);
}

cl_int clDeinitLayer(void)
{
	finish();
	return CL_SUCCESS;
}
