/* The global offset and size pick a block of a volume. */
kernel void scale(global const float *in, global float *out, uint row, uint plane)
{
	size_t at = get_global_id(2) * plane + get_global_id(1) * row + get_global_id(0);

	out[at] = 2 * in[at] + 1;
}

kernel void axpy(global const float *x, global float *y, ulong n)
{
	size_t i = get_global_id(0);

	if (i < n)
		y[i] += 2 * x[i];
}
