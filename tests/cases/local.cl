/* Local memory and work-group idioms. */

//> work_efficient_scan --global 16 --local 8 --size in=65536 --size out=65536 --size t=4096
//= in read 0+128
//= out write 0+128
//= t read 0+64
//= t write 0+64
//> work_efficient_scan --global 67108864 --local 256 --size t=32768
//= exact
kernel void work_efficient_scan(global const int *in, global int *out, local int *t)
{
	int l = get_local_id(0), n = 2 * get_local_size(0), off = 1;
	t[2 * l] = in[2 * get_global_id(0)];
	t[2 * l + 1] = in[2 * get_global_id(0) + 1];
	for (int d = n >> 1; d > 0; d >>= 1) {
		barrier(CLK_LOCAL_MEM_FENCE);
		if (l < d)
			t[off * (2 * l + 2) - 1] += t[off * (2 * l + 1) - 1];
		off *= 2;
	}
	for (int d = 1; d < n; d *= 2) {
		off >>= 1;
		barrier(CLK_LOCAL_MEM_FENCE);
		if (l < d)
			t[off * (2 * l + 1) - 1] = t[off * (2 * l + 2) - 1];
	}
	barrier(CLK_LOCAL_MEM_FENCE);
	out[2 * get_global_id(0)] = t[2 * l];
	out[2 * get_global_id(0) + 1] = t[2 * l + 1];
}

//> double_buffered_scan --global 16 --local 8 --size in=65536 --size out=65536 --size t=4096
//= in read 0+64
//= out write 0+64
//= t read 0+64
//= t write 0+64
//> double_buffered_scan --global 67108864 --local 256 --size t=32768
//= exact
kernel void double_buffered_scan(global const int *in, global int *out, local int *t)
{
	int l = get_local_id(0), n = get_local_size(0), side = 0;
	t[l] = in[get_global_id(0)];
	for (int d = 1; d < n; d <<= 1) {
		barrier(CLK_LOCAL_MEM_FENCE);
		side = 1 - side;
		t[side * n + l] = t[(1 - side) * n + l] + (l >= d ? t[(1 - side) * n + l - d] : 0);
	}
	out[get_global_id(0)] = t[side * n + l];
}

//> interleaved_reduction --global 32 --local 16 --size out=65536
//= out read 0+128
//= out write 0+4x16/8
//> interleaved_reduction --global 67108864 --local 256
//= exact
kernel void interleaved_reduction(global int *out)
{
	for (uint s = 1; s < get_local_size(0); s *= 2) {
		if (get_local_id(0) % (2 * s) == 0)
			out[get_global_id(0)] += out[get_global_id(0) + s];
		barrier(CLK_GLOBAL_MEM_FENCE);
	}
}

//> two_loads_per_step --global 16 --local 8 --size in=65536 --size out=65536 --arg n=100
//= in read 0+400
//= out write 0+8
//> two_loads_per_step --global 65536 --local 256 --arg n=50000001
//= exact
kernel void two_loads_per_step(global const int *in, global int *out, uint n)
{
	int s = 0;
	for (uint i = get_group_id(0) * get_local_size(0) * 2 + get_local_id(0); i < n;
	     i += get_local_size(0) * 2 * get_num_groups(0)) {
		s += in[i];
		if (i + get_local_size(0) < n)
			s += in[i + get_local_size(0)];
	}
	if (get_local_id(0) == 0)
		out[get_group_id(0)] = s;
}

//> bitonic_in_group --global 32 --local 16 --size out=65536
//= out read 0+60x2/64
//= out write 4+60x2/64
//> bitonic_in_group --global 67108864 --local 256
//= exact
kernel void bitonic_in_group(global int *out)
{
	global int *a = out + get_group_id(0) * get_local_size(0);
	for (uint k = 2; k <= get_local_size(0); k <<= 1)
		for (uint j = k >> 1; j > 0; j >>= 1) {
			uint o = get_local_id(0) ^ j;
			if (o > get_local_id(0))
				a[o] = a[get_local_id(0)];
			barrier(CLK_GLOBAL_MEM_FENCE);
		}
}

