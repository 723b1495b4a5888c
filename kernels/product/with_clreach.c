/* Level 2: wrap, launch, acquire. */
#include "problem.h"
#include "product.clreach.h"

void run_with_clreach(struct example *e)
{
	reach_buffer *m[3];

	for (int i = A; i <= C; i++)
		MUST(reach_buffer_wrap(e->reach, e->arrays[i], e->sizes[i], 0, &m[i], &host_error));
	MUST(product_multiply(e->reach, &block, m[A], m[B], m[C], A_START, B_START, C_START, BLOCK,
			      ORDER, NULL, &host_error));
	MUST(reach_buffer_acquire(m[C], 0, e->sizes[C], REACH_READ, &host_error));
	for (int i = A; i <= C; i++)
		reach_buffer_free(m[i]);
}
