/* Division and remainder of ids by run-time values. */

//> unflatten_3d --global 192 --local 16 --size in=65536 --size out=65536 --arg w=5 --arg h=7 --arg pitch=8 --arg slice=70
//= in read 0+20x7/32x5/280 1400+20x3/32 1496+8
//= out write 0+768
//> unflatten_3d --global 67108864 --local 256 --arg w=500 --arg h=300 --arg pitch=512 --arg slice=160000
//= exact
kernel void unflatten_3d(global const int *in, global int *out, int w, int h, int pitch, int slice)
{
	int i = get_global_id(0), x = i % w, y = i / w % h, z = i / w / h;
	out[i] = in[z * slice + y * pitch + x];
}

//> unflatten_4d --global 192 --local 16 --size in=65536 --size out=65536 --arg w=3 --arg h=4 --arg c=5
//= in read 0+768
//= out write 0+720 720+4x12/20
//> unflatten_4d --global 67108864 --local 256 --arg w=56 --arg h=56 --arg c=64
//= exact
kernel void unflatten_4d(global const int *in, global int *out, int w, int h, int c)
{
	int i = get_global_id(0), x = i % w, y = (i / w) % h, k = (i / (w * h)) % c,
	    b = i / (w * h * c);
	out[((b * h + y) * w + x) * c + k] = in[i];
}

//> remainder_by_subtraction --global 96 --local 16 --size in=65536 --size out=65536 --arg w=7 --arg pitch=11
//= in read 0+384
//= out write 0+28x13/44 572+20
//> remainder_by_subtraction --global 67108864 --local 256 --arg w=1000 --arg pitch=1024
//= exact
kernel void remainder_by_subtraction(global const int *in, global int *out, int w, int pitch)
{
	int i = get_global_id(0), y = i / w, x = i - y * w;
	out[y * pitch + x] = in[i];
}

//> radix_pass --global 96 --local 16 --size in=65536 --size out=65536 --arg n=4 --arg r=3
//= in read 0+1152
//= out write 0+1152
//> radix_pass --global 67108864 --local 256 --arg n=1024 --arg r=4
//= exact
kernel void radix_pass(global const int *in, global int *out, int n, int r)
{
	int i = get_global_id(0), base = (i / n) * n * r + i % n;
	for (int k = 0; k < r; k++)
		out[base + k * n] = in[i + k * get_global_size(0)];
}

//> several_moduli --global 96 --local 16 --size in=65536 --size out=65536 --arg a=5 --arg b=7
//= in read 0+20 8000+28
//= out write 0+384
//> several_moduli --global 67108864 --local 256 --arg a=1000 --arg b=37
//= exact
kernel void several_moduli(global const int *in, global int *out, int a, int b)
{
	int i = get_global_id(0);
	out[i] = in[i % a] + in[2000 + i % b];
}

//> two_moduli_in_one_index --global 96 --local 16 --size out=65536 --arg a=6 --arg b=4
//= out write 0+4 8+4x2/12x2/32 28+8x2/32 72+4x2/12 92+4
//> two_moduli_in_one_index --global 67108864 --local 256 --arg a=100 --arg b=36
//= exact
kernel void two_moduli_in_one_index(global int *out, int a, int b)
{
	int i = get_global_id(0);
	out[i % a * b + i % b] = 1;
}

//> flat_transpose --global 96 --local 16 --size in=65536 --size out=65536 --arg w=7 --arg h=13
//= in read 0+364
//= out write 0+364
//> flat_transpose --global 67108864 --local 256 --arg w=8000 --arg h=8001
//= exact
kernel void flat_transpose(global const int *in, global int *out, int w, int h)
{
	int i = get_global_id(0);
	if (i < w * h)
		out[i % w * h + i / w] = in[i];
}

//> group_to_tile --global 112 --local 16 --size out=65536 --arg tiles=3 --arg pitch=20
//= out write 0+48x8/80 640+16x4/80
//> group_to_tile --global 67108864 --local 16 --arg tiles=1000 --arg pitch=4096
//= exact
kernel void group_to_tile(global int *out, int tiles, int pitch)
{
	int tx = get_group_id(0) % tiles, ty = get_group_id(0) / tiles;
	out[(ty * 4 + get_local_id(0) / 4) * pitch + tx * 4 + get_local_id(0) % 4] = 1;
}

//> negative_dividend --global 64 --local 16 --size in=65536 --size out=65536 --arg n=5
//= in read 384+36
//= out write 136+52
//> negative_dividend --global 67108864 --local 256 --arg n=77
//= exact
kernel void negative_dividend(global const int *in, global int *out, int n)
{
	int i = (int)get_global_id(0) - 30;
	out[i / n + 40] = in[i % n + 100];
}

