/* Between the steps only the face moves. */
#include "problem.h"
#include "stencil.clreach.h"

void run_with_clreach(struct example *e)
{
	const size_t row = EDGE * sizeof(float);
	const reach_box face = {.offset = FACE_Y * row,
				.size = row,
				.rows = EDGE,
				.row_pitch = EDGE * row,
				.slices = 1};
	reach_buffer *fields[2];

	for (int i = EVEN; i <= ODD; i++)
		MUST(reach_buffer_wrap(e->reach, e->arrays[i], e->sizes[i], 0, &fields[i],
				       &host_error));
	for (int step = 0; step < STEPS; step++) {
		int to = !(step % 2);

		MUST(stencil_diffuse(e->reach, &interior, fields[!to], fields[to], EDGE, NULL,
				     &host_error));
		MUST(reach_buffer_acquire_box(fields[to], &face, REACH_READ, &host_error));
		record_face(e, step, e->arrays[to]);
		reach_buffer_release(fields[to]);
	}
	for (int i = EVEN; i <= ODD; i++) {
		MUST(reach_buffer_acquire(fields[i], 0, e->sizes[i], REACH_READ, &host_error));
		reach_buffer_free(fields[i]);
	}
}
