/* Triangles, diagonals, hyperplanes and layouts. */

//> mirrored_store --global 12 --local 4 --size out=65536 --arg n=11 --arg lda=13
//= out write 4+40 52+4 60+36 104+8 116+32 156+12 172+28 208+16 228+24 260+20x2/24 312+24 340+16 364+28 396+12 416+32 452+8 468+36 508+4 520+40
//> mirrored_store --global 8192 --local 64 --arg n=8000 --arg lda=8192
//= exact
kernel void mirrored_store(global int *out, int n, int lda)
{
	int i = get_global_id(0);
	for (int j = i + 1; j < n; j++)
		out[i * lda + j] = out[j * lda + i] = 1;
}

//> upper_triangle_guard --global 12,12 --local 4,4 --size out=65536 --arg n=11
//= out write 0+4 4+40x2/44 96+36 144+4 148+28x2/44 240+24 288+20 336+16 384+12 432+4 436+4x2/44
//> upper_triangle_guard --global 8192,8192 --local 16,16 --arg n=8000
//= exact
kernel void upper_triangle_guard(global int *out, int n)
{
	int x = get_global_id(0), y = get_global_id(1);
	if (x < n && y <= x)
		out[y * n + x] = 1;
}

//> packed_triangle --global 12,12 --local 4,4 --size out=65536
//= out write 0+312
kernel void packed_triangle(global int *out)
{
	int x = get_global_id(0), y = get_global_id(1);
	if (x <= y)
		out[y * (y + 1) / 2 + x] = 1;
}

//> hyperplane --global 8,8 --local 4,4 --size out=65536 --arg n=7 --arg sum=9
//= out read 80+4x5/24 248+4x6/24 416+4x7/24 608+4x6/24 800+4x5/24 992+4x4/24
//= out write 276+4x5/24 444+4x6/24 612+4x7/24 804+4x6/24 996+4x5/24 1188+4x4/24
//> hyperplane --global 8192,8192 --local 16,16 --arg n=500 --arg sum=700
//= exact
kernel void hyperplane(global int *out, int n, int sum)
{
	int x = get_global_id(0), y = get_global_id(1), z = sum - x - y;
	if (x < n && y < n && z >= 1 && z < n)
		out[(z * n + y) * n + x] = out[((z - 1) * n + y) * n + x];
}

//> antidiagonal --global 16 --local 4 --size out=65536 --arg n=12 --arg d=14
//= out read 136+8x9/44 536+4
//= out write 188+4x9/44
//> antidiagonal --global 67108864 --local 256 --arg n=30000 --arg d=40000
//= exact
kernel void antidiagonal(global int *out, int n, int d)
{
	int i = get_global_id(0), j = d - i;
	if (i > 0 && i < n && j > 0 && j < n)
		out[i * n + j] =
			out[(i - 1) * n + j] + out[i * n + j - 1] + out[(i - 1) * n + j - 1];
}

//> lower_diagonal_tiles --global 12 --local 4 --size out=65536 --arg n=21 --arg tiles=5 --arg d=3
//= out read 736+16x3/320
//= out write 824+16x4/84x3/320
//> lower_diagonal_tiles --global 16000 --local 16 --arg n=32001 --arg tiles=2000 --arg d=1000
//= exact
kernel void lower_diagonal_tiles(global int *out, int n, int tiles, int d)
{
	int bx = get_group_id(0) + tiles - d, by = tiles - get_group_id(0) - 1;
	for (int r = 0; r < get_local_size(0); r++)
		out[(by * get_local_size(0) + r + 1) * n + bx * get_local_size(0) +
		    get_local_id(0) + 1] =
			out[by * get_local_size(0) * n + bx * get_local_size(0) + get_local_id(0)];
}

//> triangular_solve --global 4 --local 2 --size in=65536 --size out=65536 --arg n=6
//= in read 4+20 32+16 60+12 88+8 116+4 148+20 176+16 204+12 232+8 260+4 292+20 320+16 348+12 376+8 404+4 436+20 464+16 492+12 520+8 548+4
//= out read 0+96
//= out write 0+20x4/24
//> triangular_solve --global 64 --local 4 --arg n=2000
//= exact
kernel void triangular_solve(global const int *in, global int *out, int n)
{
	in += get_global_id(0) * n * n;
	out += get_global_id(0) * n;
	for (int r = n - 1; r >= 0; r--)
		for (int c = r + 1; c < n; c++)
			out[r] -= in[r * n + c] * out[c];
}

