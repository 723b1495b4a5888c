/* Index idioms whose footprint follows from ids, scalar arguments and loop counters. */

//> saxpy --global 1024 --local 64 --arg k=2 --size x=8192 --size y=8192 --arg n=1000
//= x read 0+4000
//= y read 0+4000
//= y write 0+4000
kernel void saxpy(float k, global const float *x, global float *y, int n)
{
	int i = get_global_id(0);
	if (i >= n)
		return;
	y[i] += k * x[i];
}

//> stencil5 --global 48,32 --local 16,8 --size in=4292 --size out=4292 --arg w=37 --arg h=29
//= in read 4+140 148+3996 4148+140
//= out write 152+140x27/148
//> stencil5 --global 16,8 --local 16,8 --offset 9,13 --size in=4292 --size out=4292 --arg w=37 --arg h=29
//= in read 1812+64 1956+72x8/148 3144+64
//= out write 1960+64x8/148
//> stencil5 --global 16,8 --local 16,8 --size in=64 --size out=64 --arg w=2 --arg h=2
kernel void stencil5(global const float *in, global float *out, int w, int h)
{
	int x = get_global_id(0), y = get_global_id(1);
	if (x > 0 && y > 0 && x < w - 1 && y < h - 1) {
		int c = y * w + x;
		out[c] = in[c - 1] + in[c + 1] + in[c - w] + in[c + w] - 4 * in[c];
	}
}

#define AT(x, y, z) ((x) + nx * ((y) + ny * (z)))
//> stencil7 --global 16,12 --local 8,4 --size in=8008 --size out=8008 --arg nx=13 --arg ny=11 --arg nz=7
//= in read 112+88x9/104 1152+88 1248+936 2192+88x2/104 2392+936x3/1144 3336+88x2/104x3/1144 5824+936 6768+88 6976+88x9/104
//= out write 1256+88x9/104x5/1144
kernel void stencil7(global const long *in, global long *out, int nx, int ny, int nz)
{
	int x = get_global_id(0) + 1, y = get_global_id(1) + 1;
	if (x >= nx - 1 || y >= ny - 1)
		return;
	for (int z = 1; z < nz - 1; z++)
		out[AT(x, y, z)] = in[AT(x - 1, y, z)] + in[AT(x + 1, y, z)] + in[AT(x, y - 1, z)] +
				   in[AT(x, y + 1, z)] + in[AT(x, y, z - 1)] + in[AT(x, y, z + 1)];
}

//> submatrix_product --global 16,16 --local 8,8 --arg m=13 --arg n=11 --arg k=19 --size a=8192 --arg a0=70 --arg lda=32 --size b=8192 --arg b0=5 --arg ldb=24 --size c=8192 --arg c0=101 --arg ldc=40
//= a read 280+76x13/128
//= b read 20+44x19/96
//= c write 404+44x13/160
//= ta read 0+256
//= ta write 0+256
//= tb read 0+256
//= tb write 0+256
kernel void submatrix_product(int m, int n, int k, global const float *a, int a0, int lda,
			      global const float *b, int b0, int ldb, global float *c, int c0,
			      int ldc)
{
	local float ta[8][8], tb[8][8];
	int lx = get_local_id(0), ly = get_local_id(1);
	int col = get_group_id(0) * 8 + lx, row = get_group_id(1) * 8 + ly;
	float sum = 0;
	a += a0;
	b += b0;
	for (int t = 0; t < (k + 7) / 8; t++) {
		ta[ly][lx] = row < m && t * 8 + lx < k ? a[row * lda + t * 8 + lx] : 0;
		tb[ly][lx] = col < n && t * 8 + ly < k ? b[(t * 8 + ly) * ldb + col] : 0;
		barrier(CLK_LOCAL_MEM_FENCE);
		for (int i = 0; i < 8; i++)
			sum += ta[ly][i] * tb[i][lx];
		barrier(CLK_LOCAL_MEM_FENCE);
	}
	if (row < m && col < n)
		c[c0 + row * ldc + col] = sum;
}

//> blur_clamped --global 16,8 --local 8,4 --offset 24,0 --size in=1200 --size out=1200 --size taps=256 --arg w=33 --arg h=30 --arg pitch=40 --arg r=2
//= in read 22+11x10/40
//= out write 24+9x8/40
//= taps read 0+100
kernel void blur_clamped(global const uchar *in, global uchar *out, constant float *taps, int w,
			 int h, int pitch, int r)
{
	int x = get_global_id(0), y = get_global_id(1);
	if (x >= w || y >= h)
		return;
	float sum = 0;
	for (int dy = -r; dy <= r; dy++)
		for (int dx = -r; dx <= r; dx++)
			sum += taps[(dy + r) * (2 * r + 1) + dx + r] *
			       in[mad24(clamp(y + dy, 0, h - 1), pitch,
					min(max(x + dx, 0), w - 1))];
	out[mad24(y, pitch, x)] = convert_uchar_sat(sum);
}

