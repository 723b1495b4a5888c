/* Level 1: a region's boxes, and its copies on the caller's queue. */
#include <stdlib.h>

#include "runtime-check/library/copy/shared_links.h"

/* A copy through a link, in its place in the caller's queue. */
struct errand {
	struct link *link;
	struct copy copy;
	region bytes;
	cl_event turn, gate;
};

static reach_status carry_out(struct errand *e, reach_error *err)
{
	reach_status status = await_event(e->turn, "a command before the copy", err);
	struct flight flight;

	if (status)
		return status;
	link_open(e->link);
	link_examine(e->link, e->copy.host, e->copy.bytes);
	status = link_begin(e->link, &flight, &e->copy, false, err);
	return link_finish(e->link, &flight, status ? NULL : err) ?: status;
}

static void end_errand(struct errand *e, reach_status status)
{
	struct link *link = e->link;

	release_event(e->turn);
	settle_event(e->gate, status);
	if (e->copy.device.mem)
		clReleaseMemObject(e->copy.device.mem);
	region_free(&e->bytes);
	free(e);
	shared_link_give_back(link);
}

static void *run_errand(void *errand)
{
	end_errand(errand, carry_out(errand, NULL));
	return NULL;
}

/* A marker tells the link when it may start, and a barrier holds the queue up until it is done. */
static reach_status copy_by_link(struct link *link, struct chain *chain, const struct copy *copy,
				 bool blocks, reach_error *err)
{
	struct errand *e = malloc(sizeof(*e));
	reach_status status;
	pthread_t thread;

	if (!e) {
		shared_link_give_back(link);
		return fail_memory(err);
	}
	*e = (struct errand){link, .copy = *copy};
	e->copy.bytes = &e->bytes;
	region_copy(&e->bytes, copy->bytes);
	status = CALL(err, clRetainMemObject, copy->device.mem);
	if (status)
		e->copy.device.mem = NULL;
	else
		status = CALL(err, clEnqueueMarkerWithWaitList, chain->queue, chain->wait_count,
			      chain->wait_list, &e->turn);
	if (!status && !blocks)
		status = enqueue_gate(chain->queue, link->context, &e->gate, &chain->last, err);
	if (!status)
		status = blocks ? carry_out(e, err)
				: thread_start(&thread, "clreach-copy", run_errand, e, err);
	if (status || blocks)
		end_errand(e, status);
	else
		pthread_detach(thread);
	return status;
}

static struct link *link_that_pays(cl_command_queue queue, const struct copy *copy)
{
	struct link *link = region_end(copy->bytes) - region_start(copy->bytes) < LINK_SMALL_BYTES
				    ? NULL
				    : shared_link_borrow(queue);
	struct estimate e = {0};

	if (!link)
		return NULL;
	link_estimate(link, copy->direction, copy->bytes, copy->host, &e);
	if (link_pays(link, &e, 1))
		return link;
	shared_link_give_back(link);
	return NULL;
}

static reach_status send(cl_command_queue queue, const struct copy *copy,
			 const reach_options *options, reach_error *err)
{
	struct chain chain = {queue, options->wait_count, .wait_list = options->wait_list};
	struct link *link = link_that_pays(queue, copy);
	bool blocks = options->flags & REACH_BLOCKING;
	reach_status status = link ? copy_by_link(link, &chain, copy, blocks, err)
				   : enqueue_copy(&chain, copy,
						  options->event ? ENDS_WITH_EVENT
						  : blocks	 ? ENDS_BLOCKING
								 : ENDS_UNSEEN,
						  err);

	if (status) {
		if (blocks && chain.last)
			await_event(chain.last, "a copy", NULL);
		release_event(chain.last);
		return status;
	}
	return (link || chain.commands) && !chain.last && !options->event
		       ? REACH_OK
		       : finish_command(queue, chain.last, options, err);
}

static reach_status copy_region(cl_command_queue queue, struct copy copy,
				const reach_options *options, reach_error *err)
{

	struct gaps gaps = cheap_gaps(&(struct costs){0});
	const region *r = copy.bytes;
	const void *host = copy.host;
	reach_status status;
	region cover = {0};

	options = options ?: &no_options;
	if (!r)
		return fail(err, REACH_ERROR_ARGUMENT,
			    "the region is NULL: the argument is no buffer, or the launch is not "
			    "evaluated");
	if (check_options(options, REACH_BLOCKING | REACH_REST_IS_CURRENT, err) ||
	    REQUIRE(err, queue) || (r->count && REQUIRE(err, host)))
		return REACH_ERROR_ARGUMENT;
	if (r->count && CALL(err, clGetMemObjectInfo, copy.device.mem, CL_MEM_SIZE, sizeof(size_t),
			     &copy.device.size, NULL))
		return REACH_ERROR_OPENCL;
	if ((size_t)region_end(r) > copy.device.size)
		return fail(err, REACH_ERROR_ARGUMENT,
			    "the region reaches past the buffer's %zu bytes", copy.device.size);
	if (options->flags & REACH_REST_IS_CURRENT) {
		region_cover(&cover, r, gaps.row, gaps.box);
		copy.bytes = &cover;
	}
	status = send(queue, &copy, options, err);
	region_free(&cover);
	return status;
}

reach_status reach_enqueue_upload(cl_command_queue queue, cl_mem buffer, const void *host,
				  const reach_region *region, const reach_options *options,
				  reach_error *err)
{
	return copy_region(queue, (struct copy){UP, region, {.mem = buffer}, .host = (char *)host},
			   options, err);
}

reach_status reach_enqueue_download(cl_command_queue queue, cl_mem buffer, void *host,
				    const reach_region *region, const reach_options *options,
				    reach_error *err)
{
	return copy_region(queue, (struct copy){DOWN, region, {.mem = buffer}, .host = host},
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
