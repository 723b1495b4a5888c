/* Structs, vectors and the built-in functions that touch memory. */

typedef struct {
	float x, y, z, mass;
	int tag;
	char name[12];
} particle;
typedef struct {
	int first, count, stride;
} window;

//> one_field --global 16 --local 4 --size p=1024 --size q=1024
//= p read 0+4x16/32 23+1x16/32
//= q write 12+4x16/32
kernel void one_field(global const particle *p, global particle *q)
{
	size_t i = get_global_id(0);
	q[i].mass = p[i].x + p[i].name[3];
}

//> struct_copy --global 8 --local 4 --size p=1024 --size q=1024
//= p read 160+256
//= q write 0+32x8/64
kernel void struct_copy(global const particle *p, global particle *q)
{
	q[2 * get_global_id(0)] = p[get_global_id(0) + 5];
}

//> struct_argument --global 16 --local 4 --size out=1024 --arg w=hex:090000000b00000003000000
//= out write 36+4x11/12
kernel void struct_argument(global int *out, window w)
{
	if ((int)get_global_id(0) < w.count)
		out[w.first + get_global_id(0) * w.stride] = 1;
}

//> vector_argument --global 8,8 --local 4,4 --size out=2048 --arg roi=hex:03000000020000000500000006000000 --arg pitch=20
//= out write 172+20x6/80
kernel void vector_argument(global float *out, int4 roi, int pitch)
{
	int2 p = (int2)(get_global_id(0), get_global_id(1));
	if (any(p >= roi.zw))
		return;
	p += roi.xy;
	out[p.y * pitch + p.x] = 1;
}

//> threes --global 8 --local 4 --size packed=512 --size out=512 --size halves=512
//= packed read 4+96
//= out write 0+12x8/24
//= halves write 12+32
kernel void threes(global const float *packed, global float *out, global half *halves)
{
	size_t i = get_global_id(0);
	float3 v = vload3(i, packed + 1);
	vstore3(v, 2 * i, out);
	vstore_half2(v.xy, i, halves + 6);
}

//> padded_threes --global 8 --local 4 --size in=512 --size out=512
//= in read ~ 0+128
//= out write ~ 0+128
//= out must_write ~ 0+12x8/16
kernel void padded_threes(global const float3 *in, global float3 *out)
{
	out[get_global_id(0)] = in[get_global_id(0)];
}

//> byte_offsets --global 4,6 --local 2,2 --size in=2048 --size out=2048 --arg step=100 --arg first=36
//= in read 38+2x4/8x6/100
//= out write 36+4x4/8x6/100
kernel void byte_offsets(global const uchar *in, global uchar *out, int step, int first)
{
	int x = get_global_id(0), y = get_global_id(1);
	int at = mad24(y, step, mad24(x, (int)sizeof(int) * 2, first));
	*(global int *)(out + at) = ((global const short *)(in + at))[1];
}

//> second_result --global 16 --local 4 --size v=256 --size whole=256 --size exponent=256
//= v read 0+64
//= v write 0+64
//= whole write 32+64
//= exponent write 0+4x16/8
kernel void second_result(global float *v, global float *whole, global int *exponent)
{
	size_t i = get_global_id(0);
	v[i] = fract(v[i], whole + i + 8) + frexp(v[i], &exponent[2 * i]);
}

//> group_copy --global 24 --local 8 --size in=2048 --size out=2048 --size tmp=64
//= in read 0+4x10/12x3/400
//= out write 0+40x3/64
//= tmp read 0+40
//= tmp write 0+40
kernel void group_copy(global const int *in, global int *out, local int *tmp)
{
	event_t e = async_work_group_strided_copy(tmp, in + get_group_id(0) * 100, 10, 3, 0);
	wait_group_events(1, &e);
	e = async_work_group_copy(out + get_group_id(0) * 16, tmp, 10, 0);
	wait_group_events(1, &e);
}

//> counters --global 32 --local 8 --size count=256
//= count read 16+16 80+4
//= count write 16+16 80+4
kernel void counters(volatile global int *count)
{
	atomic_inc(count + 4 + get_group_id(0));
	atomic_max(count + 20, (int)get_global_id(0));
}

//> one_lane --global 8 --local 4 --size in=256 --size out=256
//= in read 0+128
//= out write 4+4x8/16
kernel void one_lane(global const float4 *in, global float4 *out)
{
	out[get_global_id(0)].y = in[get_global_id(0)].w;
}
