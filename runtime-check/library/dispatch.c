/* A managed launch, on the caller's thread: all that can be refused is refused here. A small launch
 * goes straight to the caller's queue, and any other becomes a job.
 */
#include <stdlib.h>
#include <string.h>

#include "passes/schedule/hold.h"
#include "runtime-check/library/call.h"

/* Eight parts tell whether work-groups share what they poll, as a rule. */
enum { SAMPLE_PARTS = 8 };

static reach_status evaluate(reach_kernel *k, const reach_range *range, unsigned flags,
			     reach_error *err)
{
	const struct model *m = k->launch->core ? k->launch->core->model : NULL;
	struct call *call = &k->call;

	/* A footprint that depends on the local size is exact only if that is known. */
	call->range = *range;
	if (!range->local[0] && m && (m->required_local[0] || m->inputs & INPUTS_OF_GROUPS))
		kernel_choose_local(k, &call->range);
	call->work.geometry = geometry_of(&call->range);
	return reach_launch_evaluate(k->launch, &call->range, flags & REACH_ALLOW_OUTSIDE_READS,
				     err);
}

static bool is_empty(const reach_range *range)
{
	for (cl_uint d = 0; d < range->dims; d++)
		if (!range->global[d])
			return true;
	return false;
}

static reach_status add_operand(reach_kernel *k, cl_uint index, unsigned flags, reach_error *err)
{
	const struct parameter_facts *p = &k->parameters[index];
	struct work *w = &k->call.work;
	struct operand *o = &w->operands[w->count];
	struct sets *s = &w->whole[w->count++];
	reach_buffer *b = p->buffer;

	if (!b->context)
		return fail(err, REACH_ERROR_ARGUMENT, "the buffer for argument %u has been freed",
			    index);
	if (b->read_only && reach_launch_region(k->launch, index, REACH_SET_MUST_WRITE)->count)
		return fail(err, REACH_ERROR_ARGUMENT,
			    "the kernel writes to argument %u, which is a read-only buffer", index);
	*o = p->operand;
	o->buffer = &b->coherence;
	o->to_host = b->to_host || (flags & REACH_TO_HOST && b->shows_host);
	for (int d = 0; d < b->context->unit_count; d++)
		o->in_place |=
			(unsigned)(b->shared[d] && !((uintptr_t)b->host & (p->alignment - 1))) << d;
	region_copy(&s->read, reach_launch_region(k->launch, index, REACH_SET_READ));
	region_copy(&s->need, reach_launch_region(k->launch, index, REACH_SET_UPLOAD));
	region_copy(&s->write, reach_launch_region(k->launch, index, REACH_SET_WRITE));
	if (b->read_only && s->write.count) { /* a stray store must not reach the host */
		region_clear(&s->write);
		o->in_place = 0;
		o->is_whole = true;
	}
	/* Arguments on one buffer must see each other's stores. */
	for (struct operand *earlier = w->operands; earlier < o; earlier++)
		if (earlier->buffer == o->buffer)
			earlier->in_place = o->in_place &= earlier->in_place;
	return s->read.failed || s->need.failed || s->write.failed ? fail_memory(err) : REACH_OK;
}

static reach_status gather_operands(reach_kernel *k, unsigned flags, reach_error *err)
{
	reach_status status = REACH_OK;

	k->call.work.count = 0;
	k->call.reads_outside = k->launch->state == WHOLE_BUFFERS;
	for (cl_uint i = 0; i < k->launch->arg_count && !status; i++)
		if (k->parameters[i].buffer)
			status = add_operand(k, i, flags, err);
	return status;
}

/* Windows start at byte 0 unless the launch is better off otherwise, so most kernels never need
 * their variant. Lets go of the lock if this one does.
 */
static reach_status make_fit(reach_kernel *k, const struct room *room, reach_error *err)
{
	reach_context *c = k->program->context;
	struct call *call = &k->call;
	struct work *w = &call->work;
	struct parts tiles = {0};
	reach_status status = REACH_OK;
	int64_t sizes = 0;
	bool moves;

	for (int i = 0; i < w->count; i++)
		sizes += w->operands[i].buffer->host.span.end;
	call->fits = sizes <= MIN(room->total, room->largest) || windows_fit(w, w->whole, 0, room);
	moves = !call->fits || windows_would_move(room, w, 0);
	if (moves) {
		pthread_mutex_unlock(&c->lock);
		moves = !call_anchor(call, 0);
		if (moves)
			call_fix_local(call);
		pthread_mutex_lock(&c->lock);
	}
	for (int i = 0; i < w->count; i++)
		w->operands[i].from_start |= !moves;
	if (call->fits && (moves || sizes <= MIN(room->total, room->largest) ||
			   windows_fit(w, w->whole, 0, room)))
		return REACH_OK;
	call->fits = false;
	pthread_mutex_unlock(&c->lock);
	status = call_fit(call, room, &k->cutters[0], &tiles, err);
	free(tiles.list);
	pthread_mutex_lock(&c->lock);
	return status;
}

static reach_status check_holds(const struct work *w, reach_error *err)
{
	for (int i = 0; i < w->count; i++) {
		struct coherence *c = w->operands[i].buffer;

		for (enum side side = ACQUIRED; c->holds && side <= LENT; side++)
			if (hold_conflicts(c, side, &w->whole[i].need, false) ||
			    hold_conflicts(c, side, &w->whole[i].write, true))
				return fail(
					err, REACH_ERROR_BUSY,
					"the launch reaches bytes of argument %d that are %s first",
					w->operands[i].arg,
					side == ACQUIRED ? "acquired: release them"
							 : "lent: reclaim them");
	}
	return REACH_OK;
}

