/* Staging by the calling thread, for copies that are too small to hand to others.
 *
 * An upload is packed at once, so the host's memory is free when the call returns. A download is
 * sent, and then received. It is for one thread at a time.
 */
#ifndef RUNTIME_CHECK_LIBRARY_COPY_BOUNCE_H
#define RUNTIME_CHECK_LIBRARY_COPY_BOUNCE_H

#include "runtime-check/library/copy/pinned.h"
#include "runtime-check/library/copy/rect.h"

/* Past the last, the slots leave the cache, and the driver does as well. */
enum {
	BOUNCE_SLOTS = 16,
	BOUNCE_SLOT_BYTES = 256 << 10,
	BOUNCE_BYTES = BOUNCE_SLOTS * BOUNCE_SLOT_BYTES,
	BOUNCE_MOST_BYTES = 1 << 20
};

struct bounce {
	struct pinned pinned;
	cl_event copies[BOUNCE_SLOTS]; /* that may still use each slot */
	unsigned next;
	reach_box boxes[BOUNCE_SLOTS]; /* of the copy that has been admitted */
	unsigned count;
};

/* The caller creates "pinned" in a zeroed one. */
void bounce_free(struct bounce *b);

/* Whether there are free slots for the copy, which is then the next to be sent. */
bool bounce_admit(struct bounce *b, const struct copy *c);
reach_status bounce_send(struct bounce *b, struct chain *chain, const struct copy *c,
			 reach_error *err);

reach_status bounce_receive(struct bounce *b, const struct copy *c, reach_error *err);

#endif
