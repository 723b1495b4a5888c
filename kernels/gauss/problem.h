#include "kernels/example.h"

enum { MATRIX };
enum { ORDER = 512 };

static const reach_range everything = {.dims = 2, .global = {ORDER, ORDER}};

/* The row from "step" on with the largest entry in that column. */
static inline int find_pivot(const float *a, int step)
{
	int best = step;

	for (int i = step; i < ORDER; i++)
		if (a[i * ORDER + step] * a[i * ORDER + step] >
		    a[best * ORDER + step] * a[best * ORDER + step])
			best = i;
	return best;
}

static inline void swap_rows(float *a, int i, int k)
{
	for (int j = 0; j < ORDER; j++) {
		float held = a[i * ORDER + j];

		a[i * ORDER + j] = a[k * ORDER + j];
		a[k * ORDER + j] = held;
	}
}
