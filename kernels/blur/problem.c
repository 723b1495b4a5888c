#include "problem.h"

#include "blur.clreach.h"

const struct problem problem = {"A filter on a 1024 x 768 region of an 8192 x 4096 image", "box",
				&embedded_blur};

void make_arrays(struct example *e)
{
	add_floats(e, IN, (size_t)WIDTH * HEIGHT);
	add_floats(e, OUT, (size_t)WIDTH * HEIGHT);
}
