/* Launches that leave a buffer. */

//> no_tail_guard --global 128 --local 64 --size out=400
//= out write 0+400
//= out bounds certain
kernel void no_tail_guard(global int *out)
{
	out[get_global_id(0)] = 1;
}

//> missing_border --global 8,8 --local 4,4 --size in=256 --size out=256 --arg w=8
//= in read 0+256
//= out write 36+220
//= out bounds certain
kernel void missing_border(global const float *in, global float *out, int w)
{
	int x = get_global_id(0), y = get_global_id(1);
	out[(y + 1) * w + x + 1] = in[y * w + x];
}

//> before_the_start --global 16 --local 8 --size in=64 --size out=64
//= in read 0+64
//= in bounds certain
//= out write 0+64
kernel void before_the_start(global const int *in, global int *out)
{
	int i = get_global_id(0);
	out[i] = in[i] - in[i - 1];
}

//> select_as_guard --global 16 --local 8 --size in=40 --size out=64 --arg n=10
//= in read 0+40
//= in bounds certain
//= out write 0+64
kernel void select_as_guard(global const int *in, global int *out, int n)
{
	int i = get_global_id(0);
	out[i] = select(0, in[i], i < n);
}
