/* Loop forms and the values that leave them. */

//> count_down_by_argument --global 8 --local 4 --size in=65536 --size out=65536 --arg n=50 --arg step=7
//= in read 0+4x8/28x8/200
//= out write 0+32
//> count_down_by_argument --global 64 --local 4 --arg n=5000000 --arg step=7
//= exact
kernel void count_down_by_argument(global const int *in, global int *out, int n, int step)
{
	int i = get_global_id(0), s = 0;
	for (int j = n - 1; j >= 0; j -= step)
		s += in[i * n + j];
	out[i] = s;
}

//> post_decrement --global 8 --local 4 --size out=65536 --arg n=9
//= out write 0+36x8/48
//> post_decrement --global 8 --local 4 --size out=65536 --arg n=0
//> post_decrement --global 64 --local 4 --arg n=5000000
//= exact
kernel void post_decrement(global int *out, int n)
{
	global int *p = out + get_global_id(0) * (n + 3);
	while (n--)
		*p++ = 1;
}

//> bottom_test --global 8 --local 4 --size out=65536 --arg n=0
//= out write 0+32
//> bottom_test --global 8 --local 4 --size out=65536 --arg n=50
//= out write 0+200
//> bottom_test --global 65536 --local 64 --arg n=67108864
//= exact
kernel void bottom_test(global int *out, int n)
{
	int i = get_global_id(0);
	do {
		out[i] = 1;
		i += get_global_size(0);
	} while (i < n);
}

//> not_equal_test --global 8 --local 4 --size out=65536 --arg n=12
//= out write 0+4x48/8
//> not_equal_test --global 64 --local 4 --arg n=5000000
//= exact
kernel void not_equal_test(global int *out, int n)
{
	for (int j = 0; j != n; j += 2)
		out[get_global_id(0) * n + j] = 1;
}

//> halving --global 8 --local 4 --size in=65536 --size out=65536 --arg n=100
//= in read 4+76 100+32 200+32x2/200
//= out write 0+32
//> halving --global 67108864 --local 256 --arg n=100000
//= exact
kernel void halving(global const int *in, global int *out, int n)
{
	int i = get_global_id(0), s = 0;
	for (int d = n; d > 0; d /= 2)
		s += in[i + d];
	out[i] = s;
}

//> halving_rounded_up --global 32 --local 32 --size out=65536 --arg n=27
//= out read 0+108
//= out write 0+52
//> halving_rounded_up --global 67108864 --local 256 --arg n=255
//= exact
kernel void halving_rounded_up(global int *out, int n)
{
	for (int m = n; m > 1; m = (m + 1) / 2) {
		if (get_local_id(0) < m / 2)
			out[get_group_id(0) * n + get_local_id(0)] +=
				out[get_group_id(0) * n + get_local_id(0) + (m + 1) / 2];
		barrier(CLK_GLOBAL_MEM_FENCE);
	}
}

//> doubling_from_id --global 8 --local 4 --size out=65536 --arg n=500
//= out write 4+32 40+4x4/8 80+4x4/16 160+4x4/32 320+4x4/64 640+4x4/128 1280+4x3/256
//> doubling_from_id --global 67108864 --local 256 --arg n=200000000
//= exact
kernel void doubling_from_id(global int *out, int n)
{
	for (int j = get_global_id(0) + 1; j < n; j *= 2)
		out[j] = 1;
}

//> heap_ancestors --global 8 --local 4 --size in=65536 --size out=65536 --arg n=64
//= in read 4+4 8+4x2/8 32+4 64+8 128+16 256+32
//= out write 0+32
//> heap_ancestors --global 67108864 --local 256 --arg n=67108864
//= exact
kernel void heap_ancestors(global const int *in, global int *out, int n)
{
	int s = 0;
	for (int j = get_global_id(0) + n; j > 0; j >>= 1)
		s += in[j];
	out[get_global_id(0)] = s;
}

//> several_exits --global 16 --local 4 --size out=65536 --arg n=20 --arg m=25 --arg k=9
//= out write 0+36x3/80 240+316 560+72 640+68 720+64 800+60 880+56 960+52 1040+48 1120+44 1200+40
//> several_exits --global 8192 --local 64 --arg n=5000000 --arg m=4000000 --arg k=77
//= exact
kernel void several_exits(global int *out, int n, int m, int k)
{
	int i = get_global_id(0);
	for (int j = 0; j < n; j++) {
		if (i + j >= m)
			break;
		if (j == k && i < 3)
			return;
		out[(size_t)i * n + j] = 1;
	}
}

