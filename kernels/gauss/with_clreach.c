/* In each step the host reads one column and changes two rows, and only those move. */
#include "gauss.clreach.h"
#include "problem.h"

void run_with_clreach(struct example *e)
{
	const size_t row = ORDER * sizeof(float);
	float *a = e->arrays[MATRIX];
	reach_buffer *matrix;

	MUST(reach_buffer_wrap(e->reach, a, e->sizes[MATRIX], 0, &matrix, &host_error));
	for (int step = 0; step < ORDER - 1; step++) {
		reach_box column = {.offset = step * (row + sizeof(float)),
				    .size = sizeof(float),
				    .rows = ORDER - step,
				    .row_pitch = row,
				    .slices = 1};
		int pivot;

		MUST(reach_buffer_acquire_box(matrix, &column, REACH_READ, &host_error));
		pivot = find_pivot(a, step);
		MUST(reach_buffer_acquire_box(
			matrix, &(reach_box){step * row, row, 2, (pivot - step) * row, 1, 0},
			REACH_READ_WRITE, &host_error));
		swap_rows(a, step, pivot);
		reach_buffer_release(matrix);
		MUST(gauss_eliminate(e->reach, &everything, matrix, ORDER, step, NULL,
				     &host_error));
	}
	MUST(reach_buffer_acquire(matrix, 0, e->sizes[MATRIX], REACH_READ, &host_error));
	reach_buffer_free(matrix);
}
