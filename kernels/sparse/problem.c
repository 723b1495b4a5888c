#include "problem.h"

#include "sparse.clreach.h"

const struct problem problem = {"A sparse product, for a block of 65536 of 1048576 rows",
				"multiply", &embedded_sparse};

void make_arrays(struct example *e)
{
	add_floats(e, COLUMNS, (size_t)ROWS * PER_ROW);
	add_floats(e, VALUES, (size_t)ROWS * PER_ROW);
	add_floats(e, X, ROWS);
	add_floats(e, Y, ROWS);
	for (unsigned i = 0; i < ROWS * PER_ROW; i++)
		((int *)e->arrays[COLUMNS])[i] = i % 5 ? (int)(i * 2654435761U % ROWS) : -1;
}