//> conditional_in_test --global 16 --local 4 --size out=65536 --arg n=9 --arg last=4
//= out write 0+432 432+16x4/36
//> conditional_in_test --global 67108864 --local 256 --arg n=9 --arg last=4
//= exact
kernel void conditional_in_test(global int *out, int n, int last)
{
	for (int j = 0; j < (get_group_id(0) == get_num_groups(0) - 1 ? last : n); j++)
		out[get_global_id(0) * n + j] = 1;
}

//> counter_after_loop --global 8 --local 4 --size out=65536 --arg n=50 --arg step=11
//= out write 200+8 220+24
//> counter_after_loop --global 8192 --local 64 --arg n=67108864 --arg step=10007
//= exact
kernel void counter_after_loop(global int *out, int n, int step)
{
	int j = get_global_id(0);
	while (j < n)
		j += step;
	out[j] = 1;
}

//> flag_after_loop --global 16 --local 4 --size out=65536 --arg n=5 --arg k=12
//= out write 32+20
//> flag_after_loop --global 67108864 --local 256 --arg n=5000000 --arg k=9000000
//= exact
kernel void flag_after_loop(global int *out, int n, int k)
{
	int i = get_global_id(0);
	bool found = false;
	for (int j = 0; j < n; j++)
		if (i + j == k) {
			found = true;
			break;
		}
	if (found)
		out[i] = 1;
}

//> sticky_flag --global 16 --local 4 --size out=65536 --arg n=5 --arg k=12
//= out write 32+20
//> sticky_flag --global 67108864 --local 256 --arg n=5000000 --arg k=9000000
//= exact
kernel void sticky_flag(global int *out, int n, int k)
{
	int i = get_global_id(0), found = 0;
	for (int j = 0; j < n; j++)
		if (i + j == k)
			found = 1;
	if (found)
		out[i] = 1;
}

//> flag_in_test --global 8 --local 4 --size out=65536 --arg n=40
//= out write 0+160
//> flag_in_test --global 8192 --local 64 --arg n=67108864
//= exact
kernel void flag_in_test(global int *out, int n)
{
	int i = get_global_id(0);
	bool done = false;
	while (!done) {
		out[i] = 1;
		i += get_global_size(0);
		if (i >= n)
			done = true;
	}
}

//> next_power_of_two --global 8 --local 4 --size out=65536 --arg n=37
//= out write 0+256
//> next_power_of_two --global 8192 --local 64 --arg n=50000000
//= exact
kernel void next_power_of_two(global int *out, int n)
{
	int p = 1;
	while (p < n)
		p <<= 1;
	for (int j = get_global_id(0); j < p; j += get_global_size(0))
		out[j] = 1;
}

//> logarithm_bounds_loop --global 8 --local 4 --size out=65536 --arg n=37
//= out write 0+160
//> logarithm_bounds_loop --global 67108864 --local 256 --arg n=1000
//= exact
kernel void logarithm_bounds_loop(global int *out, int n)
{
	int levels = 0;
	for (int m = n; m > 1; m >>= 1)
		levels++;
	for (int l = 0; l < levels; l++)
		out[l * get_global_size(0) + get_global_id(0)] = 1;
}

//> goto_loop --global 8 --local 4 --size out=65536 --arg n=30
//= out write 0+120
//> goto_loop --global 8192 --local 64 --arg n=67108864
//= exact
kernel void goto_loop(global int *out, int n)
{
	int i = get_global_id(0);
again:
	if (i >= n)
		goto end;
	out[i] = 1;
	i += get_global_size(0);
	goto again;
end:;
}

//> continue_on_diagonal --global 12 --local 4 --size in=65536 --size out=65536 --arg n=12
//= in read 4+48x11/52
//= out write 0+48
//> continue_on_diagonal --global 8192 --local 64 --arg n=8192
//= exact
kernel void continue_on_diagonal(global const int *in, global int *out, int n)
{
	int i = get_global_id(0), s = 0;
	for (int j = 0; j < n; j++) {
		if (j == i)
			continue;
		s += in[i * n + j];
	}
	out[i] = s;
}

//> cursor_across_nest --global 4 --local 2 --size out=65536 --arg n=3 --arg m=5
//= out write 0+60x4/88
//> cursor_across_nest --global 16 --local 4 --arg n=1000000 --arg m=100
//= exact
kernel void cursor_across_nest(global int *out, int n, int m)
{
	int at = get_global_id(0) * (n * m + 7);
	for (int a = 0; a < n; a++)
		for (int b = 0; b < m; b++)
			out[at++] = 1;
}

//> cursor_with_row_skip --global 4 --local 2 --size out=65536 --arg w=3 --arg h=5 --arg pitch=7
//= out write 0+12x20/28
//> cursor_with_row_skip --global 16 --local 4 --arg w=100 --arg h=1000000 --arg pitch=128
//= exact
kernel void cursor_with_row_skip(global int *out, int w, int h, int pitch)
{
	global int *p = out + get_global_id(0) * h * pitch;
	for (int y = 0; y < h; y++, p += pitch - w)
		for (int x = 0; x < w; x++)
			*p++ = 1;
}

