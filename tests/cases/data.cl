/* Footprints that depend on buffer contents. They cannot be exact, and must stay tight. */

//> threshold --global 64 --local 16 --size in=4096 --size out=4096
//= in read 0+256
//= out write ~ 0+256
//= out must_write ~
kernel void threshold(global const int *in, global int *out)
{
	size_t i = get_global_id(0);
	if (in[i] > 50)
		out[i] = 1;
}

//> either_arm --global 64 --local 16 --size in=4096 --size out=4096
//= in read 0+256
//= out write 0+256
kernel void either_arm(global const int *in, global int *out)
{
	size_t i = get_global_id(0);
	if (in[i] > 50)
		out[i] = 1;
	else
		out[i] = 2;
}

//> histogram --global 64 --local 16 --size pixels=4096 --size bins=65536
//= pixels read 0+64
//= bins read ~ 2048+1024
//= bins write ~ 2048+1024
//= bins must_write ~
kernel void histogram(global const uchar *pixels, global int *bins)
{
	atomic_inc(&bins[512 + pixels[get_global_id(0)]]);
}

//> masked_lookup --global 64 --local 16 --size key=4096 --size table=65536 --size out=4096
//= key read 0+256
//= table read ~ 0+128
//= out write 0+256
kernel void masked_lookup(global const uint *key, global const uint *table, global uint *out)
{
	size_t i = get_global_id(0);
	out[i] = table[key[i] & 31];
}

//> checked_gather --global 64 --local 16 --size index=4096 --size in=65536 --size out=4096 --arg n=100
//= index read 0+256
//= in read ~ 0+400
//= out write 0+256
kernel void checked_gather(global const int *index, global const int *in, global int *out, int n)
{
	int i = get_global_id(0), j = index[i];
	out[i] = j >= 0 && j < n ? in[j] : 0;
}

//> search --global 8 --local 4 --size rows=65536 --size found=4096 --arg w=100
//= rows read ~ 0+3200
//= found write 0+32
kernel void search(global const int *rows, global int *found, int w)
{
	int y = get_global_id(0), x = 0;
	while (x < w && rows[y * w + x] != 7)
		x++;
	found[y] = x;
}

//> sparse_product --global 16 --local 4 --size row=4096 --size col=4096 --size val=4096 --size x=4096 --size y=4096
//= row read 0+68
//= col read ~ 0+4096
//= col bounds possible
//= val read ~ 0+4096
//= val bounds possible
//= x read ~ 0+4096
//= x bounds possible
//= y write 0+64
kernel void sparse_product(global const int *row, global const int *col, global const float *val,
			   global const float *x, global float *y)
{
	int i = get_global_id(0);
	float sum = 0;
	for (int k = row[i]; k < row[i + 1]; k++)
		sum += val[k] * x[col[k]];
	y[i] = sum;
}

//> append --global 64 --local 16 --size in=4096 --size count=64 --size out=4096
//= in read 0+256
//= count read ~ 0+4
//= count write ~ 0+4
//= count must_write ~
//= out write ~ 0+4096
//= out must_write ~
//= out bounds possible
kernel void append(global const int *in, global int *count, global int *out)
{
	int v = in[get_global_id(0)];
	if (v & 1)
		out[atomic_inc(count)] = v;
}

//> chosen_by_data --global 32 --local 8 --size flag=4096 --size a=4096 --size b=4096
//= flag read 0+128
//= a write ~ 0+128
//= a must_write ~
//= b write ~ 0+128
//= b must_write ~
kernel void chosen_by_data(global const int *flag, global int *a, global int *b)
{
	size_t i = get_global_id(0);
	global int *targets[2] = {a, b};
	targets[flag[i] & 1][i] = 1;
}

//> through_an_integer --global 16 --local 8 --size raw=512
//= raw write 64+64
kernel void through_an_integer(global char *raw)
{
	global int *p = (global int *)((ulong)raw + 64);
	p[get_global_id(0)] = 1;
}

//> float_index --global 16 --local 8 --size in=1024 --size out=1024 --arg scale=2.5
//= in read 0+4x2/8 20+4x2/8 40+4x2/8 60+4x2/8 80+4x2/8 100+4x2/8 120+4x2/8 140+4x2/8
//= out write 0+64
kernel void float_index(global const int *in, global int *out, float scale)
{
	int i = get_global_id(0);
	out[i] = in[(int)(i * scale)];
}

//> tangled --global 8 --local 4 --size out=1024 --arg n=9
//= out write 0+4x5/8x4/128 72+4x4/8x4/128
kernel void tangled(global int *out, int n)
{
	int k = 0, i = get_global_id(0);
	if (i & 1)
		goto middle;
top:
	out[16 * i + k] = 1;
middle:
	k += 2;
	if (k < n)
		goto top;
}
