/* The links of level 1, which has no context to keep them in. Those of an OpenCL context live as
 * long as any launch of its kernels.
 */
#ifndef RUNTIME_CHECK_LIBRARY_COPY_SHARED_LINKS_H
#define RUNTIME_CHECK_LIBRARY_COPY_SHARED_LINKS_H

#include "runtime-check/library/copy/link.h"

/* NULL if memory runs out, and then copies are left to the driver. */
struct shared_links *shared_links_retain(cl_context context);

/* Accepts NULL. The last one waits for the copies that use them. */
void shared_links_release(struct shared_links *links);

/* The link for an in-order queue's device, if it has one and that is not too busy. The caller gives
 * it back.
 */
struct link *shared_link_borrow(cl_command_queue queue);
void shared_link_give_back(struct link *link);

#endif