//> unrolled_with_tail --global 4 --local 2 --size in=65536 --size out=65536 --arg n=23
//= in read 0+92x4/96
//= out write 0+16
//> unrolled_with_tail --global 64 --local 4 --arg n=5000003
//= exact
kernel void unrolled_with_tail(global const int *in, global int *out, int n)
{
	int j = 0, s = 0;
	in += get_global_id(0) * (n + 1);
	for (; j + 3 < n; j += 4)
		s += in[j] + in[j + 1] + in[j + 2] + in[j + 3];
	for (; j < n; j++)
		s += in[j];
	out[get_global_id(0)] = s;
}

//> two_pointers_meet --global 4 --local 2 --size out=65536 --arg n=9
//= out read 0+16 20+32x3/36 128+16
//= out write 0+16 20+32x3/36 128+16
//> two_pointers_meet --global 64 --local 4 --arg n=5000001
//= exact
kernel void two_pointers_meet(global int *out, int n)
{
	for (int a = get_global_id(0) * n, b = a + n - 1; a < b; a++, b--) {
		int t = out[a];
		out[a] = out[b];
		out[b] = t;
	}
}

//> ring_cursor --global 4 --local 2 --size out=65536 --arg n=9 --arg steps=6
//= out write 0+24x4/40
kernel void ring_cursor(global int *out, int n, int steps)
{
	int at = get_global_id(0);
	for (int s = 0; s < steps; s++) {
		out[get_global_id(0) * n + at] = 1;
		if (++at == n)
			at = 0;
	}
}

//> remaining_in_blocks --global 8 --local 8 --size out=65536 --arg n=53 --arg block=8
//= out write 0+212
kernel void remaining_in_blocks(global int *out, int n, int block)
{
	for (int left = n, at = 0; left > 0;) {
		int now = min(left, block);
		if (get_local_id(0) < now)
			out[at + get_local_id(0)] = 1;
		at += now;
		left -= now;
	}
}

//> switch_falls_through --global 16 --local 4 --size out=65536 --arg n=3
//= out write 0+4x2/16 28+12 52+4 64+12x3/36 88+4x3/36 172+12
//> switch_falls_through --global 67108864 --local 256 --arg n=3
//= exact
kernel void switch_falls_through(global int *out, int n)
{
	int i = get_global_id(0);
	switch (i % n) {
	case 2:
		out[i * 3 + 2] = 1;
	case 1:
		out[i * 3 + 1] = 1;
		break;
	default:
		out[i * 3] = 1;
	}
}

//> narrow_counter_wraps --global 4 --local 2 --size out=65536 --arg n=10
//= out write 0+40 1000+64x3/1024 4072+24
//> narrow_counter_wraps --global 67108864 --local 256 --arg n=10
//= exact
kernel void narrow_counter_wraps(global int *out, int n)
{
	for (uchar c = 250; c != (uchar)n; c++)
		out[get_global_id(0) * 256 + c] = 1;
}

//> unsigned_count_down --global 4 --local 2 --size out=65536 --arg n=10
//= out write 0+40x4/44
//> unsigned_count_down --global 64 --local 4 --arg n=5000000
//= exact
kernel void unsigned_count_down(global int *out, uint n)
{
	for (uint j = n - 1; j < n; j--)
		out[get_global_id(0) * (n + 1) + j] = 1;
}

//> previous_counter --global 4 --local 2 --size out=65536 --arg n=10
//= out write 0+36 40+4x3/48 48+36x3/48 184+4
//> previous_counter --global 64 --local 4 --arg n=5000000
//= exact
kernel void previous_counter(global int *out, int n)
{
	int prev = n;
	for (int j = 0; j < n; j++) {
		out[get_global_id(0) * (n + 2) + prev] = 1;
		prev = j;
	}
}

//> short_inner_cursor --global 4 --local 2 --size out=65536 --arg n=5
//= out write 0+60x4/64
//> short_inner_cursor --global 16 --local 4 --arg n=5000000
//= exact
kernel void short_inner_cursor(global int *out, int n)
{
	global int *p = out + get_global_id(0) * (3 * n + 1);
	for (int j = 0; j < n; j++)
		for (int c = 0; c < 3; c++)
			*p++ = c;
}

//> toggling_side --global 4 --local 2 --size out=65536 --arg n=5
//= out write 0+4x4/40 12+8x2/16x4/40
//> toggling_side --global 16 --local 4 --arg n=5000000
//= exact
kernel void toggling_side(global int *out, int n)
{
	int side = 0;
	for (int j = 0; j < n; j++) {
		out[(get_global_id(0) * n + j) * 2 + side] = 1;
		side ^= 1;
	}
}

