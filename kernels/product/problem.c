#include "problem.h"

#include "product.clreach.h"

const struct problem problem = {"A product of 256 x 256 blocks of 4096 x 4096 matrices", "multiply",
				&embedded_product};

void make_arrays(struct example *e)
{
	for (int i = A; i <= C; i++)
		add_floats(e, i, (size_t)ORDER * ORDER);
}
