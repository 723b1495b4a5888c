/* Every argument and result of these functions is an integer or a pointer, and so passes as a word.
 * That lets one definition serve them all, in a file that does not see their declarations.
 */
#include "tests/faults.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef intptr_t word;

enum { SNAPSHOTS = 4096, SNAPSHOT_BYTES = 4096 };

enum { WORDS = 14, MAX_PLACES = 512, CALLS_OF_A_PLACE = 3, MAX_KEPT = 16 };
enum {
	OUT_OF_RESOURCES = -5,
	DEVICE_TYPE = 0x1000,
	DEVICE_TYPE_GPU = 4,
	SLOW_BYTES_A_MICROSECOND = 700
};

/* CREATES returns an object, and its status through argument "at". ENQUEUES may give an event
 * there. */
enum manner { ASKS, CREATES, MAPS, ENQUEUES, RETAINS, RELEASES };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static struct {
	long left, live, pinned_bytes;
	const char *struck;
	struct {
		const void *address;
		int calls[2];
	} places[MAX_PLACES];
	bool samples, poses, absorbs;
	long absorbed;
	word spoiled_context, spoiled_program;
	struct {
		word start, end;
	} mapped[MAX_KEPT];
} state;

void faults_arm(long number, bool samples)
{
	pthread_mutex_lock(&lock);
	memset(state.places, 0, sizeof(state.places));
	state.left = number;
	state.samples = samples;
	state.struck = NULL;
	pthread_mutex_unlock(&lock);
}

const char *faults_disarm(void)
{
	const char *struck;

	pthread_mutex_lock(&lock);
	state.left = 0;
	struck = state.struck;
	pthread_mutex_unlock(&lock);
	return struck;
}

static long add(long *counter, long more)
{
	pthread_mutex_lock(&lock);
	more = *counter += more;
	pthread_mutex_unlock(&lock);
	return more;
}

long faults_live_objects(void)
{
	return add(&state.live, 0);
}

long faults_pinned_bytes(void)
{
	return add(&state.pinned_bytes, 0);
}

void faults_pose_as_gpu(bool poses)
{
	state.poses = poses;
}

long faults_absorb_failures(bool absorbs)
{
	long count = add(&state.absorbed, 0);

	add(&state.absorbed, -count);
	state.absorbs = absorbs;
	return count;
}

void faults_spoil_builds(const void *context)
{
	state.spoiled_context = (word)context;
	state.spoiled_program = 0;
}

static bool strikes(const char *name, const void *place)
{
	bool does;
	int at = 0;

	pthread_mutex_lock(&lock);
	while (at < MAX_PLACES - 1 && state.places[at].address && state.places[at].address != place)
		at++;
	state.places[at].address = place;
	does = (!state.samples ||
		state.places[at].calls[gettid() == getpid()]++ < CALLS_OF_A_PLACE) &&
	       !--state.left;
	state.struck = does ? name : state.struck;
	pthread_mutex_unlock(&lock);
	return does;
}

/* Replaces the mapping that starts at "old". */
static void note_mapping(word old, word start, word size)
{
	pthread_mutex_lock(&lock);
	for (int i = 0; i < MAX_KEPT; i++) {
		if (state.mapped[i].start != old)
			continue;
		state.mapped[i].start = start;
		state.mapped[i].end = start + size;
		break;
	}
	pthread_mutex_unlock(&lock);
}

static void copy_like_a_gpu(word host, word bytes)
{
	bool is_pinned = false;

	pthread_mutex_lock(&lock);
	for (int i = 0; i < MAX_KEPT; i++)
		is_pinned |= state.mapped[i].start <= host && host < state.mapped[i].end;
	state.pinned_bytes += is_pinned ? bytes : 0;
	pthread_mutex_unlock(&lock);
	if (!is_pinned)
		usleep(200 + bytes / SLOW_BYTES_A_MICROSECOND);
}

/* NOLINTBEGIN(performance-no-int-to-ptr) */
static void pose(const char *name, const word *a, word result)
{
	if (!strcmp(name, "clGetDeviceInfo") && (int)a[1] == DEVICE_TYPE) {
		*(uint64_t *)a[3] = DEVICE_TYPE_GPU;
	} else if (!strcmp(name, "clEnqueueMapBuffer")) {
		note_mapping(0, result, a[5]);
	} else if (!strcmp(name, "clEnqueueUnmapMemObject")) {
		note_mapping(a[2], 0, 0);
	} else if (!strcmp(name, "clEnqueueWriteBuffer") || !strcmp(name, "clEnqueueReadBuffer")) {
		copy_like_a_gpu(a[5], a[4]);
	} else if (!strcmp(name, "clEnqueueWriteBufferRect") ||
		   !strcmp(name, "clEnqueueReadBufferRect")) {
		const word *extent = (const word *)a[5];

		copy_like_a_gpu(a[10], extent[0] * extent[1] * extent[2]);
	}
}

/* As NVIDIA's driver does, it reads the bytes of a small upload when that is enqueued. */
static word snapshot(word host, word bytes)
{
	static char arena[SNAPSHOTS][SNAPSHOT_BYTES];
	static long taken;

	return bytes > SNAPSHOT_BYTES
		       ? host
		       : (word)memcpy(arena[add(&taken, 1) % SNAPSHOTS], (void *)host, bytes);
}

