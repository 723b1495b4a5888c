/* Using a managed buffer outside a launch: acquired on the host, or lent on the device. */
#include <stdlib.h>

#include "runtime-check/library/managed.h"
#include "runtime-check/library/transfer.h"

/* Sets "asked". */
static reach_status ask(reach_buffer *b, const reach_box *box, reach_error *err)
{
	struct box inner = {
		(int64_t)box->offset,
		(int64_t)box->size,
		2,
		{{(int64_t)box->rows, box->rows > 1 ? (int64_t)box->row_pitch : 0},
		 {(int64_t)box->slices, box->slices > 1 ? (int64_t)box->slice_pitch : 0}}};

	if (!box->rows || !box->slices || MAX(box->rows, box->slices) > (size_t)BUFFER_LIMIT)
		return fail(err, REACH_ERROR_ARGUMENT, "a box cannot have %zu rows and %zu slices",
			    box->rows, box->slices);
	if ((wide)box->offset + box->size + wide_mul(box->rows - 1, box->row_pitch) +
		    wide_mul(box->slices - 1, box->slice_pitch) >
	    b->size)
		return fail(err, REACH_ERROR_ARGUMENT,
			    "the bytes from offset %zu reach past the buffer's %zu", box->offset,
			    b->size);
	if (box->size)
		region_set_box(&b->asked, &inner, NULL);
	else
		region_clear(&b->asked);
	return b->asked.failed ? fail_memory(err) : REACH_OK;
}

/* Orders the context's queue after the wait list, and gives an event that other queues may wait
 * for. */
static reach_status synchronise(reach_context *c, const reach_options *options, reach_error *err)
{
	cl_event event;

	if (!options || (!options->wait_count && !options->event))
		return REACH_OK;
	if (CALL(err, clEnqueueBarrierWithWaitList, c->queue, options->wait_count,
		 options->wait_list, &event))
		return REACH_ERROR_OPENCL;
	if (CALL(err, clFlush, c->queue)) {
		clReleaseEvent(event);
		return REACH_ERROR_OPENCL;
	}
	return context_hand_over(c, event, options, "the borrower's work", err);
}

static reach_status hold(reach_buffer *b, enum memory in, const reach_box *box, reach_mode mode,
			 const reach_options *options, reach_error *err)
{
	bool on_host = in == MEMORY_HOST, writes = mode != REACH_READ;
	reach_status status = ask(b, box, err);

	if (status)
		return status;
	if ((unsigned)mode > REACH_OVERWRITE)
		return fail(err, REACH_ERROR_ARGUMENT, "there is no access mode %d", (int)mode);
	if (writes && !on_host && b->read_only)
		return fail(err, REACH_ERROR_ARGUMENT,
			    "a read-only buffer cannot be lent for writing");
	if (coherence_conflicts(&b->coherence, on_host ? MEMORY_DEVICE : MEMORY_HOST, &b->asked,
				writes))
		return fail(err, REACH_ERROR_BUSY,
			    on_host ? "the bytes are lent: reclaim them first"
				    : "the bytes are acquired: release them first");
	if (on_host && !b->host && !(b->host = calloc(b->size, 1)))
		return fail_memory(err);
	if (!on_host)
		status = context_check(b->context, false, err);
	if (!status && mode != REACH_OVERWRITE)
		status = buffer_fetch(b, in, &b->asked, err);
	if (!status && on_host && writes)
		status = buffer_await_uploads(b, &b->asked, err);
	if (!status)
		status = synchronise(b->context, options, err);
	if (!status)
		coherence_hold(&b->coherence, in, &b->asked, writes);
	return status;
}

reach_status reach_buffer_acquire_box(reach_buffer *buffer, const reach_box *box, reach_mode mode,
				      reach_error *err)
{
	if (REQUIRE(err, buffer) || REQUIRE(err, box))
		return REACH_ERROR_ARGUMENT;
	return hold(buffer, MEMORY_HOST, box, mode, NULL, err);
}

reach_status reach_buffer_acquire(reach_buffer *buffer, size_t offset, size_t size, reach_mode mode,
				  reach_error *err)
{
	return reach_buffer_acquire_box(buffer, &(reach_box){offset, size, 1, 0, 1, 0}, mode, err);
}

void reach_buffer_release(reach_buffer *buffer)
{
	if (buffer)
		coherence_let_go(&buffer->coherence, MEMORY_HOST);
}

reach_status reach_buffer_lend(reach_buffer *buffer, const reach_box *box, reach_mode mode,
			       const reach_options *options, cl_mem *mem, reach_error *err)
{
	reach_status status;

	if (CLEAR(err, mem) || REQUIRE(err, buffer) ||
	    check_flags(options ? options->flags : 0, 0, err))
		return REACH_ERROR_ARGUMENT;
	status = hold(buffer, MEMORY_DEVICE, box ? box : &(reach_box){0, buffer->size, 1, 0, 1, 0},
		      mode, options, err);
	*mem = status ? NULL : buffer->mem;
	return status;
}

reach_status reach_buffer_reclaim(reach_buffer *buffer, const reach_options *options,
				  reach_error *err)
{
	reach_status status;

	if (REQUIRE(err, buffer) || check_flags(options ? options->flags : 0, 0, err))
		return REACH_ERROR_ARGUMENT;
	status = synchronise(buffer->context, options, err);
	if (!status)
		coherence_let_go(&buffer->coherence, MEMORY_DEVICE);
	return status;
}