//> bitonic_partner --global 64 --local 16 --size out=65536 --arg j=4
//= out read 0+256
//= out write 0+256
//> bitonic_partner --global 64 --local 16 --size out=65536 --arg j=32
//= out read 0+256
//= out write 0+256
//> bitonic_partner --global 67108864 --local 256 --arg j=4096
//= exact
kernel void bitonic_partner(global int *out, uint j)
{
	uint i = get_global_id(0), other = i ^ j;
	if (other > i) {
		int t = out[i];
		out[i] = out[other];
		out[other] = t;
	}
}

//> bitonic_pair --global 48 --local 16 --size out=65536 --arg stride=8
//= out read 0+384
//= out write 0+384
//> bitonic_pair --global 67108864 --local 256 --arg stride=4096
//= exact
kernel void bitonic_pair(global int *out, uint stride)
{
	uint i = get_global_id(0), pos = 2 * i - (i & (stride - 1));
	int t = out[pos];
	out[pos] = out[pos + stride];
	out[pos + stride] = t;
}

//> stockham --global 64 --local 16 --size in=65536 --size out=65536 --arg p=4
//= in read 0+512
//= out write 0+512
//> stockham --global 67108864 --local 256 --arg p=1024
//= exact
kernel void stockham(global const int *in, global int *out, int p)
{
	int i = get_global_id(0), k = i & (p - 1), j = ((i - k) << 1) + k;
	out[j] = in[i];
	out[j + p] = in[i + get_global_size(0)];
}

//> bit_reversal --global 64 --local 16 --size in=65536 --size out=65536 --arg bits=6
//= in read 0+256
//= out write 0+256
//> bit_reversal --global 67108864 --local 256 --arg bits=26
//= exact
kernel void bit_reversal(global const int *in, global int *out, int bits)
{
	uint i = get_global_id(0), r = 0;
	for (int b = 0; b < bits; b++)
		r = r << 1 | (i >> b & 1);
	out[r] = in[i];
}

//> pooling_window --global 48 --local 16 --size in=65536 --size out=65536 --arg w=9 --arg h=7 --arg pw=4 --arg ph=3
//= in read 0+1008
//= out write 0+192
//> pooling_window --global 67108864 --local 256 --arg w=113 --arg h=113 --arg pw=56 --arg ph=56
//= exact
kernel void pooling_window(global const int *in, global int *out, int w, int h, int pw, int ph)
{
	int i = get_global_id(0), x = i % pw, y = i / pw % ph, c = i / pw / ph, s = 0;
	for (int v = y * 2; v < min(y * 2 + 3, h); v++)
		for (int u = x * 2; u < min(x * 2 + 3, w); u++)
			s += in[(c * h + v) * w + u];
	out[i] = s;
}

//> grid_stride_unflatten --global 32 --local 16 --size out=65536 --arg n=200 --arg w=7 --arg pitch=9
//= out write 0+28x28/36 1008+16
//> grid_stride_unflatten --global 65536 --local 256 --arg n=67108864 --arg w=1000 --arg pitch=1024
//= exact
kernel void grid_stride_unflatten(global int *out, int n, int w, int pitch)
{
	for (int i = get_global_id(0); i < n; i += get_global_size(0))
		out[i / w * pitch + i % w] = 1;
}

//> rescale_by_ratio --global 48 --local 16 --size in=65536 --size out=65536 --arg from=100 --arg to=48
//= in read 0+4x12/8 100+4x12/8 200+4x12/8 300+4x12/8
//= out write 0+192
//> rescale_by_ratio --global 67108864 --local 256 --arg from=7 --arg to=3
//= exact
kernel void rescale_by_ratio(global const int *in, global int *out, int from, int to)
{
	int i = get_global_id(0);
	out[i] = in[i * from / to];
}

//> diagonal_block_order --global 16,16 --local 4,4 --size out=65536 --arg w=20
//= out write 0+64x16/80
//> diagonal_block_order --global 8192,8192 --local 16,16 --arg w=8200
//= exact
kernel void diagonal_block_order(global int *out, int w)
{
	int by = get_group_id(0), bx = (get_group_id(0) + get_group_id(1)) % get_num_groups(0);
	out[(by * get_local_size(0) + get_local_id(1)) * w + bx * get_local_size(0) +
	    get_local_id(0)] = 1;
}

//> warp_per_row --global 128 --local 64 --size in=65536 --size out=65536 --arg n=70
//= in read 0+1120
//= out write 0+16
//> warp_per_row --global 67108864 --local 256 --arg n=100
//= exact
kernel void warp_per_row(global const int *in, global int *out, int n)
{
	int i = get_global_id(0), row = i / 32, lane = i & 31, s = 0;
	for (int j = lane; j < n; j += 32)
		s += in[row * n + j];
	if (lane == 0)
		out[row] = s;
}