static word call(const char *name, enum manner manner, int at, word *a, const void *place)
{
	word (*real)(word, word, word, word, word, word, word, word, word, word, word, word, word,
		     word) = dlsym(RTLD_NEXT, name);
	bool fails = strikes(name, place), gives_pointer = manner == CREATES || manner == MAPS;
	word result, host = a[5];

	fails |= !strcmp(name, "clBuildProgram") && a[0] == state.spoiled_program;
	/* There is no undoing a release that fails, so here it only says that it has. */
	if (fails && manner != RELEASES) {
		if (gives_pointer && a[at])
			*(int *)a[at] = OUT_OF_RESOURCES;
		return gives_pointer ? 0 : OUT_OF_RESOURCES;
	}
	add(&state.live, manner == RELEASES ? -1 : 0);
	if (state.absorbs && !strcmp(name, "clSetUserEventStatus") && (int)a[1] < 0) {
		add(&state.absorbed, 1);
		a[1] = 0;
	}
	if (state.poses && !strcmp(name, "clEnqueueWriteBuffer"))
		a[5] = snapshot(a[5], a[4]);
	result = real(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11],
		      a[12], a[13]);
	if (manner == CREATES
		    ? result
		    : !(int)result && (manner == RETAINS || (manner == ENQUEUES && a[at])))
		add(&state.live, 1);
	if (!strcmp(name, "clCreateProgramWithSource") && state.spoiled_context)
		state.spoiled_program = a[0] == state.spoiled_context ? result : 0;
	a[5] = host;
	if (state.poses)
		pose(name, a, result);
	return fails ? OUT_OF_RESOURCES : result;
}
/* NOLINTEND(performance-no-int-to-ptr) */

/* The words past a function's own arguments are whatever the caller's stack holds. */
#define STAND_IN(name, manner, at)                                                              \
	__attribute__((visibility("default"), no_sanitize("address", "thread"))) word name(     \
		word a, word b, word c, word d, word e, word f, word g, word h, word i, word j, \
		word k, word l, word m, word n)                                                 \
	{                                                                                       \
		return call(#name, manner, at,                                                  \
			    (word[WORDS]){a, b, c, d, e, f, g, h, i, j, k, l, m, n},            \
			    __builtin_return_address(0));                                       \
	}

/* clang-format off */
STAND_IN(clBuildProgram, ASKS, 0) STAND_IN(clFinish, ASKS, 0) STAND_IN(clFlush, ASKS, 0)
STAND_IN(clGetCommandQueueInfo, ASKS, 0) STAND_IN(clGetDeviceInfo, ASKS, 0)
STAND_IN(clGetEventInfo, ASKS, 0) STAND_IN(clGetEventProfilingInfo, ASKS, 0)
STAND_IN(clGetKernelInfo, ASKS, 0) STAND_IN(clGetKernelWorkGroupInfo, ASKS, 0)
STAND_IN(clGetMemObjectInfo, ASKS, 0) STAND_IN(clGetProgramInfo, ASKS, 0)
STAND_IN(clGetProgramBuildInfo, ASKS, 0) STAND_IN(clSetKernelArg, ASKS, 0)
STAND_IN(clSetUserEventStatus, ASKS, 0) STAND_IN(clWaitForEvents, ASKS, 0)

STAND_IN(clCreateBuffer, CREATES, 4) STAND_IN(clCreateCommandQueue, CREATES, 3)
STAND_IN(clCreateKernel, CREATES, 2) STAND_IN(clCreateProgramWithSource, CREATES, 4)
STAND_IN(clCreateUserEvent, CREATES, 1) STAND_IN(clEnqueueMapBuffer, MAPS, 9)

STAND_IN(clEnqueueBarrierWithWaitList, ENQUEUES, 3) STAND_IN(clEnqueueMarkerWithWaitList, ENQUEUES, 3)
STAND_IN(clEnqueueCopyBuffer, ENQUEUES, 8) STAND_IN(clEnqueueCopyBufferRect, ENQUEUES, 12)
STAND_IN(clEnqueueReadBuffer, ENQUEUES, 8) STAND_IN(clEnqueueReadBufferRect, ENQUEUES, 13)
STAND_IN(clEnqueueWriteBuffer, ENQUEUES, 8) STAND_IN(clEnqueueWriteBufferRect, ENQUEUES, 13)
STAND_IN(clEnqueueFillBuffer, ENQUEUES, 8) STAND_IN(clEnqueueNDRangeKernel, ENQUEUES, 8)
STAND_IN(clEnqueueUnmapMemObject, ENQUEUES, 5)

STAND_IN(clRetainCommandQueue, RETAINS, 0) STAND_IN(clReleaseCommandQueue, RELEASES, 0)
STAND_IN(clRetainEvent, RETAINS, 0) STAND_IN(clReleaseEvent, RELEASES, 0)
STAND_IN(clRetainKernel, RETAINS, 0) STAND_IN(clReleaseKernel, RELEASES, 0)
STAND_IN(clRetainMemObject, RETAINS, 0) STAND_IN(clReleaseMemObject, RELEASES, 0)
STAND_IN(clRetainProgram, RETAINS, 0) STAND_IN(clReleaseProgram, RELEASES, 0)
	/* clang-format on */
