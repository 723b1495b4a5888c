/* The index into x is data, so all of x moves. Of the other arrays only the block's rows do. */
#include "problem.h"
#include "sparse.clreach.h"

void run_with_clreach(struct example *e)
{
	reach_buffer *b[Y + 1];

	for (int i = COLUMNS; i <= Y; i++)
		MUST(reach_buffer_wrap(e->reach, e->arrays[i], e->sizes[i], 0, &b[i], &host_error));
	MUST(sparse_multiply(e->reach, &block, b[COLUMNS], b[VALUES], b[X], b[Y], ROWS, PER_ROW,
			     NULL, &host_error));
	MUST(reach_buffer_acquire(b[Y], 0, e->sizes[Y], REACH_READ, &host_error));
	for (int i = COLUMNS; i <= Y; i++)
		reach_buffer_free(b[i]);
}
