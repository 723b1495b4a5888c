#include "problem.h"

#include "gauss.clreach.h"

const struct problem problem = {
	"Gaussian elimination of order 512, with the host finding each pivot", "eliminate",
	&embedded_gauss};

void make_arrays(struct example *e)
{
	add_floats(e, MATRIX, (size_t)ORDER * ORDER);
	for (int i = 0; i < ORDER; i++) /* far from singular */
		((float *)e->arrays[MATRIX])[i * ORDER + i * 7 % ORDER] += 16 * ORDER;
}
