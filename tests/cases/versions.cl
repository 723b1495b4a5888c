/* Other versions of the language, extensions, and the largest launches. */

//> every_version -cl-std=CL1.0 --global 4 --arg n=3
//= out write 0+4x4/12
//> every_version -cl-std=CL1.1 --global 4 --arg n=3
//= out write 0+4x4/12
//> every_version -cl-std=CL3.0 --global 4 --arg n=3
//= out write 0+4x4/12
//> every_version --global 4294967296 --local 256 --arg n=4 --size out=68719476736
//= out write 0+4x4294967296/16
inline void put(global int *p)
{
	*p = 1;
}

kernel void every_version(global int *out, uint n)
{
	put(out + get_global_id(0) * n);
}

//> required_size --global 16
//= out write 0+8
//> required_size --global 16 --groups 1:2
//= out write 4+4
kernel __attribute__((reqd_work_group_size(8, 1, 1))) void required_size(global int *out)
{
	out[get_group_id(0)] = 1;
}

/* With short last groups left to the driver, this is not the global id. */
//> id_from_groups --global 10 --size out=400
//= out write 0+40
//> id_from_groups -cl-std=CL2.0 --global 10 --size out=400
//= out write ~ 0+400
//= out must_write ~
kernel void id_from_groups(global int *out)
{
	out[get_group_id(0) * get_local_size(0) + get_local_id(0)] = 1;
}

#if __OPENCL_C_VERSION__ >= 120
//> sub_group_block --global 8 --local 8 --size in=4096
//= in read ~ 64+1024
//= out write 0+32
kernel void sub_group_block(global const uint *in, global uint *out)
{
	out[get_global_id(0)] = intel_sub_group_block_read2(in + 16).y;
}
#endif

event_t __attribute__((overloadable))
async_work_group_copy_2D2D(local void *to, size_t to_offset, const global void *from,
			   size_t from_offset, size_t element, size_t elements, size_t lines,
			   size_t from_pitch, size_t to_pitch, event_t event);

//> copy_of_a_tile --global 8 --local 4
//= in read 12+20x3/200x2/40
//= tile write 4+20x3/24
kernel void copy_of_a_tile(global const int *in, local int *tile)
{
	event_t e = async_work_group_copy_2D2D(tile, 1, in, 3 + 10 * get_group_id(0), 4, 5, 3, 50, 6, 0);

	wait_group_events(1, &e);
}

/* An array that stays in memory is defined where constant loops have filled it. */
//> filled_array --global 4 --local 4 --arg n=1000
//= in read 0+4000
//= out write 0+1600
kernel void filled_array(global const float *in, global float *out, int n)
{
	float sums[10][10];

	if (get_global_id(0) >= n)
		return;
	for (int i = 0; i < 10; i++)
		for (int j = 0; j < 10; j++)
			sums[i][j] = get_local_id(0);
	for (int k = 0; k < n; k++)
		sums[k % 10][k / 10 % 10] += in[k];
	for (int i = 0; i < 100; i++)
		out[get_global_id(0) * 100 + i] = sums[i / 10][i % 10];
}

//> array_filled_too_late --global 1
//= out write ~ 0+400
//= out must_write ~
kernel void array_filled_too_late(global float *out)
{
	float t[100];

	for (int i = 0; i < 100; i++) {
		t[i] = 1;
		out[i] = t[99 - i];
	}
}

//> volatile_private --global 4
//= out write 0+4x4/8
kernel void volatile_private(global int *out)
{
	volatile int at = 2 * get_global_id(0);

	out[at] = 1;
}
