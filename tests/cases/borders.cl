/* Clamped, mirrored and wrapped borders. */

static int mirror(int i, int n)
{
	return i < 0 ? -i : i >= n ? 2 * n - 2 - i : i;
}
//> mirror_by_conditionals --global 8,8 --local 4,4 --size in=65536 --size out=65536 --arg w=9 --arg h=10 --arg r=2
//= in read 0+360
//= out write 0+32x8/36
//> mirror_by_conditionals --global 8192,8192 --local 16,16 --arg w=8192 --arg h=8192 --arg r=5
//= exact
kernel void mirror_by_conditionals(global const int *in, global int *out, int w, int h, int r)
{
	int x = get_global_id(0), y = get_global_id(1), s = 0;
	for (int v = -r; v <= r; v++)
		for (int u = -r; u <= r; u++)
			s += in[mirror(y + v, h) * w + mirror(x + u, w)];
	out[y * w + x] = s;
}

//> mirror_by_abs --global 16 --local 4 --size in=65536 --size out=65536 --arg n=16
//= in read 0+64
//= out write 0+64
//> mirror_by_abs --global 67108864 --local 256 --arg n=67108864
//= exact
kernel void mirror_by_abs(global const int *in, global int *out, int n)
{
	int i = get_global_id(0);
	out[i] = in[abs(i - 3)] + in[n - 1 - abs(n - 1 - (i + 3))];
}

//> mirror_by_loop --global 16 --local 4 --size in=65536 --size out=65536 --arg n=5 --arg shift=9
//= in read 0+20
//= out write 0+64
//> mirror_by_loop --global 67108864 --local 256 --arg n=67108864 --arg shift=9
//= exact
kernel void mirror_by_loop(global const int *in, global int *out, int n, int shift)
{
	int j = get_global_id(0) - shift;
	while (j < 0 || j >= n)
		j = j < 0 ? -j - 1 : 2 * n - 1 - j;
	out[get_global_id(0)] = in[j];
}

//> mirror_by_period --global 16 --local 4 --size in=65536 --size out=65536 --arg n=12 --arg shift=5
//= in read 0+44
//= out write 0+64
//> mirror_by_period --global 67108864 --local 256 --arg n=67108864 --arg shift=9
//= exact
kernel void mirror_by_period(global const int *in, global int *out, int n, int shift)
{
	int j = ((int)get_global_id(0) - shift) % (2 * n);
	if (j < 0)
		j += 2 * n;
	out[get_global_id(0)] = in[j < n ? j : 2 * n - 1 - j];
}

//> wrap_by_loop --global 16 --local 4 --size in=65536 --size out=65536 --arg n=25 --arg shift=60
//= in read 0+24 60+40
//= out write 0+64
//> wrap_by_loop --global 67108864 --local 256 --arg n=50000000 --arg shift=9
//= exact
kernel void wrap_by_loop(global const int *in, global int *out, int n, int shift)
{
	int j = get_global_id(0) - shift;
	while (j < 0)
		j += n;
	while (j >= n)
		j -= n;
	out[get_global_id(0)] = in[j];
}

//> wrap_by_double_remainder --global 8,4 --local 4,4 --size in=65536 --size out=65536 --arg w=11 --arg h=9
//= in read 0+36 40+40x4/44 216+4 352+36 392+4
//= out write 0+32x4/44
//> wrap_by_double_remainder --global 8192,8192 --local 16,16 --arg w=9000 --arg h=9000
//= exact
kernel void wrap_by_double_remainder(global const int *in, global int *out, int w, int h)
{
	int x = get_global_id(0), y = get_global_id(1), s = 0;
	for (int v = -1; v <= 1; v++)
		for (int u = -1; u <= 1; u++)
			s += in[((y + v) % h + h) % h * w + ((x + u) % w + w) % w];
	out[y * w + x] = s;
}

//> wrap_by_mask --global 8,4 --local 4,4 --size in=65536 --size out=65536 --arg n=16
//= in read 0+28 60+32x2/64 188+4 960+28 1020+4
//= out write 0+32x4/64
//> wrap_by_mask --global 8192,8192 --local 16,16 --arg n=16384
//= exact
kernel void wrap_by_mask(global const int *in, global int *out, uint n)
{
	uint x = get_global_id(0), y = get_global_id(1);
	out[y * n + x] = in[((y - 1) & (n - 1)) * n + ((x - 1) & (n - 1))];
}

//> clamped_27_points --global 4,4,4 --local 2,2,2 --size in=65536 --size out=65536 --arg n=6
//= in read 0+20x5/24 144+20x5/24x4/144
//= out write 0+16x4/24x4/144
//> clamped_27_points --global 512,512,512 --local 8,8,4 --arg n=513
//= exact
kernel void clamped_27_points(global const int *in, global int *out, int n)
{
	int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2), s = 0;
	for (int c = -1; c < 2; c++)
		for (int b = -1; b < 2; b++)
			for (int a = -1; a < 2; a++)
				s += in[(clamp(z + c, 0, n - 1) * n + clamp(y + b, 0, n - 1)) * n +
					clamp(x + a, 0, n - 1)];
	out[(z * n + y) * n + x] = s;
}

//> neighbours_by_boolean --global 8,8 --local 4,4 --size in=65536 --size out=65536 --arg w=8 --arg h=9
//= in read 0+288
//= out write 0+256
//> neighbours_by_boolean --global 8192,8192 --local 16,16 --arg w=8192 --arg h=9000
//= exact
kernel void neighbours_by_boolean(global const int *in, global int *out, int w, int h)
{
	int x = get_global_id(0), y = get_global_id(1), c = y * w + x;
	out[c] = in[c - (x > 0)] + in[c + (x < w - 1)] + in[c - w * (y > 0)] +
		 in[c + w * (y < h - 1)];
}

//> unsigned_range_test --global 8,8 --local 4,4 --size in=65536 --size out=65536 --arg w=7 --arg h=6
//= in read 0+24x6/28
//= out write 36+24x6/28
//> unsigned_range_test --global 8192,8192 --local 16,16 --arg w=8000 --arg h=8000
//= exact
kernel void unsigned_range_test(global const int *in, global int *out, int w, int h)
{
	int x = get_global_id(0), y = get_global_id(1);
	if ((uint)(x - 2) < (uint)w && (uint)(y - 1) < (uint)h)
		out[y * w + x] = in[(y - 1) * w + x - 2];
}

//> clamped_flat_index --global 8,8 --local 4,4 --size in=65536 --size out=65536 --arg w=10 --arg n=75
//= in read 0+32x7/40 280+20
//= out write 0+32x8/40
//> clamped_flat_index --global 8192,8192 --local 16,16 --arg w=9000 --arg n=67108864
//= exact
kernel void clamped_flat_index(global const int *in, global int *out, int w, int n)
{
	int x = get_global_id(0), y = get_global_id(1);
	out[y * w + x] = in[clamp((y - 1) * w + x, 0, n - 1)] + in[min((y + 1) * w + x, n - 1)];
}

//> ghost_cells --global 8 --local 4 --size out=65536 --arg n=8
//= out read 44+32 84+4 112+4x2/12x5/40 312+4 324+32
//= out write 4+32 40+4 76+8x7/40 356+4 364+32
//> ghost_cells --global 16384 --local 64 --arg n=16384
//= exact
kernel void ghost_cells(global int *out, int n)
{
	int i = get_global_id(0) + 1, p = n + 2;
	out[i] = out[n * p + i];
	out[(n + 1) * p + i] = out[p + i];
	out[i * p] = out[i * p + n];
	out[i * p + n + 1] = out[i * p + 1];
}