/* What the driver would refuse only when the job runs, and fail the context with. */
static reach_status check_for_later(const reach_kernel *k, reach_error *err)
{
	const struct unit *u = k->program->context->units;
	const reach_range *r = &k->call.range;
	const char *options = k->program->options;
	cl_ulong local_bytes;
	size_t size = 1;

	for (cl_uint d = 0; r->local[0] && d < r->dims; d++) {
		if (!r->local[d] || r->local[d] > u->max_local[d] ||
		    (size *= r->local[d]) > u->max_group_size ||
		    (r->global[d] % r->local[d] &&
		     (!u->has_short_groups || !strstr(options, "-cl-std=CL") ||
		      strstr(options, "-cl-std=CL1") ||
		      strstr(options, "-cl-uniform-work-group-size"))))
			return opencl_status(CL_INVALID_WORK_GROUP_SIZE, "the launch", err);
	}
	if (CALL(err, clGetKernelWorkGroupInfo, k->launch->kernel, u->id, CL_KERNEL_LOCAL_MEM_SIZE,
		 sizeof(local_bytes), &local_bytes, NULL))
		return REACH_ERROR_OPENCL;
	return opencl_status(local_bytes > u->local_bytes ? CL_OUT_OF_RESOURCES : CL_SUCCESS,
			     "the launch, for its local memory,", err);
}

/* After a contradiction the device's bytes cannot be trusted, so the context fails for good. */
static reach_status check_trace(reach_kernel *k, cl_event event, reach_error *err)
{
	reach_context *c = k->program->context;
	reach_error why;

	if (!tracer_collect(k->tracer, c->units->queue, event, &why) &&
	    !tracer_judge(k->tracer, k->launch->core, &why))
		return REACH_OK;
	if (why.status != REACH_ERROR_BOUNDS)
		context_fail(c, &why);
	return error_pass(&why, err);
}

static reach_status launch_now(reach_kernel *k, const reach_options *options, reach_error *err)
{
	reach_context *c = k->program->context;
	struct session *s = &c->session;
	reach_status status;
	cl_event last;

	session_begin(c, ROUTE_CALLER, 0, NULL);
	s->options = options;
	status = plan_whole(&c->planner, &k->call.work, 0, k->call.replicas, err);
	release_event(s->last);
	s->last = NULL;
	if (!status && options->wait_count)
		context_watch(c, s->launched, "an earlier clEnqueueNDRangeKernel");
	if (!status && k->tracer)
		status = check_trace(k, s->launched, err);
	/* Without an event to wait for, a download is quicker when the host comes for it. If one is
	 * refused the launch stands, and an acquisition will try again.
	 */
	if (!status && options->event)
		plan_results(&c->planner, &k->call.work, NULL);
	last = s->last ?: s->launched;
	if (s->last)
		release_event(s->launched);
	if (!status && options->event)
		*options->event = last;
	else
		release_event(last);
	return status;
}

static reach_status dispatch(reach_kernel *k, const reach_options *options, reach_error *err)
{
	reach_context *c = k->program->context;
	struct call *call = &k->call;
	reach_status status = gather_operands(k, options->flags, err);
	struct room room = room_for(&c->planner, &call->work, 0);

	status = status ?: make_fit(k, &room, err);
	jobs_throttle(c);
	while (k->tracer && !jobs_are_done(&c->jobs))
		jobs_await(c, c->jobs.submitted);
	status = status ?: context_check(c, err) ?: check_holds(&call->work, err);
	if (status)
		return status;
	if (k->tracer ||
	    (jobs_are_done(&c->jobs) && call->fits && c->parts <= 1 &&
	     windows_come_free(&c->planner, &call->work, 0) && !call_is_worth_lanes(call, 0)))
		status = launch_now(k, options, err);
	else
		status = check_for_later(k, err) ?: call_submit(call, &room, options, err);
	c->counts[REACH_LAUNCHES] += !status;
	return status;
}

reach_status reach_kernel_launch(reach_kernel *kernel, const reach_range *range,
				 const reach_options *options, reach_error *err)
{
	reach_context *c;
	reach_status status;

	options = options ?: &no_options;
	if (REQUIRE(err, kernel) || REQUIRE(err, range) ||
	    check_options(options, REACH_ALLOW_OUTSIDE_READS | REACH_TO_HOST, err))
		return REACH_ERROR_ARGUMENT;
	status = evaluate(kernel, range, options->flags, err);
	if (status)
		return status;
	c = kernel->program->context;
	pthread_mutex_lock(&c->lock);
	if (is_empty(range)) { /* which drivers before OpenCL 2.1 refuse */
		c->jobs.may_join = false;
		status = context_check(c, err)
				 ?: finish_command(c->units->queue, NULL, options, err);
	} else {
		status = dispatch(kernel, options, err);
	}
	pthread_mutex_unlock(&c->lock);
	return status;
}

reach_status reach_kernel_obstacle(reach_kernel *kernel, const reach_range *range, const char **why,
				   reach_error *err)
{
	struct parts parts = {0};
	reach_status status;
	struct call *call;
	struct items all;

	if (CLEAR(err, why) || REQUIRE(err, kernel) || REQUIRE(err, range))
		return REACH_ERROR_ARGUMENT;
	call = &kernel->call;
	status = evaluate(kernel, range, REACH_ALLOW_OUTSIDE_READS, err)
			 ?: gather_operands(kernel, 0, err);
	if (status || is_empty(range) || (*why = call_obstacle(call, 0)))
		return status;
	all = all_items(&call->work.geometry);
	status = call_allow_cuts(call, &kernel->cutters[0], err)
			 ?: cut_evenly(&call->work, &(struct part){all, all, 0}, SAMPLE_PARTS, true,
				       &parts, err);
	if (!status)
		*why = call_waiting(call, &parts, &kernel->remark);
	free(parts.list);
	return status;
}
