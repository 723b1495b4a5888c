/* Built-in functions that take pointers or compute integers. */

//> load_store_three --global 8 --local 4 --size in=65536 --size out=65536
//= in read 4+96
//= out write 0+12x8/24
//> load_store_three --global 67108864 --local 256
//= exact
kernel void load_store_three(global const float *in, global float *out)
{
	vstore3(vload3(get_global_id(0), in + 1), get_global_id(0) * 2, out);
}

//> half_forms --global 8 --local 4 --size in=65536 --size out=65536
//= in read 0+48 200+16
//= out write 0+8x8/16
//> half_forms --global 67108864 --local 256
//= exact
kernel void half_forms(global const half *in, global half *out)
{
	vstore_half4_rtz(
		(float4)(vload_half3(get_global_id(0), in), vload_half(get_global_id(0) + 100, in)),
		get_global_id(0) * 2, out);
}

//> aligned_half_three --global 8 --local 4 --size in=65536 --size out=65536
//= in read ~ 0+64
//= out write ~ 0+64
//= out must_write ~ 0+6x8/8
kernel void aligned_half_three(global const half *in, global half *out)
{
	vstorea_half3(vloada_half3(get_global_id(0), in), get_global_id(0), out);
}

//> math_out_pointers --global 8 --local 4 --size f=65536 --size out=65536
//= f write 0+4x3/8x8/32
//= out write 0+4x3/8x8/32
//> math_out_pointers --global 67108864 --local 256
//= exact
kernel void math_out_pointers(global float *f, global int *out)
{
	int i = get_global_id(0);
	float v = fract(1.5f, f + 8 * i) + modf(1.5f, f + 8 * i + 2) + sincos(1.0f, f + 8 * i + 4);
	v += frexp(v, out + 8 * i) + remquo(v, 2.0f, out + 8 * i + 2) +
	     lgamma_r(v, out + 8 * i + 4);
}

//> atomic_spellings --global 8 --local 4 --size out=65536
//= out read 0+4x3/8x8/32
//= out write 0+4x3/8x8/32
//> atomic_spellings --global 67108864 --local 256
//= exact
kernel void atomic_spellings(global int *out)
{
	atom_add(out + get_global_id(0) * 8, 1);
	atomic_xchg(out + get_global_id(0) * 8 + 2, 1);
	atomic_max(out + get_global_id(0) * 8 + 4, 1);
}

//> strided_copies --global 8 --local 4 --size in=65536 --size out=65536 --size t=4096 --arg n=5 --arg stride=3
//= in read 0+4x10/12
//= out write 0+20x2/24
//= t read 0+20
//= t write 0+20
//> strided_copies --global 67108864 --local 256 --size t=32768 --arg n=200 --arg stride=3
//= exact
kernel void strided_copies(global const int *in, global int *out, local int *t, int n, int stride)
{
	event_t e =
		async_work_group_strided_copy(t, in + get_group_id(0) * n * stride, n, stride, 0);
	wait_group_events(1, &e);
	e = async_work_group_copy(out + get_group_id(0) * (n + 1), t, n, 0);
	wait_group_events(1, &e);
}

//> prefetch_only --global 8 --local 4 --size in=65536 --size out=65536
//= out write 0+32
//> prefetch_only --global 67108864 --local 256
//= exact
kernel void prefetch_only(global const int *in, global int *out)
{
	prefetch(in + get_global_id(0), 16);
	out[get_global_id(0)] = 1;
}

//> saturating_index --global 16 --local 4 --size in=65536 --size out=65536 --arg n=5
//= in read 0+44 4000+4x7/160 5020+4 8000+44
//= out write 0+36
//> saturating_index --global 67108864 --local 256 --arg n=5
//= exact
kernel void saturating_index(global const int *in, global int *out, uint n)
{
	uint i = get_global_id(0);
	out[hadd(i, 0xffffffffu) - 0x7fffffffu] = in[sub_sat(i, n)] +
						  in[1000 + convert_uchar_sat(i * 40)] +
						  in[2000 + abs_diff(i, n)];
}

//> divide_by_mul_hi --global 32 --local 4 --size out=65536 --arg magic=613566757
//= out write 0+20
//> divide_by_mul_hi --global 67108864 --local 256 --arg magic=613566757
//= exact
kernel void divide_by_mul_hi(global int *out, uint magic)
{
	out[mul_hi((uint)get_global_id(0), magic)] = 1;
}

//> bit_counts_of_argument --global 8 --local 4 --size out=65536 --arg n=40
//= out write 48+4x8/128
//> bit_counts_of_argument --global 67108864 --local 256 --arg n=40
//= exact
kernel void bit_counts_of_argument(global int *out, uint n)
{
	out[(get_global_id(0) << (31 - clz(n))) + popcount(n) + rotate(n, 30u)] = 1;
}

//> level_by_clz --global 32 --local 4 --size out=65536
//= out write 0+24
kernel void level_by_clz(global int *out)
{
	out[31 - clz((uint)get_global_id(0) + 1)] = 1;
}

//> masked_shift_count --global 8 --local 4 --size out=65536 --arg s=34
//= out write 0+4x8/16
//> masked_shift_count --global 8 --local 4 --size out=65536 --arg s=-31
//= out write 0+4x8/8
//> masked_shift_count --global 67108864 --local 256 --arg s=34
//= exact
kernel void masked_shift_count(global int *out, int s)
{
	out[(uint)get_global_id(0) << s] = 1;
}

//> select_and_upsample --global 8 --local 4 --size out=65536 --arg n=3
//= out write 1040+16x2/216
//> select_and_upsample --global 67108864 --local 256 --arg n=3
//= exact
kernel void select_and_upsample(global int *out, int n)
{
	int i = get_global_id(0);
	out[select(i, i + 50, i > n) + upsample((uchar)1, (uchar)n) + bitselect(0, n, 1)] = 1;
}

//> beyond_work_dim --global 8 --local 4 --offset 5 --size out=65536 --arg d=0
//= out write 16+32
//> beyond_work_dim --global 8 --local 4 --size out=65536 --arg d=2
//= out write 12+4
//> beyond_work_dim --global 67108864 --local 256 --arg d=0
//= exact
kernel void beyond_work_dim(global int *out, uint d)
{
	out[get_global_id(d) - get_global_offset(d) + get_global_size(2) + get_num_groups(d) +
	    get_work_dim()] = 1;
}

//> mad24_rows --global 8,4 --local 4,4 --size out=65536 --arg w=11
//= out write 0+32x4/44
//> mad24_rows --global 8192,8192 --local 16,16 --arg w=9000
//= exact
kernel void mad24_rows(global int *out, int w)
{
	out[mad24((int)get_global_id(1), w, mul24((int)get_global_id(0), 1))] = 1;
}

//> unaligned_halves --global 1 --size in=4096 --size out=4096
//= in read 2+16
//= out write 6+32
kernel void unaligned_halves(global const half *in, global half *out)
{
	vstore_half16_rte((float16)(vload_half8(0, in + 1), (float8)1), 0, out + 3);
}
