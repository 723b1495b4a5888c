/* The source of the stored summaries. Each released format version keeps its file for ever. */
kernel void rows(global const int *in, global int *out, float scale, int n)
{
	global int *row = out + get_global_id(0) * 32;
	local int counts[4];
	int last = 0;

	for (int j = 1; j < n; j *= 2)
		row[j] = in[clamp((int)get_group_id(0) + j, 0, n) % 7];
	while (last < (int)(n * scale))
		last++;
	row[last] = in ? atomic_inc(&counts[in[0] & 3]) : 0;
}
