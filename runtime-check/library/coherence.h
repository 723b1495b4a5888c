/* Which memory has the newest copy of each byte of a buffer, and who is using it. Plain data. */
#ifndef RUNTIME_CHECK_LIBRARY_COHERENCE_H
#define RUNTIME_CHECK_LIBRARY_COHERENCE_H

#include "passes/region/region.h"

enum memory { MEMORY_HOST, MEMORY_DEVICE, MEMORY_COUNT };

/* No byte is stale everywhere. A region that has run out of memory fails all later operations. */
struct coherence {
	region stale[MEMORY_COUNT];
	region held[MEMORY_COUNT]; /* acquired on the host, or lent on the device */
	region held_to_write[MEMORY_COUNT];
	region scratch[2];
};

void coherence_free(struct coherence *c);

/* What to copy so that "needed" is current in "to": its stale bytes, and small gaps between them
 * where copying those harms nothing.
 */
void coherence_plan(struct coherence *c, enum memory to, const region *needed, region *out);

void coherence_copied(struct coherence *c, enum memory to, const region *r);
void coherence_written(struct coherence *c, enum memory in, const region *r);

/* Whether reading, or writing, the bytes would disturb what is held in that memory. */
bool coherence_conflicts(struct coherence *c, enum memory holder, const region *r, bool writes);
void coherence_hold(struct coherence *c, enum memory in, const region *r, bool writes);
void coherence_let_go(struct coherence *c, enum memory in);

#endif
