/* A launch as a job: cut so that it fits and so that its copies overlap, and given to the lanes. */
#include <math.h>
#include <stdlib.h>

#include "runtime-check/library/call.h"

struct launching {
	struct job job; /* first */
	struct call call;
	struct room room; /* as it was when the call was made, and so was the setting */
	uint64_t parts;
};

void call_estimate(const struct call *call, int device, struct estimate *e)
{
	const struct work *w = &call->work;

	*e = (struct estimate){0};
	for (int i = 0; i < w->count; i++) {
		reach_buffer *b = buffer_of(w->operands[i].buffer);

		if (w->operands[i].in_place >> device & 1)
			continue;
		estimate_fetch(b, device, &w->whole[i].need, device, e);
		if (w->operands[i].to_host)
			estimate_copy(b, DOWN, &w->whole[i].write, device, e);
	}
}

static uint64_t best_parts(const struct call *call, int device, const struct estimate *e)
{
	const struct unit *u = &call->kernel->program->context->units[device];
	struct items all = all_items(&call->work.geometry);

	if (!call->kernel->launch->core || u->link.is_cpu)
		return 1;
	return (uint64_t)fmax(
		fmin((double)link_best_parts(&u->link, e), item_count(&all) / u->least_items), 1);
}

bool call_is_worth_lanes(const struct call *call, int device)
{
	const struct work *w = &call->work;
	struct link *link = &call->kernel->program->context->units[device].link;
	struct estimate e;
	int64_t spans = 0;

	for (int i = 0; i < w->count; i++)
		if (!(w->operands[i].in_place >> device & 1))
			spans += length_of(hull_of(&w->whole[i].need)) +
				 (w->operands[i].to_host ? length_of(hull_of(&w->whole[i].write))
							 : 0);
	if (spans < LINK_SMALL_BYTES)
		return link_is_due(link);
	call_estimate(call, device, &e);
	return e.weight && link_pays(link, &e, best_parts(call, device, &e));
}

/* Without the lock. Leaves "out" empty for a launch in one part. */
static reach_status choose_parts(struct launching *l, uint64_t count, struct parts *out,
				 reach_error *err)
{
	struct call *call = &l->call;
	struct items all = all_items(&call->work.geometry);
	struct parts tiles = {0};
	reach_status status;
	reach_error why;

	if (windows_fit(&call->work, call->work.whole, 0, &l->room) &&
	    (count == 1 || call_obstacle(call, 0)))
		return REACH_OK;
	status = call_fit(call, &l->room, &call->kernel->cutters[1], &tiles, err);
	out->overflows = tiles.overflows;
	for (const struct part *tile = tiles.list; tile < tiles.list + tiles.count && !status;
	     tile++)
		status = cut_evenly(&call->work, tile,
				    (uint64_t)ceil(fmin((double)count, item_count(&all)) *
						   item_count(&tile->items) / item_count(&all)),
				    l->parts, out, err);
	if (!status && out->count > tiles.count && call_waiting(call, out, &why)) {
		free(out->list);
		*out = tiles;
	} else {
		free(tiles.list);
	}
	return status;
}

static reach_status plan(reach_context *c, struct call *call, const struct parts *parts,
			 reach_error *err)
{
	struct progress progress = {.work = &call->work};
	reach_status status =
		parts->count > 1 ? plan_parts(&c->planner, &progress, parts, err)
				 : plan_whole(&c->planner, &call->work, 0, call->replicas, err);

	progress_free(&progress);
	return status ?: plan_results(&c->planner, &call->work, err);
}

static reach_status run(reach_context *c, struct job *job, reach_error *err)
{
	struct launching *l = (struct launching *)job;
	struct call *call = &l->call;
	const struct work *w = &call->work;
	bool uses_lanes = l->parts > 1 || call_is_worth_lanes(call, 0);
	struct parts parts = {0};
	reach_status status;
	struct estimate e;

	for (int i = 0; uses_lanes && !c->units->link.is_cpu && i < w->count; i++)
		prepare_link(buffer_of(w->operands[i].buffer),
			     w->whole[i].need.count ? &w->whole[i].need : &w->whole[i].write, 0);
	if (!uses_lanes && windows_fit(w, w->whole, 0, &l->room) &&
	    windows_come_free(&c->planner, w, 0))
		return session_begin(c, ROUTE_BATCH, 0, err) ?: plan(c, call, &parts, err);
	call_estimate(call, 0, &e);
	pthread_mutex_unlock(&c->lock);
	status = choose_parts(l, l->parts ?: best_parts(call, 0, &e), &parts, err);
	pthread_mutex_lock(&c->lock);
	if (!status)
		status = session_end(c, session_begin(c, ROUTE_LANES, 0, err) ?: plan_trim(&c->planner, 0, err) ?: plan(c, call, &parts, err), err);
	free(parts.list);
	return status;
}

static void free_launching(struct job *job)
{
	call_drop(&((struct launching *)job)->call);
	free(job);
}

reach_status call_submit(const struct call *call, const struct room *room,
			 const reach_options *options, reach_error *err)
{
	reach_kernel *k = call->kernel;
	reach_context *c = k->program->context;
	struct launching *l = malloc(sizeof(*l));
	const struct work *w = &call->work;
	reach_status status;

	if (!l)
		return fail_memory(err);
	*l = (struct launching){
		{run, free_launching, .follows_caller = k->takes_handles, .is_gated = true},
		.room = *room,
		.parts = c->parts};
	status = call_keep(&l->call, call, err);
	if (status)
		free_launching(&l->job);
	else
		status = jobs_submit(c, &l->job, options, err);
	if (status)
		return status;
	k->last_job = c->jobs.submitted;
	/* Until the job has run, the table does not know of these uses. */
	for (int i = 0; i < w->count; i++) {
		reach_buffer *b = buffer_of(w->operands[i].buffer);

		buffer_note_use(b, READS, hull_of(&w->whole[i].need), k->last_job, NULL);
		buffer_note_use(b, WRITES, stored_hull(&w->operands[i], &w->whole[i]), k->last_job,
				NULL);
	}
	return REACH_OK;
}