//> interior_of_flat_grid --global 96 --local 16 --size in=65536 --size out=65536 --arg w=9 --arg h=10
//= in read 4+28 40+32x7/36 296+28
//= out write 40+28x8/36
//> interior_of_flat_grid --global 67108864 --local 256 --arg w=8000 --arg h=8000
//= exact
kernel void interior_of_flat_grid(global const int *in, global int *out, int w, int h)
{
	int i = get_global_id(0);
	if (i % w != 0 && (i + 1) % w != 0 && i >= w && i < w * (h - 1))
		out[i] = in[i - w] + in[i + 1];
}

//> flat_interior_by_coordinates --global 96 --local 16 --size in=65536 --size out=65536 --arg w=9 --arg h=10
//= in read 4+28 36+288 328+28
//= out write 40+28x8/36
//> flat_interior_by_coordinates --global 67108864 --local 256 --arg w=8000 --arg h=8000
//= exact
kernel void flat_interior_by_coordinates(global const int *in, global int *out, int w, int h)
{
	int i = get_global_id(0), x = i % w, y = i / w;
	if (x > 0 && x < w - 1 && y > 0 && y < h - 1)
		out[i] = in[i - w] + in[i + w] + in[i - 1] + in[i + 1];
}

//> flat_interior_3d --global 224 --local 16 --size in=65536 --size out=65536 --arg n=6
//= in read 28+16x4/24 168+20x4/24x3/144 268+16x3/144 600+16 624+20x3/24 700+16
//= out write 172+16x4/24x4/144
//> flat_interior_3d --global 67108864 --local 256 --arg n=400
//= exact
kernel void flat_interior_3d(global const int *in, global int *out, int n)
{
	int i = get_global_id(0), x = i % n, y = i / n % n, z = i / (n * n);
	if (x > 0 && x < n - 1 && y > 0 && y < n - 1 && z > 0 && z < n - 1)
		out[i] = in[i - n * n] + in[i + n] + in[i - 1];
}

//> flat_periodic_3d --global 216 --local 8 --size in=65536 --size out=65536 --arg n=6
//= in read 0+864
//= out write 0+864
//> flat_periodic_3d --global 64000000 --local 256 --arg n=400
//= exact
kernel void flat_periodic_3d(global const int *in, global int *out, int n)
{
	int i = get_global_id(0), x = i % n, y = i / n % n, z = i / (n * n);
	out[i] = in[(z * n + y) * n + (x + 1) % n] + in[(z * n + (y + n - 1) % n) * n + x] +
		 in[((z + 1) % n * n + y) * n + x];
}

//> flat_product --global 48 --local 16 --size a=65536 --size b=65536 --size out=65536 --arg n=7 --arg k=5
//= a read 0+140
//= b read 0+140
//= out write 0+192
//> flat_product --global 67108864 --local 256 --arg n=8000 --arg k=3000
//= exact
kernel void flat_product(global const int *a, global const int *b, global int *out, int n, int k)
{
	int i = get_global_id(0), s = 0;
	for (int j = 0; j < k; j++)
		s += a[i / n * k + j] * b[j * n + i % n];
	out[i] = s;
}

//> coprime_scatter --global 32 --local 16 --size out=65536 --arg step=7 --arg n=45
//= out write 0+12x6/28 16+8x6/28 168+8
//> coprime_scatter --global 67108864 --local 256 --arg step=7 --arg n=100000007
//= exact
kernel void coprime_scatter(global int *out, uint step, uint n)
{
	out[(uint)get_global_id(0) * step % n] = 1;
}

//> twiddle_index --global 32 --local 16 --size in=65536 --size out=65536 --arg span=4 --arg n=64
//= in read 0+4x4/32
//= out write 0+128
//> twiddle_index --global 67108864 --local 256 --arg span=1024 --arg n=134217728
//= exact
kernel void twiddle_index(global const int *in, global int *out, int span, int n)
{
	out[get_global_id(0)] = in[get_global_id(0) % span * (n / (2 * span))];
}

//> image_to_columns --global 96 --local 16 --size in=65536 --size out=65536 --arg w=6 --arg h=6 --arg k=3
//= in read 0+120
//= out write 0+384
//> image_to_columns --global 67108864 --local 256 --arg w=224 --arg h=224 --arg k=3
//= exact
kernel void image_to_columns(global const int *in, global int *out, int w, int h, int k)
{
	int i = get_global_id(0), ow = w - k + 1, oh = h - k + 1, x = i % ow, y = i / ow % oh,
	    r = i / (ow * oh), u = r % k, v = r / k % k, c = r / (k * k);
	out[i] = in[(c * h + y + v) * w + x + u];
}
