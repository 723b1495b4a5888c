/* A managed buffer's life, and the copies that keep it coherent. */
#include <pthread.h>
#include <search.h>
#include <stdlib.h>

#include "runtime-check/library/managed.h"
#include "runtime-check/library/transfer.h"

/* All wrapped memory of the process: two buffers over one byte would each trust their own copy. */
static void *claims;
static pthread_mutex_t claims_lock = PTHREAD_MUTEX_INITIALIZER;

/* Buffers that overlap compare as equal. */
static int by_address(const void *x, const void *y)
{
	const reach_buffer *a = x, *b = y;

	return ((uintptr_t)a->host >= (uintptr_t)b->host + b->size) -
	       ((uintptr_t)b->host >= (uintptr_t)a->host + a->size);
}

static reach_status claim_host(reach_buffer *b, reach_error *err)
{
	reach_status status = REACH_OK;
	reach_buffer **found;

	pthread_mutex_lock(&claims_lock);
	found = tsearch(b, &claims, by_address);
	if (!found)
		status = fail_memory(err);
	else if (*found != b)
		status = fail(err, REACH_ERROR_BUSY,
			      "the %zu bytes at %p overlap the buffer of %zu bytes at %p", b->size,
			      (void *)b->host, (*found)->size, (void *)(*found)->host);
	pthread_mutex_unlock(&claims_lock);
	return status;
}

static reach_status allocate(reach_buffer *b, reach_error *err)
{
	const reach_context *c = b->context;
	cl_int code;

	b->mem = clCreateBuffer(c->context, b->read_only ? CL_MEM_READ_ONLY : CL_MEM_READ_WRITE,
				b->size, NULL, &code);
	if (code || !(c->flags & REACH_POISON))
		return opencl_status(code, "clCreateBuffer", err);
	return CALL(err, clEnqueueFillBuffer, c->queue, b->mem, "\xa5", 1, 0, b->size, 0, NULL,
		    NULL);
}

static reach_status create(reach_context *context, char *host, size_t size, unsigned flags,
			   reach_buffer **out, reach_error *err)
{
	reach_status status;
	reach_buffer *b;

	if (!size || size > (size_t)BUFFER_LIMIT)
		return fail(err, REACH_ERROR_ARGUMENT, "a buffer cannot have %zu bytes", size);
	b = malloc(sizeof(*b));
	if (!b)
		return fail_memory(err);
	*b = (reach_buffer){.references = 1,
			    .context = context,
			    .host = host,
			    .size = size,
			    .owns_host = !host,
			    .read_only = flags & REACH_READ_ONLY};
	status = host ? claim_host(b, err) : REACH_OK;
	if (status) {
		free(b);
		return status;
	}
	context->references++;
	region_set_range(&b->coherence.stale[MEMORY_DEVICE], 0, host ? (int64_t)size : 0);
	status = allocate(b, err);
	if (status)
		reach_buffer_free(b);
	else
		*out = b;
	return status;
}

reach_status reach_buffer_wrap(reach_context *context, void *host, size_t size, unsigned flags,
			       reach_buffer **out, reach_error *err)
{
	if (CLEAR(err, out) || REQUIRE(err, context) || REQUIRE(err, host) ||
	    check_flags(flags, REACH_READ_ONLY, err))
		return REACH_ERROR_ARGUMENT;
	return create(context, host, size, flags, out, err);
}

reach_status reach_buffer_create(reach_context *context, size_t size, reach_buffer **out,
				 reach_error *err)
{
	if (CLEAR(err, out) || REQUIRE(err, context))
		return REACH_ERROR_ARGUMENT;
	return create(context, NULL, size, 0, out, err);
}

void buffer_unreference(reach_buffer *buffer)
{
	if (buffer && !--buffer->references)
		free(buffer);
}

void reach_buffer_free(reach_buffer *buffer)
{
	if (!buffer)
		return;
	finish_command(buffer->context->queue, buffer->last_upload,
		       &(reach_options){.flags = REACH_BLOCKING}, NULL);
	if (buffer->mem)
		clReleaseMemObject(buffer->mem);
	if (buffer->owns_host) {
		free(buffer->host);
	} else {
		pthread_mutex_lock(&claims_lock);
		tdelete(buffer, &claims, by_address);
		pthread_mutex_unlock(&claims_lock);
	}
	coherence_free(&buffer->coherence);
	region_free(&buffer->uploading);
	region_free(&buffer->asked);
	region_free(&buffer->planned);
	region_free(&buffer->scratch);
	context_release(buffer->context);
	buffer->context = NULL;
	buffer_unreference(buffer);
}

void *reach_buffer_host(const reach_buffer *buffer)
{
	return buffer ? buffer->host : NULL;
}

reach_status buffer_await_uploads(reach_buffer *buffer, const region *r, reach_error *err)
{
	region_combine(&buffer->scratch, r, REGION_INTERSECT, &buffer->uploading, NULL);
	if (!buffer->last_upload || region_is_empty(&buffer->scratch))
		return REACH_OK;
	if (CALL(err, clWaitForEvents, 1, &buffer->last_upload))
		return REACH_ERROR_OPENCL;
	region_clear(&buffer->uploading);
	return REACH_OK;
}

static void note_upload(reach_buffer *b, cl_event last)
{
	if (b->last_upload)
		clReleaseEvent(b->last_upload);
	b->last_upload = last;
	region_update(&b->uploading, REGION_UNION, &b->planned, &b->scratch);
}

reach_status buffer_fetch(reach_buffer *buffer, enum memory to, const region *needed,
			  reach_error *err)
{
	reach_context *c = buffer->context;
	bool uploads = to == MEMORY_DEVICE;
	struct transfer t = {.queue = c->queue,
			     .buffer = buffer->mem,
			     .size = buffer->size,
			     .host = buffer->host,
			     .uploads = uploads,
			     .blocks = !uploads,
			     .needs_event = uploads};
	reach_status status;

	coherence_plan(&buffer->coherence, to, needed, &buffer->planned);
	if (region_is_empty(&buffer->planned))
		return REACH_OK;
	/* What a failed launch left on the device must not replace the host's values. */
	status = t.uploads ? REACH_OK : context_check(c, true, err);
	if (!status)
		status = transfer_enqueue(&t, &buffer->planned, err);
	c->counts[t.uploads ? REACH_UPLOADED_BYTES : REACH_DOWNLOADED_BYTES] += t.bytes;
	c->counts[t.uploads ? REACH_UPLOADS : REACH_DOWNLOADS] += t.commands;
	if (t.last && uploads)
		note_upload(buffer, t.last);
	else if (t.last)
		clReleaseEvent(t.last);
	if (!status)
		coherence_copied(&buffer->coherence, to, &buffer->planned);
	return status;
}