//> crop_flat --global 256 --local 32 --size in=8000 --size out=2048 --arg pitch=50 --arg x0=7 --arg y0=11 --arg w=17 --arg count=230
//= in read 2228+68x13/200 4828+36
//= out write 0+920
kernel void crop_flat(global const int *in, global int *out, int pitch, int x0, int y0, int w,
		      int count)
{
	int i = get_global_id(0);
	if (i < count)
		out[i] = in[(y0 + i / w) * pitch + x0 + i % w];
}

//> grid_stride --global 96 --local 32 --size in=8192 --size partial=64 --size tmp=128 --arg n=1234
//= in read 0+4936
//= partial write 0+12
//= tmp read 0+128
//= tmp write 0+128
kernel void grid_stride(global const float *in, global float *partial, local float *tmp, uint n)
{
	uint l = get_local_id(0);
	tmp[l] = 0;
	for (size_t i = get_global_id(0); i < n; i += get_global_size(0))
		tmp[l] += in[i];
	for (uint s = get_local_size(0) / 2; s > 0; s >>= 1) {
		barrier(CLK_LOCAL_MEM_FENCE);
		if (l < s)
			tmp[l] += tmp[l + s];
	}
	if (l == 0)
		partial[get_group_id(0)] = tmp[0];
}

//> chunked --global 8 --local 4 --size in=4096 --size out=64 --arg n=803
//= in read 0+3212
//= out write 0+32
kernel void chunked(global const int *in, global int *out, int n)
{
	int each = (n + get_global_size(0) - 1) / get_global_size(0);
	int first = get_global_id(0) * each, sum = 0;
	global const int *p = in + first, *end = in + min(first + each, n);
	while (p < end)
		sum += *p++;
	out[get_global_id(0)] = sum;
}

//> eliminate --global 32,32 --local 8,8 --size a=2916 --size factor=2916 --arg n=27 --arg step=0
//= a read 0+2916
//= a write 108+2808
//= factor read 108+4x26/108
//> eliminate --global 32,32 --local 8,8 --size a=2916 --size factor=2916 --arg n=27 --arg step=19
//= a read 2128+32x8/108
//= a write 2236+32x7/108
//= factor read 2236+4x7/108
kernel void eliminate(global float *a, global const float *factor, int n, int step)
{
	int j = get_global_id(0) + step, i = get_global_id(1) + step + 1;
	if (i < n && j < n)
		a[i * n + j] -= factor[i * n + step] * a[step * n + j];
}

//> lower_triangle --global 32 --local 8 --size a=4096 --size x=256 --size y=256 --arg n=23 --arg lda=30
//= a read 0+4 120+8 240+12 360+16 480+20 600+24 720+28 840+32 960+36 1080+40 1200+44 1320+48 1440+52 1560+56 1680+60 1800+64 1920+68 2040+72 2160+76 2280+80 2400+84 2520+88 2640+92
//= x read 0+92
//= y write 0+92
kernel void lower_triangle(global const float *a, global const float *x, global float *y, int n,
			   int lda)
{
	int i = get_global_id(0);
	if (i >= n)
		return;
	float sum = 0;
	for (int j = i; j >= 0; j--)
		sum += a[i * lda + j] * x[j];
	y[i] = sum;
}

//> diagonal_tiles --global 24 --local 8 --size score=6724 --arg cols=41 --arg diagonal=3
//= score read 1376+36 1540+4x7/164 2656+36 2820+4x7/164 3936+36 4100+4x8/164
//= score write 1544+32x8/164x3/1280
kernel void diagonal_tiles(global int *score, int cols, int diagonal)
{
	int tx = get_local_id(0), bx = get_group_id(0), by = diagonal - bx;
	global int *corner = score + by * 8 * cols + bx * 8;
	int seed = corner[tx + 1] + corner[(tx + 1) * cols];
	if (tx == 0)
		seed += corner[0];
	for (int ty = 0; ty < 8; ty++)
		corner[(ty + 1) * cols + tx + 1] = seed + ty;
}

//> overlapped_tiles --global 48,32 --local 16,16 --size in=2480 --size out=2480 --arg w=31 --arg h=20 --arg steps=2
//= in read 0+2480
//= out write 0+2480
kernel void overlapped_tiles(global const float *in, global float *out, int w, int h, int steps)
{
	int tx = get_local_id(0), ty = get_local_id(1), inner = 16 - 2 * steps;
	int x = inner * get_group_id(0) - steps + tx, y = inner * get_group_id(1) - steps + ty;
	bool inside = x >= 0 && x < w && y >= 0 && y < h, alive = false;
	float v = inside ? in[y * w + x] : 0;
	for (int s = 0; s < steps; s++) {
		alive = inside && tx > s && tx < 15 - s && ty > s && ty < 15 - s;
		if (s == steps - 1)
			break;
		v *= 0.5f;
	}
	if (alive)
		out[y * w + x] = v;
}

