#define TILE 16

/* c = a b, for blocks of order n that start at the given elements of larger matrices. */
kernel void multiply(global const float *a, global const float *b, global float *c,
		     int a_start, int b_start, int c_start, int n, int pitch)
{
	local float a_tile[TILE][TILE], b_tile[TILE][TILE];
	int x = get_local_id(0), y = get_local_id(1);
	int column = get_global_id(0), row = get_global_id(1);
	float sum = 0;

	for (int k = 0; k < n; k += TILE) {
		a_tile[y][x] = a[a_start + row * pitch + k + x];
		b_tile[y][x] = b[b_start + (k + y) * pitch + column];
		barrier(CLK_LOCAL_MEM_FENCE);
		for (int i = 0; i < TILE; i++)
			sum += a_tile[y][i] * b_tile[i][x];
		barrier(CLK_LOCAL_MEM_FENCE);
	}
	c[c_start + row * pitch + column] = sum;
}
