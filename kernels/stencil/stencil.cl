/* One step of diffusion in a cube of n^3 cells. */
kernel void diffuse(global const float *from, global float *to, int n)
{
	int at = (get_global_id(2) * n + get_global_id(1)) * n + get_global_id(0);

	to[at] = 0.25f * from[at] + 0.125f * (from[at - 1] + from[at + 1] + from[at - n] +
					      from[at + n] + from[at - n * n] + from[at + n * n]);
}
