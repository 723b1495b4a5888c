#include "runtime-check/library/transfer.h"

#include "passes/base/wide.h"
#include "passes/region/box.h"

/* In bytes copied: the cost of one more row in a rect command, and of one more command. */
enum { ROW_COST = 48, COMMAND_COST = 8192 };

/* Drivers copy rects with hardware that has pitches of 31 bits. */
#define MAX_PITCH ((size_t)1 << 30)

struct walk {
	struct transfer *t;
	reach_box held; /* the next command, until it is known whether it is the last */
	reach_error *err;
	reach_status status;
};

static reach_box public_box(const struct box *box)
{
	struct repeat rows = box->repeats > 0 ? box->repeat[0] : (struct repeat){1, 0};
	struct repeat slices = box->repeats > 1 ? box->repeat[1] : (struct repeat){1, 0};

	return (reach_box){box->offset, box->size,    rows.count,
			   rows.stride, slices.count, slices.stride};
}

/* The box's place in the grid that its pitches span; if it straddles that, just its offset.
 * Returns where its first row starts, or with several slices its first slice.
 */
static size_t locate(const reach_box *b, size_t origin[3])
{
	size_t outer = b->slices > 1 ? b->slice_pitch : b->row_pitch;
	size_t within = outer ? b->offset % outer : 0;
	bool fits = b->rows > 1 && b->row_pitch && outer &&
		    within % b->row_pitch + b->size <= b->row_pitch &&
		    (b->slices == 1 || (within / b->row_pitch + b->rows) * b->row_pitch <= outer);

	origin[0] = fits ? within % b->row_pitch : b->offset;
	origin[1] = fits ? (b->slices > 1 ? within : b->offset) / b->row_pitch : 0;
	origin[2] = fits && b->slices > 1 ? b->offset / outer : 0;
	return fits ? b->offset - within : b->offset;
}

static reach_status enqueue_command(const struct transfer *t, const reach_box *b, cl_bool blocks,
				    cl_event *event, reach_error *err)
{
	size_t origin[3], extent[3] = {b->size, b->rows, b->slices}, zero[3] = {0};
	const cl_event *wait = t->last ? &t->last : t->wait_list;
	cl_uint count = t->last ? 1 : t->wait_count;
	char *host = t->host + b->offset;

	locate(b, origin);
	if (b->rows == 1)
		return t->uploads ? CALL(err, clEnqueueWriteBuffer, t->queue, t->buffer, blocks,
					 b->offset, b->size, host, count, wait, event)
				  : CALL(err, clEnqueueReadBuffer, t->queue, t->buffer, blocks,
					 b->offset, b->size, host, count, wait, event);
	return t->uploads ? CALL(err, clEnqueueWriteBufferRect, t->queue, t->buffer, blocks, origin,
				 zero, extent, b->row_pitch, b->slice_pitch, b->row_pitch,
				 b->slice_pitch, host, count, wait, event)
			  : CALL(err, clEnqueueReadBufferRect, t->queue, t->buffer, blocks, origin,
				 zero, extent, b->row_pitch, b->slice_pitch, b->row_pitch,
				 b->slice_pitch, host, count, wait, event);
}

/* Each command waits for the one before, so the last stands for all, on any queue. */
static bool enqueue_held(struct walk *w, bool is_last)
{
	struct transfer *t = w->t;
	cl_event event = NULL;

	if (!w->held.size)
		return true;
	w->status = enqueue_command(t, &w->held, is_last && t->blocks,
				    !is_last || t->needs_event ? &event : NULL, w->err);
	if (w->status)
		return false;
	if (t->last)
		clReleaseEvent(t->last);
	t->last = event;
	t->bytes += w->held.size * w->held.rows * w->held.slices;
	t->commands++;
	return true;
}

/* Slices [first, end) of a box; a single one has no pitch. */
static reach_box slices_of(reach_box b, size_t first, size_t end)
{
	return (reach_box){
		b.offset + first * b.slice_pitch,   b.size, b.rows, b.row_pitch, end - first,
		end - first > 1 ? b.slice_pitch : 0};
}

/* Cuts the box until a rect command can take it. */
static bool add_box(struct walk *w, reach_box b)
{
	reach_box turned = {b.offset, b.size, b.slices, b.slice_pitch, b.rows, b.row_pitch};
	bool nests = b.slices == 1 || (b.rows > 1 && b.slice_pitch % b.row_pitch == 0 &&
				       b.slice_pitch >= b.rows * b.row_pitch);
	size_t origin[3], start;
	bool ok = true;

	if (!nests || MAX(b.rows > 1 ? b.row_pitch : 0, b.slice_pitch) > MAX_PITCH) {
		if (b.slices == 1 || (b.slices > b.rows && b.slice_pitch <= MAX_PITCH))
			b = turned;
		for (size_t i = 0; i < b.slices && ok; i++)
			ok = add_box(w, slices_of(b, i, i + 1));
		return ok;
	}
	/* NVIDIA's driver refuses a box whose last slice or row has no room for its whole pitch.
	 */
	start = locate(&b, origin);
	if (b.slices > 1 && start + b.slices * b.slice_pitch > w->t->size)
		return add_box(w, slices_of(b, 0, b.slices - 1)) &&
		       add_box(w, slices_of(b, b.slices - 1, b.slices));
	if (b.slices == 1 && b.rows > 1 && start + b.rows * b.row_pitch > w->t->size)
		return add_box(w, (reach_box){b.offset, b.size, b.rows - 1, b.row_pitch, 1, 0}) &&
		       add_box(w, (reach_box){b.offset + (b.rows - 1) * b.row_pitch, b.size, 1, 0,
					      1, 0});
	ok = enqueue_held(w, false);
	w->held = b;
	return ok;
}

