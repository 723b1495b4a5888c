#include "problem.h"

#include "stencil.clreach.h"

const struct problem problem = {"20 steps of a 192^3 stencil, with a face read back after each",
				"diffuse", &embedded_stencil};

void make_arrays(struct example *e)
{
	add_floats(e, EVEN, (size_t)EDGE * EDGE * EDGE);
	add_floats(e, ODD, (size_t)EDGE * EDGE * EDGE);
	add_floats(e, HISTORY, STEPS);
}
