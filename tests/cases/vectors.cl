/* Vectors as data and as indices. */

//> vector_coordinates --global 8,8 --local 4,4 --size in=65536 --size out=65536 --arg size=hex:0700000006000000
//= in read 56+24x4/28
//= out write 0+168
//> vector_coordinates --global 8192,8192 --local 16,16 --arg size=hex:401f0000401f0000
//= exact
kernel void vector_coordinates(global const int *in, global int *out, int2 size)
{
	int2 p = (int2)(get_global_id(0), get_global_id(1)),
	     q = clamp(p + (int2)(-1, 2), (int2)0, size - 1);
	if (all(p < size))
		out[p.y * size.x + p.x] = in[q.y * size.x + q.x];
}

//> vector_any_guard --global 4,4,4 --local 2,2,2 --size out=65536 --arg size=hex:03000000040000000200000001000000
//= out write 0+96
//> vector_any_guard --global 512,512,512 --local 8,8,4 --arg size=hex:f4010000f4010000f401000001000000
//= exact
kernel void vector_any_guard(global int *out, int4 size)
{
	int4 p = (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0);
	if (any(p >= size))
		return;
	out[(p.z * size.y + p.y) * size.x + p.x] = 1;
}

//> vector_select_top_bit --global 8 --local 4 --size out=65536
//= out read 800+32
//= out write 0+32
//> vector_select_top_bit --global 67108864 --local 256
//= exact
kernel void vector_select_top_bit(global int *out)
{
	int i = get_global_id(0);
	int2 at = select((int2)(i), (int2)(i + 100, i + 200), (int2)(1, -1));
	out[at.x] = out[at.y];
}

//> comparison_is_minus_one --global 8 --local 4 --size out=65536
//= out read 280+32
//= out write 0+16x2/216
//> comparison_is_minus_one --global 67108864 --local 256
//= exact
kernel void comparison_is_minus_one(global int *out)
{
	int2 p = (int2)(get_global_id(0), get_global_id(0) + 20);
	p += (p > 3) * -50;
	out[p.x] = out[p.y];
}

//> shuffled_index --global 8 --local 4 --size out=65536
//= out read 400+32
//= out write 1200+32
//> shuffled_index --global 67108864 --local 256
//= exact
kernel void shuffled_index(global int *out)
{
	int4 v = shuffle((int4)(0, 1, 2, 3) * 100 + (int)get_global_id(0), (uint4)(7, 2, 1, 0));
	out[v.x] = out[v.wzyx.lo.y];
}

//> swizzle_store --global 8 --local 4 --size v=65536
//= v write 0+4x16/8
//> swizzle_store --global 67108864 --local 256
//= exact
kernel void swizzle_store(global float4 *v)
{
	v[get_global_id(0)].xz = (float2)(1, 2);
}

//> half_vector_store --global 8 --local 4 --size v=65536
//= v write 20+4x2/8x8/32
//> half_vector_store --global 67108864 --local 256
//= exact
kernel void half_vector_store(global float8 *v)
{
	v[get_global_id(0)].hi.odd = (float2)(1, 2);
}

//> lane_update --global 8 --local 4 --size v=65536
//= v read 0+128
//= v write 4+4x8/16
//> lane_update --global 67108864 --local 256
//= exact
kernel void lane_update(global float4 *v)
{
	v[get_global_id(0)].y += 1;
}

//> three_lanes --global 8 --local 4 --size v=65536
//= v write ~ 0+128
//= v must_write ~ 0+12x8/16
kernel void three_lanes(global float3 *v)
{
	v[get_global_id(0)] = (float3)(1);
}

//> vector_cursor --global 4 --local 2 --size out=65536 --arg n=6
//= out write 0+4x6/8x4/52
//> vector_cursor --global 64 --local 4 --arg n=3000000
//= exact
kernel void vector_cursor(global int *out, int n)
{
	for (int2 p = (int2)(0, get_global_id(0) * (2 * n + 1)); p.x < n; p += (int2)(1, 2))
		out[p.y] = 1;
}

//> reinterpreted_lanes --global 8 --local 4 --size out=65536 --arg packed=50465281
//= out write 40+4x8/8
//> reinterpreted_lanes --global 67108864 --local 256 --arg packed=50465281
//= exact
kernel void reinterpreted_lanes(global int *out, uint packed)
{
	uchar4 b = as_uchar4(packed);
	out[get_global_id(0) * b.z + b.y] = 1;
}

//> lane_of_a_long_vector --global 1 --size in=4096 --size out=4096 --arg k=1
//= in read 0+4096
//= out write ~ 0+32
//= out must_write ~
typedef int long_vector __attribute__((ext_vector_type(1024)));
kernel void lane_of_a_long_vector(global const long_vector *in, global int *out, int k)
{
	long_vector v = *in;
	out[v[k] & 7] = 1;
}
