#include "kernels/example.h"

enum { EVEN, ODD, HISTORY };
enum { EDGE = 192, STEPS = 20, FACE_Y = 1 };

static const reach_range interior = {
	.dims = 3, .global = {EDGE - 2, EDGE - 2, EDGE - 2}, .offset = {1, 1, 1}};

/* What the host does with the face after a step. */
static inline void record_face(struct example *e, int step, const float *field)
{
	for (int z = 0; z < EDGE; z++)
		for (int x = 0; x < EDGE; x++)
			((float *)e->arrays[HISTORY])[step] +=
				field[(z * EDGE + FACE_Y) * EDGE + x];
}