//> butterfly --global 64 --local 16 --size v=2048 --arg stage=3
//= v read 0+1024
//= v write 0+1024
//> butterfly --global 24 --local 8 --size v=2048 --arg stage=4
//= v read 0+320 384+64
//= v write 0+320 384+64
kernel void butterfly(global float2 *v, uint stage)
{
	uint i = get_global_id(0), span = 1u << stage;
	uint lo = ((i >> stage) << (stage + 1)) | (i & (span - 1));
	float2 a = v[lo], b = v[lo + span];
	v[lo] = a + b;
	v[lo + span] = a - b;
}

//> doubling --global 4 --local 2 --size in=4096 --size out=64 --arg n=200
//= in read 4+8x4/1024 16+4x2/16x4/1024 64+4x2/64x4/1024 256+4x2/256x4/1024
//= out write 0+16
kernel void doubling(global const int *in, global int *out, int n)
{
	int sum = 0;
	for (int s = 1; s < n; s *= 2)
		sum += in[get_global_id(0) * 256 + s];
	out[get_global_id(0)] = sum;
}

//> periodic --global 16 --local 8 --size in=400 --size out=400 --arg n=100 --arg shift=90
//= in read 0+60 360+40
//= out write 0+64
kernel void periodic(global const float *in, global float *out, int n, int shift)
{
	int i = get_global_id(0);
	out[i] = in[(i + shift) % n] + in[(i + n - 1) % n];
}

//> red_black --global 16,16 --local 8,8 --size u=1024 --arg n=16 --arg colour=1
//= u read 0+4x8/8 68+4x7/8 124+8 136+4x7/8 196+4x7/8 252+8 264+4x7/8 324+4x7/8 380+8 392+4x7/8 452+4x7/8 508+8 520+4x7/8 580+4x7/8 636+8 648+4x7/8 708+4x7/8 764+8 776+4x7/8 836+4x7/8 892+8 904+4x7/8 964+4x8/8
//= u write 4+4x7/8 72+4x7/8 132+4x7/8 200+4x7/8 260+4x7/8 328+4x7/8 388+4x7/8 456+4x7/8 516+4x7/8 584+4x7/8 644+4x7/8 712+4x7/8 772+4x7/8 840+4x7/8x2/60 968+4x7/8
kernel void red_black(global float *u, int n, int colour)
{
	int x = get_global_id(0), y = get_global_id(1);
	if (((x + y) & 1) == colour && x > 0 && x < n - 1)
		u[y * n + x] = u[y * n + x - 1] + u[y * n + x + 1];
}

//> one_face --global 6,5 --local 2,1 --size field=480 --size face=256 --arg which=1
//= field read 360+120
//= face write 0+120
//> one_face --global 5,4 --local 1,2 --size field=480 --size face=256 --arg which=2
//= field read 20+4x20/24
//= face write 0+80
//> one_face --global 5,4 --local 1,2 --size field=480 --size face=256 --arg which=7
kernel void one_face(global const float *field, global float *face, int which)
{
	int a = get_global_id(0), b = get_global_id(1), at;
	switch (which) {
	case 1:
		at = 90 + b * 6 + a;
		break;
	case 2:
		at = b * 30 + a * 6 + 5;
		break;
	default:
		return;
	}
	face[b * get_global_size(0) + a] = field[at];
}

static void step(global const int *from, global int *to, size_t i)
{
	to[i] = from[i + 3];
}
//> ping_pong --global 32 --local 8 --size even=256 --size odd=256 --arg t=0
//= even read 12+128
//= odd write 0+128
//> ping_pong --global 32 --local 8 --size even=256 --size odd=256 --arg t=1
//= even write 0+128
//= odd read 12+128
kernel void ping_pong(global int *even, global int *odd, int t)
{
	step(t & 1 ? odd : even, t & 1 ? even : odd, get_global_id(0));
}

constant int DX[3] = {0, 5, 2}, DY[3] = {0, 1, 7};
//> offsets_table --global 8,8 --local 4,4 --size in=1024 --size out=1024 --arg w=16
//= in read 0+32 64+52x7/64 520+44 584+32x6/64
//= out write 0+32x8/64
kernel void offsets_table(global const float *in, global float *out, int w)
{
	int x = get_global_id(0), y = get_global_id(1);
	float sum = 0;
	for (int k = 0; k < 3; k++)
		sum += in[(y + DY[k]) * w + x + DX[k]];
	out[y * w + x] = sum;
}
