/* Bytes of a buffer that are acquired or lent. A hold keeps launches away from the moment that it
 * is asked for, and copies from the moment that it is granted.
 */
#ifndef PASSES_SCHEDULE_HOLD_H
#define PASSES_SCHEDULE_HOLD_H

#include "passes/schedule/coherence.h"

/* Whether reading, or writing, the bytes would disturb a hold. */
bool hold_conflicts(struct coherence *c, enum side side, const region *bytes, bool writes);

/* NULL if memory runs out. The caller withdraws it, or gives it an owner. */
struct hold *hold_ask(struct coherence *c, enum side side, const region *bytes, bool writes);
void hold_withdraw(struct coherence *c, struct hold *hold);

/* "owner" is not 0. */
void hold_assign(struct coherence *c, struct hold *hold, uintptr_t owner);

/* Ends the owner's holds, or everyone's if it has none. Returns whether any are left. */
bool hold_release(struct coherence *c, enum side side, uintptr_t owner);

/* The bytes are current in the replica, or will be overwritten there. */
void hold_grant(struct replica *in, enum side side, const region *bytes, bool writes);
void hold_end_grants(struct coherence *c, enum side side);

#endif
