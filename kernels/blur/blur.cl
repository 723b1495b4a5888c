/* A 3 x 3 box filter. The global offset and size pick the region. */
kernel void box(global const float *in, global float *out, int width, int height)
{
	int x = get_global_id(0), y = get_global_id(1);
	float sum = 0;

	for (int dy = -1; dy <= 1; dy++)
		for (int dx = -1; dx <= 1; dx++)
			sum += in[clamp(y + dy, 0, height - 1) * width + clamp(x + dx, 0, width - 1)];
	out[y * width + x] = sum / 9;
}
