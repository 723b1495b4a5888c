/* These are right with a global offset too, which the pipeline by hand relies on. */
#define GROUP(d) (get_group_id(d) + get_global_offset(d) / get_local_size(d))

kernel void saxpy(global const float *x, global float *y, int width, int height)
{
	y[get_global_id(0)] += 2 * x[get_global_id(0)];
}

kernel void stencil(global const float *in, global float *out, int width, int height)
{
	long x = get_global_id(0), y = get_global_id(1), w = width;

	out[y * w + x] = in[max(y - 1, 0L) * w + x] + in[min(y + 1, height - 1L) * w + x] +
			 in[y * w + max(x - 1, 0L)] + in[y * w + min(x + 1, w - 1)] - 4 * in[y * w + x];
}

/* A 5x5 mean of RGBA pixels, through a tile in local memory. */
kernel __attribute__((reqd_work_group_size(16, 16, 1))) void
filter(global const uchar4 *in, global uchar4 *out, int width, int height)
{
	local uchar4 tile[20][20];
	int left = GROUP(0) * 16 - 2, top = GROUP(1) * 16 - 2, x = get_local_id(0), y = get_local_id(1);
	ushort4 sum = 0;

	for (int j = y; j < 20; j += 16)
		for (int i = x; i < 20; i += 16)
			tile[j][i] = in[(long)clamp(top + j, 0, height - 1) * width + clamp(left + i, 0, width - 1)];
	barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
	for (int k = 0; k < 25; k++)
		sum += convert_ushort4(tile[y + k / 5][x + k % 5]);
	out[get_global_id(1) * width + get_global_id(0)] = convert_uchar4(sum / (ushort)25);
}

/* One sum for each work-group. */
kernel __attribute__((reqd_work_group_size(256, 1, 1))) void
reduction(global const float *in, global float *sums, int width, int height)
{
	local float part[256];
	int i = get_local_id(0);

	part[i] = in[get_global_id(0)];
	for (int half_of = 128; half_of; half_of /= 2) {
		barrier(CLK_LOCAL_MEM_FENCE);
		if (i < half_of)
			part[i] += part[i + half_of];
	}
	if (!i)
		sums[GROUP(0)] = part[0];
}
