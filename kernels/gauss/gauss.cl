/* Subtracts multiples of row "step" from the rows below it, right of its column. */
kernel void eliminate(global float *a, int n, int step)
{
	int j = get_global_id(0), i = get_global_id(1);

	if (i > step && j > step)
		a[i * n + j] -= a[i * n + step] / a[step * n + step] * a[step * n + j];
}
