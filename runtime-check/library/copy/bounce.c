#include "runtime-check/library/copy/bounce.h"

#include "runtime-check/library/copy/pack.h"

void bounce_free(struct bounce *b)
{
	for (int i = 0; i < BOUNCE_SLOTS; i++) {
		if (b->copies[i])
			await_event(b->copies[i], "a copy", NULL);
		release_event(b->copies[i]);
		b->copies[i] = NULL;
	}
	pinned_free(&b->pinned);
}

static bool list_box(const reach_box *box, void *bounce)
{
	struct bounce *b = bounce;
	cl_event *earlier = &b->copies[(b->next + b->count) % BOUNCE_SLOTS];
	cl_int state = CL_COMPLETE;

	if (b->count == BOUNCE_SLOTS ||
	    (*earlier && clGetEventInfo(*earlier, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(state),
					&state, NULL)) ||
	    state > CL_COMPLETE)
		return false;
	release_event(*earlier);
	*earlier = NULL;
	b->boxes[b->count++] = *box;
	return true;
}

/* The first slots are the likeliest to be in the cache, so they are tried first. */
bool bounce_admit(struct bounce *b, const struct copy *c)
{
	unsigned after_last = b->next;

	for (int attempt = 0; attempt < 2 && !c->bytes->failed; attempt++) {
		b->next = attempt ? after_last : 0;
		b->count = 0;
		if (each_rect(c, BOUNCE_SLOT_BYTES, list_box, b))
			return true;
	}
	return false;
}

reach_status bounce_send(struct bounce *b, struct chain *chain, const struct copy *c,
			 reach_error *err)
{
	reach_status status = REACH_OK;
	for (unsigned sent = 0; sent < b->count && !status; sent++) {
		unsigned slot = b->next++ % BOUNCE_SLOTS;
		char *packed = b->pinned.bytes + (size_t)slot * BOUNCE_SLOT_BYTES;
		struct chain one = {.queue = chain->queue};

		if (c->direction == UP)
			pack_box(c->host, &b->boxes[sent], packed);
		status = enqueue_packed(&one, c, &b->boxes[sent], packed, err);
		b->copies[slot] = one.last;
		chain->commands += one.commands;
	}
	return status;
}

reach_status bounce_receive(struct bounce *b, const struct copy *c, reach_error *err)
{
	reach_status status = REACH_OK;

	for (unsigned i = 0; i < b->count && !status; i++) {
		unsigned slot = (b->next - b->count + i) % BOUNCE_SLOTS;

		status = await_event(b->copies[slot], "a copy", err);
		if (!status)
			unpack_box(c->host, &b->boxes[i],
				   b->pinned.bytes + (size_t)slot * BOUNCE_SLOT_BYTES, false);
	}
	return status;
}