//> factor_in_place --global 8 --local 8 --size out=65536 --arg n=7
//= out read 4+192
//= out write 32+24x6/28
//> factor_in_place --global 256 --local 256 --arg n=4000
//= exact
kernel void factor_in_place(global int *out, int n)
{
	for (int k = 0; k < n - 1; k++)
		for (int r = k + 1 + get_local_id(0); r < n; r += get_local_size(0))
			for (int c = k + 1; c < n; c++)
				out[r * n + c] -= out[r * n + k] * out[k * n + c];
}

//> banded_product --global 16 --local 4 --size in=65536 --size out=65536 --arg n=15 --arg band=2
//= in read 8+12 24+252 280+12
//= out write 0+60
//> banded_product --global 67108864 --local 256 --arg n=67108864 --arg band=3
//= exact
kernel void banded_product(global const int *in, global int *out, int n, int band)
{
	int i = get_global_id(0), s = 0;
	if (i >= n)
		return;
	for (int j = max(0, i - band); j <= min(n - 1, i + band); j++)
		s += in[i * (2 * band + 1) + j - i + band];
	out[i] = s;
}

//> pyramid_levels --global 8,8 --local 4,4 --size out=65536 --arg w=8 --arg levels=3
//= out write 0+336
//> pyramid_levels --global 8192,8192 --local 16,16 --arg w=8192 --arg levels=10
//= exact
kernel void pyramid_levels(global int *out, int w, int levels)
{
	int x = get_global_id(0), y = get_global_id(1), base = 0;
	for (int l = 0; l < levels; l++) {
		if (x < w && y < w)
			out[base + y * w + x] = 1;
		base += w * w;
		w /= 2;
	}
}

constant int CX[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, CY[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
//> lattice_streaming --global 8,6 --local 4,2 --size in=65536 --size out=65536 --arg w=8 --arg h=6
//= in read 0+1728
//= out write 0+1728
//> lattice_streaming --global 8192,8192 --local 16,16 --arg w=8192 --arg h=8192
//= exact
kernel void lattice_streaming(global const int *in, global int *out, int w, int h)
{
	int x = get_global_id(0), y = get_global_id(1);
	for (int q = 0; q < 9; q++)
		out[(q * h + (y + CY[q] + h) % h) * w + (x + CX[q] + w) % w] =
			in[(y * w + x) * 9 + q];
}

//> disc --global 16,16 --local 4,4 --size out=65536 --arg r=6 --arg w=16
//= out write 24+4 76+28 136+36 196+44x3/64 384+52 452+44x3/64 648+36 716+28 792+4
kernel void disc(global int *out, int r, int w)
{
	int x = get_global_id(0), y = get_global_id(1);
	if ((x - r) * (x - r) + (y - r) * (y - r) <= r * r)
		out[y * w + x] = 1;
}

//> band_by_abs --global 12,12 --local 4,4 --size out=65536 --arg n=12 --arg k=2
//= out write 0+12 48+16 96+20 148+4 152+16x6/52 200+4x6/52 464+16x2/48 564+12
//> band_by_abs --global 8192,8192 --local 16,16 --arg n=8192 --arg k=100
//= exact
kernel void band_by_abs(global int *out, int n, int k)
{
	int x = get_global_id(0), y = get_global_id(1);
	if (abs(x - y) <= k)
		out[y * n + x] = 1;
}

//> shell_of_cube --global 6,6,6 --local 2,2,2 --size out=65536 --arg n=6
//= out write 0+172 188+8x3/24 260+4 264+52x3/144 332+8x3/24x3/144 404+4x3/144 696+168
//> shell_of_cube --global 512,512,512 --local 8,8,4 --arg n=512
//= exact
kernel void shell_of_cube(global int *out, int n)
{
	int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
	if (x == 0 || y == 0 || z == 0 || x == n - 1 || y == n - 1 || z == n - 1)
		out[(z * n + y) * n + x] = 0;
}

//> chequered_volume --global 512,512,512 --local 32,4,1 --arg n=512 --arg colour=1
//= exact
kernel void chequered_volume(global float *a, int n, int colour)
{
	int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2), at = (z * n + y) * n + x;
	if (((x + y + z) & 1) == colour && min(x, min(y, z)) > 0 && max(x, max(y, z)) < n - 1)
		a[at] = a[at - 1] + a[at + n] + a[at - n * n];
}
