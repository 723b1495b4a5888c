/* Floating-point indices and bounds. */

//> ceil_of_quotient --global 8 --local 4 --size out=65536 --arg n=37
//= out write 0+20x8/32
//> ceil_of_quotient --global 67108864 --local 256 --arg n=37
//= exact
kernel void ceil_of_quotient(global int *out, int n)
{
	int each = (int)ceil(n / 8.0f);
	for (int j = 0; j < each; j++)
		out[get_global_id(0) * 8 + j] = 1;
}

//> radius_from_sigma --global 8 --local 4 --size in=65536 --size out=65536 --arg sigma=1.5
//= in read 0+64
//= out write 0+32
//> radius_from_sigma --global 67108864 --local 256 --arg sigma=1.5
//= exact
kernel void radius_from_sigma(global const int *in, global int *out, float sigma)
{
	int r = (int)(3 * sigma + 0.25f), s = 0;
	for (int j = 0; j <= 2 * r; j++)
		s += in[get_global_id(0) + j];
	out[get_global_id(0)] = s;
}

//> side_by_sqrt --global 8 --local 4 --size out=65536 --arg n=50
//= out write 0+4x8/28
//> side_by_sqrt --global 67108864 --local 256 --arg n=50
//= exact
kernel void side_by_sqrt(global int *out, int n)
{
	out[get_global_id(0) * (int)sqrt((float)n)] = 1;
}

//> stride_by_pow --global 8 --local 4 --size out=65536 --arg k=3
//= out write ~ 0+4 28+8 56+4x2/8 84+4x2/12 112+4x2/16 140+4x2/20 168+4 192+8 224+4
//= out must_write ~
kernel void stride_by_pow(global int *out, int k)
{
	out[get_global_id(0) * (int)pow(2.0f, (float)k)] = 1;
}

//> levels_by_log --global 8 --local 4 --size out=65536 --arg n=50
//= out write 20+32
//> levels_by_log --global 67108864 --local 256 --arg n=50
//= exact
kernel void levels_by_log(global int *out, int n)
{
	out[get_global_id(0) + (int)log2((float)n)] = 1;
}

//> nearest_resize --global 64 --local 4 --size in=65536 --size out=65536 --arg scale=0.3700000047683716
//= in read 0+96
//= out write 0+256
kernel void nearest_resize(global const int *in, global int *out, float scale)
{
	out[get_global_id(0)] = in[(int)(get_global_id(0) * scale)];
}

//> bilinear_resize --global 8,8 --local 4,4 --size in=65536 --size out=65536 --arg scale=1.5 --arg w=40
//= in read 0+8x4/12 160+48 324+8x4/12 480+8x4/12 640+48 804+8x4/12 960+8x4/12 1120+48 1284+8x4/12 1440+8x4/12 1600+48 1764+8x4/12
//= out write 0+256
kernel void bilinear_resize(global const int *in, global int *out, float scale, int w)
{
	int x = max((int)floor((get_global_id(0) + 0.5f) * scale - 0.5f), 0),
	    y = max((int)floor((get_global_id(1) + 0.5f) * scale - 0.5f), 0);
	out[get_global_id(1) * get_global_size(0) + get_global_id(0)] =
		in[y * w + x] + in[(y + 1) * w + x + 1];
}

//> float_counter --global 4 --local 2 --size out=65536 --arg end=2
//= out write 0+32x4/64
//> float_counter --global 67108864 --local 256 --arg end=2
//= exact
kernel void float_counter(global int *out, float end)
{
	int j = 0;
	for (float t = 0; t < end; t += 0.25f)
		out[get_global_id(0) * 16 + j++] = 1;
}

//> float_loses_bits --global 16 --local 4 --size out=65536 --arg base=16777216
//= out write ~ 0+68
//= out must_write ~
kernel void float_loses_bits(global int *out, int base)
{
	out[(int)(float)(base + (int)get_global_id(0)) - base] = 1;
}

//> float_guard --global 32 --local 4 --size out=65536 --arg limit=5.199999809265137
//= out write 0+44
//> float_guard --global 32 --local 4 --size out=65536 --arg limit=hex:0000c07f
//= out write ~ 0+128
//= out must_write ~
kernel void float_guard(global int *out, float limit)
{
	if (!(get_global_id(0) * 0.5f > limit))
		out[get_global_id(0)] = 1;
}

//> rounding_modes --global 4 --local 2 --size out=65536 --arg v=2.5
//= out read 104+4x2/68x4/256
//= out write 40+4x4/256
//> rounding_modes --global 4 --local 2 --size out=65536 --arg v=3.5
//= out read 108+4x2/68x4/256
//= out write 48+4x4/256
//> rounding_modes --global 67108864 --local 256 --arg v=2.5
//= exact
kernel void rounding_modes(global int *out, float v)
{
	out[get_global_id(0) * 64 + 8 + convert_int_rte(v)] =
		out[get_global_id(0) * 64 + 24 + convert_int_rtn(v)] +
		out[get_global_id(0) * 64 + 40 + (int)round(v)];
}