//> step_by_id --global 8 --local 4 --size out=65536 --arg n=100
//= out write 16+4x2/8 32+12 48+4 56+12 72+4 80+12 96+20 120+4 128+20 152+12 168+4 176+12 192+20x2/24 240+4 248+20 272+12 288+4 296+20 320+12 336+20 360+28 392+8
kernel void step_by_id(global int *out, int n)
{
	int p = get_global_id(0) + 2;
	for (int j = 2 * p; j < n; j += p)
		out[j] = 1;
}

//> packed_rows_cursor --global 4 --local 2 --size out=65536 --arg n=5
//= out write 0+60x4/100
kernel void packed_rows_cursor(global int *out, int n)
{
	int at = get_global_id(0) * n * n;
	for (int r = 0; r < n; r++) {
		for (int c = 0; c <= r; c++)
			out[at + c] = 1;
		at += r + 1;
	}
}

//> digits_of_argument --global 4 --local 2 --size out=65536 --arg n=500 --arg radix=3
//= out write 0+96
//> digits_of_argument --global 67108864 --local 256 --arg n=1000000 --arg radix=3
//= exact
kernel void digits_of_argument(global int *out, int n, int radix)
{
	int d = 0;
	for (int p = 1; p < n; p *= radix)
		out[d++ * get_global_size(0) + get_global_id(0)] = 1;
}

//> euclid_bounds_loop --global 4 --local 2 --size out=65536 --arg a=36 --arg b=24
//= out write 0+48x4/64
//> euclid_bounds_loop --global 67108864 --local 256 --arg a=36 --arg b=24
//= exact
kernel void euclid_bounds_loop(global int *out, int a, int b)
{
	while (b) {
		int t = a % b;
		a = b;
		b = t;
	}
	for (int j = 0; j < a; j++)
		out[get_global_id(0) * 16 + j] = 1;
}

//> root_by_counting --global 4 --local 2 --size out=65536 --arg n=50
//= out write 32+16
//> root_by_counting --global 67108864 --local 256 --arg n=50000000
//= exact
kernel void root_by_counting(global int *out, int n)
{
	int r = 0;
	while (r * r < n)
		r++;
	out[get_global_id(0) + r] = 1;
}

//> break_out_of_nest --global 4 --local 2 --size out=65536 --arg w=5 --arg h=6 --arg count=17
//= out write 0+68x4/120
//> break_out_of_nest --global 16 --local 4 --arg w=3000 --arg h=3000 --arg count=5000000
//= exact
kernel void break_out_of_nest(global int *out, int w, int h, int count)
{
	for (int y = 0; y < h; y++)
		for (int x = 0; x < w; x++) {
			if (y * w + x >= count)
				return;
			out[(get_global_id(0) * h + y) * w + x] = 1;
		}
}

//> ok_flag_in_for --global 8 --local 4 --size out=65536 --arg n=9 --arg m=11
//= out write 0+176 180+28 216+24 252+20
//> ok_flag_in_for --global 64 --local 4 --arg n=5000000 --arg m=4000000
//= exact
kernel void ok_flag_in_for(global int *out, int n, int m)
{
	bool ok = true;
	for (int j = 0; j < n && ok; j++) {
		out[get_global_id(0) * n + j] = 1;
		ok = j + get_global_id(0) < m;
	}
}

//> clipped_step --global 4 --local 2 --size out=65536 --arg n=23 --arg block=5
//= out write 0+4x5/20x4/92
kernel void clipped_step(global int *out, int n, int block)
{
	for (int at = 0; at < n; at = min(at + block, n))
		out[get_global_id(0) * n + at] = 1;
}

//> all_butterfly_stages --global 8 --local 8 --size out=65536 --arg n=32
//= out read 0+128
//= out write 0+124
//> all_butterfly_stages --global 256 --local 256 --arg n=67108864
//= exact
kernel void all_butterfly_stages(global int *out, int n)
{
	for (int span = 1; span < n; span *= 2)
		for (int t = get_local_id(0); t < n / 2; t += get_local_size(0)) {
			int a = t / span * 2 * span + t % span;
			out[a] += out[a + span];
		}
}

//> exit_ignores_outer_loop --global 16 --local 4 --size out=4096 --arg n=3 --arg m=5
//= out write 0+8
kernel void exit_ignores_outer_loop(global int *out, int n, int m)
{
	int side = 0;
	for (int q = 0; q < n; q++)
		for (int j = 0; j < m; j++) {
			if (j == get_global_id(0))
				return;
			out[side] = 1;
			side = 1 - side;
		}
}
