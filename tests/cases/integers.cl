/* Machine integers: an analysis over unbounded integers gets each of these wrong. */

//> unsigned_range_test --global 32 --local 8 --size out=256 --arg n=20
//= out write 12+80
kernel void unsigned_range_test(global int *out, uint n)
{
	uint i = get_global_id(0);
	if (i - 3 < n)
		out[i] = 1;
}

//> negative_bound --global 32 --local 8 --size out=256 --arg n=-1
//= out write 0+128
kernel void negative_bound(global int *out, int n)
{
	if (get_global_id(0) < n) /* n converts to a huge size_t */
		out[get_global_id(0)] = 1;
}

//> narrow_index --global 16 --local 8 --size out=2048 --arg first=250
//= out write 0+40 1000+24
kernel void narrow_index(global int *out, int first)
{
	uchar i = first + get_global_id(0);
	out[i] = 1;
}

//> wraps_back --global 16 --local 8 --size out=256 --arg minus_two=4294967294
//= out write 32+64
kernel void wraps_back(global int *out, uint minus_two)
{
	uint i = get_global_id(0) + 10;
	out[i + minus_two] = 1;
}

//> toward_zero --global 16 --local 8 --size quotient=256 --size remainder=256
//= quotient write 32+16
//= remainder write 16+44
kernel void toward_zero(global int *quotient, global int *remainder)
{
	int i = (int)get_global_id(0) - 11;
	quotient[10 + i / 4] = 1;
	remainder[10 + i % 7] = 1;
}

//> masked_shift --global 8 --local 8 --size out=256 --arg by=33
//= out write 0+4x8/8
kernel void masked_shift(global int *out, int by)
{
	out[(int)get_global_id(0) << by] = 1;
}

//> overlapping_or --global 8 --local 8 --size out=256 --arg bits=5
//= out write 20+4x2/8
kernel void overlapping_or(global int *out, int bits)
{
	out[get_global_id(0) | bits] = 1;
}

//> runs_once --global 4 --local 4 --size out=256 --arg n=0
//= out write 0+4x4/32
kernel void runs_once(global int *out, int n)
{
	int k = 0;
	do
		out[8 * get_global_id(0) + k] = 1;
	while (++k < n);
}

//> after_the_loop --global 4 --local 4 --size out=512 --arg n=10
//= out write 40+12
kernel void after_the_loop(global int *out, int n)
{
	int k;
	for (k = get_global_id(0); k < n; k += 3)
		continue;
	out[k] = 1;
}

//> early_exit --global 4 --local 4 --size out=512 --arg stop=5
//= out write 0+20 80+24 160+28 240+32
kernel void early_exit(global int *out, int stop)
{
	for (int k = 0; k < 20; k++) {
		if (k == stop + (int)get_global_id(0))
			break;
		out[20 * get_global_id(0) + k] = 1;
	}
}

//> group_under_offset --global 16 --local 4 --offset 40 --size by_id=512 --size by_group=512
//= by_id write 160+64
//= by_group write 0+64
kernel void group_under_offset(global int *by_id, global int *by_group)
{
	by_id[get_global_id(0)] = 1;
	by_group[get_group_id(0) * get_local_size(0) + get_local_id(0)] = 1;
}

//> both_arms --global 16 --local 8 --size in=256 --size out=256 --arg n=5
//= in read 0+64
//= out write 0+64
kernel void both_arms(global const int *in, global int *out, int n)
{
	int i = get_global_id(0);
	out[i] = select(0, in[i], i < n);
}

//> constant_division_by_zero --global 1 --size out=64 --arg n=1
//= out write ~ 0+64
//= out must_write ~
//= out bounds possible
kernel void constant_division_by_zero(global int *out, int n)
{
	int at = 2;
	if (n)
		at = 5 % 0;
	out[at] = 1;
}

//> helper_divides_by_zero --global 1 --size out=64 --arg n=1
//= out write ~ 0+64
//= out must_write ~
//= out bounds possible
int share_of(int total, int parts, int wanted)
{
	return wanted ? total / parts : 2;
}
kernel void helper_divides_by_zero(global int *out, int n)
{
	out[share_of(5, 0, n)] = 1;
}

//> helper_overflows --global 1 --size out=64 --arg n=2147483647
//= out write ~ 0+8
//= out must_write ~
int has_successor(int n)
{
	return n + 1 > n;
}
kernel void helper_overflows(global int *out, int n)
{
	out[has_successor(n)] = 1;
}

//> wide_mad24_twice --global 1 --size out=64 --arg x=16777216
//= out write ~ 0+64
//= out must_write ~
//= out bounds possible
kernel void wide_mad24_twice(global char *out, uint x)
{
	out[mad24(x, 3u, mad24(x, 3u, 0u))] = 1;
}