static bool visit_copy(const struct box *box, void *walk)
{
	return add_box(walk, public_box(box));
}

reach_status transfer_enqueue(struct transfer *t, const region *r, reach_error *err)
{
	struct walk w = {.t = t, .err = err};

	if (r->failed)
		return fail_memory(err);
	if (region_each_box(r, 2, visit_copy, &w))
		enqueue_held(&w, true);
	/* Nothing may use the host's memory after a blocking call, even one that failed. */
	if (w.status && t->blocks && t->last)
		clWaitForEvents(1, &t->last);
	return w.status;
}

void transfer_cover(region *out, const region *r)
{
	region_cover(out, r, ROW_COST, COMMAND_COST);
}

reach_status finish_command(cl_command_queue queue, cl_event last, const reach_options *options,
			    reach_error *err)
{
	reach_status status = REACH_OK;

	if (!last && options && (options->event || options->wait_count))
		status = CALL(err, clEnqueueMarkerWithWaitList, queue, options->wait_count,
			      options->wait_list, &last);
	if (!status && last && options && options->flags & REACH_BLOCKING)
		status = CALL(err, clWaitForEvents, 1, &last);
	if (!status && options && options->event)
		*options->event = last;
	else if (last)
		clReleaseEvent(last);
	return status;
}

static reach_status copy(struct transfer t, const region *r, const reach_options *options,
			 reach_error *err)
{
	unsigned flags = options ? options->flags : 0;
	reach_status status = check_flags(flags, REACH_BLOCKING | REACH_REST_IS_CURRENT, err);
	region cover = {0};

	if (!r)
		return fail(err, REACH_ERROR_ARGUMENT,
			    "the region is NULL: the argument is no buffer, or the launch is not "
			    "evaluated");
	if (status || REQUIRE(err, t.queue) || (r->count && REQUIRE(err, t.host)))
		return REACH_ERROR_ARGUMENT;
	if (r->count &&
	    CALL(err, clGetMemObjectInfo, t.buffer, CL_MEM_SIZE, sizeof(t.size), &t.size, NULL))
		return REACH_ERROR_OPENCL;
	if ((size_t)region_end(r) > t.size)
		return fail(err, REACH_ERROR_ARGUMENT,
			    "the region reaches past the buffer's %zu bytes", t.size);
	t.wait_count = options ? options->wait_count : 0;
	t.wait_list = options ? options->wait_list : NULL;
	t.blocks = flags & REACH_BLOCKING;
	t.needs_event = options && options->event;
	if (flags & REACH_REST_IS_CURRENT)
		transfer_cover(&cover, r);
	status = transfer_enqueue(&t, flags & REACH_REST_IS_CURRENT ? &cover : r, err);
	region_free(&cover);
	if (status && t.last)
		clReleaseEvent(t.last);
	return status || (t.commands && !t.last) ? status
						 : finish_command(t.queue, t.last, options, err);
}

reach_status reach_enqueue_upload(cl_command_queue queue, cl_mem buffer, const void *host,
				  const reach_region *region, const reach_options *options,
				  reach_error *err)
{
	return copy(
		(struct transfer){
			.queue = queue, .buffer = buffer, .host = (char *)host, .uploads = true},
		region, options, err);
}

reach_status reach_enqueue_download(cl_command_queue queue, cl_mem buffer, void *host,
				    const reach_region *region, const reach_options *options,
				    reach_error *err)
{
	return copy((struct transfer){.queue = queue, .buffer = buffer, .host = host}, region,
		    options, err);
}

size_t reach_region_bytes(const reach_region *region)
{
	return region ? (size_t)region_bytes(region) : 0;
}

struct listing {
	reach_box *boxes;
	size_t room, count;
};

static bool visit_listing(const struct box *box, void *user)
{
	struct listing *l = user;

	if (l->count < l->room)
		l->boxes[l->count] = public_box(box);
	l->count++;
	return true;
}

size_t reach_region_boxes(const reach_region *region, reach_box *boxes, size_t room)
{
	struct listing l = {boxes, boxes ? room : 0, 0};

	if (region)
		region_each_box(region, 2, visit_listing, &l);
	return l.count;
}