//> cooperative_halo --global 8,8 --local 4,4 --size in=65536 --size out=65536 --size t=4096 --arg w=8 --arg h=8 --arg r=1
//= in read 0+256
//= out write 0+256
//= t read 28+16x4/24
//= t write 0+144
//> cooperative_halo --global 8192,8192 --local 16,16 --size t=32768 --arg w=8192 --arg h=8192 --arg r=3
//= exact
kernel void cooperative_halo(global const int *in, global int *out, local int *t, int w, int h,
			     int r)
{
	int side = get_local_size(0) + 2 * r;
	for (int k = get_local_id(1) * get_local_size(0) + get_local_id(0); k < side * side;
	     k += get_local_size(0) * get_local_size(0)) {
		int x = get_group_id(0) * get_local_size(0) + k % side - r,
		    y = get_group_id(1) * get_local_size(0) + k / side - r;
		t[k] = in[clamp(y, 0, h - 1) * w + clamp(x, 0, w - 1)];
	}
	barrier(CLK_LOCAL_MEM_FENCE);
	out[get_global_id(1) * w + get_global_id(0)] =
		t[(get_local_id(1) + r) * side + get_local_id(0) + r];
}

//> padded_transpose --global 12,8 --local 4,4 --size in=65536 --size out=65536 --size t=4096 --arg w=11 --arg h=7
//= in read 0+308
//= out write 0+308
//= t read 0+16x4/20
//= t write 0+16x4/20
//> padded_transpose --global 8192,8192 --local 16,16 --size t=32768 --arg w=8000 --arg h=8100
//= exact
kernel void padded_transpose(global const int *in, global int *out, local int *t, int w, int h)
{
	if (get_global_id(0) < w && get_global_id(1) < h)
		t[get_local_id(1) * (get_local_size(0) + 1) + get_local_id(0)] =
			in[get_global_id(1) * w + get_global_id(0)];
	barrier(CLK_LOCAL_MEM_FENCE);
	int x = get_group_id(1) * get_local_size(0) + get_local_id(0),
	    y = get_group_id(0) * get_local_size(0) + get_local_id(1);
	if (x < h && y < w)
		out[y * h + x] = t[get_local_id(0) * (get_local_size(0) + 1) + get_local_id(1)];
}

//> bank_padding --global 64 --local 64 --size in=65536 --size out=65536 --size t=4096
//= in read 0+256
//= out write 0+256
//= t read 0+64x4/68
//= t write 0+64x4/68
//> bank_padding --global 67108864 --local 256 --size t=32768
//= exact
kernel void bank_padding(global const int *in, global int *out, local int *t)
{
	t[get_local_id(0) + (get_local_id(0) >> 4)] = in[get_global_id(0)];
	out[get_global_id(0)] = t[get_local_id(0) + (get_local_id(0) >> 4)];
}

//> tile_pointers_step --global 8,8 --local 4,4 --size a=65536 --size b=65536 --size out=65536 --arg k=12 --arg n=8
//= a read 0+384
//= b read 0+384
//= out write 0+256
//> tile_pointers_step --global 8192,8192 --local 16,16 --arg k=8192 --arg n=8192
//= exact
kernel void tile_pointers_step(global const int *a, global const int *b, global int *out, int k,
			       int n)
{
	int s = 0;
	for (int p = k * get_local_size(0) * get_group_id(1),
		 q = get_local_size(0) * get_group_id(0), end = p + k - 1;
	     p <= end; p += get_local_size(0), q += get_local_size(0) * n)
		s += a[p + k * get_local_id(1) + get_local_id(0)] *
		     b[q + n * get_local_id(1) + get_local_id(0)];
	out[get_global_id(1) * n + get_global_id(0)] = s;
}

//> required_size --global 16 --local 8 --size out=65536
//= out write 0+32x2/40
//> required_size --global 67108864 --local 8
//= exact
__attribute__((reqd_work_group_size(8, 1, 1))) kernel void required_size(global int *out)
{
	out[get_group_id(0) * 10 + get_local_id(0)] = 1;
}
