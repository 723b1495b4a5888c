/* Chosen buffers, casts and pointer arithmetic. */

//> buffer_by_group --global 24 --local 4 --size a=65536 --size b=65536 --size c=65536
//= a write 0+32
//= b write 0+32
//= c write 0+32
//> buffer_by_group --global 67108864 --local 256
//= exact
kernel void buffer_by_group(global int *a, global int *b, global int *c)
{
	global int *p = get_group_id(0) % 3 == 0 ? a : get_group_id(0) % 3 == 1 ? b : c;
	p[get_group_id(0) / 3 * get_local_size(0) + get_local_id(0)] = 1;
}

//> buffer_from_array --global 8 --local 4 --size a=65536 --size b=65536 --size c=65536 --arg k=2
//= a read 4+32
//= c write 0+32
//> buffer_from_array --global 67108864 --local 256 --arg k=1
//= exact
kernel void buffer_from_array(global int *a, global int *b, global int *c, int k)
{
	global int *all[3] = {a, b, c};
	all[k][get_global_id(0)] = all[(k + 1) % 3][get_global_id(0) + 1];
}

//> swapped_in_loop --global 8 --local 8 --size a=65536 --size b=65536 --arg n=1
//= a read 32+32
//= b write 0+32
//> swapped_in_loop --global 8 --local 8 --size a=65536 --size b=65536 --arg n=4
//= a read 32+32
//= a write 0+32
//= b read 32+32
//= b write 0+32
//> swapped_in_loop --global 67108864 --local 256 --arg n=1001
//= exact
kernel void swapped_in_loop(global int *a, global int *b, int n)
{
	for (int s = 0; s < n; s++) {
		b[get_global_id(0)] = a[get_global_id(0) + 8];
		global int *t = a;
		a = b;
		b = t;
	}
}

//> array_cast_3d --global 4,4 --local 2,2 --size out=65536 --arg z=2
//= out write 480+4x4/44x4/240
//> array_cast_3d --global 8,16777216 --local 8,16 --arg z=2
//= exact
kernel void array_cast_3d(global int *out, int z)
{
	global int(*cube)[6][10] = (global int(*)[6][10])out;
	cube[get_global_id(1) + z][get_global_id(0) % 6][get_global_id(0)] = 1;
}

//> byte_pitch --global 4,4 --local 2,2 --size out=65536 --arg pitch=40
//= out write 0+16x4/40
//> byte_pitch --global 8192,8192 --local 16,16 --arg pitch=40000
//= exact
kernel void byte_pitch(global int *out, int pitch)
{
	((global int *)((global char *)out + get_global_id(1) * pitch))[get_global_id(0)] = 1;
}

//> null_test --global 8 --local 4 --size a=65536 --size b=65536
//= b write 0+32
kernel void null_test(global int *a, global int *b)
{
	if (b)
		b[get_global_id(0)] = 1;
	else
		a[get_global_id(0)] = 1;
}

//> pointer_difference --global 4 --local 2 --size in=65536 --size out=65536 --arg n=7
//= in read 0+112
//= out write 0+112
//> pointer_difference --global 64 --local 4 --arg n=5000000
//= exact
kernel void pointer_difference(global const int *in, global int *out, int n)
{
	for (global const int *p = in + get_global_id(0) * n, *e = p + n; p != e; ++p)
		out[p - in] = *p;
}

//> walk_backwards --global 4 --local 2 --size out=65536 --arg n=7
//= out write 0+28x4/32
//> walk_backwards --global 64 --local 4 --arg n=5000000
//= exact
kernel void walk_backwards(global int *out, int n)
{
	global int *first = out + get_global_id(0) * (n + 1);
	for (global int *p = first + n; p > first;)
		*--p = 1;
}

//> rebased_by_difference --global 8 --local 4 --size a=65536 --size b=65536
//= a write ~ 0+65536
//= a must_write ~
//= a bounds possible
//= b write ~ 0+65536
//= b must_write ~
//= b bounds possible
kernel void rebased_by_difference(global int *a, global int *b)
{
	*(global int *)((size_t)a + ((size_t)(b + get_global_id(0)) - (size_t)a)) = 1;
}

//> pointer_through_local --global 8 --local 4 --size a=65536 --size b=65536
//= a write ~ 0+65536
//= a must_write ~
//= a bounds possible
//= b read 0+32
//= b write ~ 0+65536
//= b must_write ~
//= b bounds possible
//= shared read 0+8
//= shared write 0+8
kernel void pointer_through_local(global int *a, global int *b)
{
	global int *local shared;
	if (get_local_id(0) == 0)
		shared = a + get_group_id(0) * 8;
	barrier(CLK_LOCAL_MEM_FENCE);
	shared[get_local_id(0)] = b[get_global_id(0)];
}

//> buffer_by_switch --global 8,3 --local 4,1 --size a=65536 --size b=65536 --size c=65536 --arg n=7
//= a write 0+28
//= b write 12+28
//= c write 0+28
//> buffer_by_switch --global 67108864,3 --local 256,1 --arg n=50000000
//= exact
kernel void buffer_by_switch(global int *a, global int *b, global int *c, int n)
{
	global int *p;
	switch (get_group_id(1)) {
	case 0:
		p = a;
		break;
	case 1:
		p = b + 3;
		break;
	default:
		p = c;
	}
	if (get_global_id(0) < n)
		p[get_global_id(0)] = 1;
}

//> buffer_by_parity_in_loop --global 8 --local 8 --size a=65536 --size b=65536 --arg n=1
//= a read 32+32
//= b write 0+32
//> buffer_by_parity_in_loop --global 8 --local 8 --size a=65536 --size b=65536 --arg n=4
//= a read 32+32
//= a write 0+32
//= b read 32+32
//= b write 0+32
//> buffer_by_parity_in_loop --global 67108864 --local 256 --arg n=1001
//= exact
kernel void buffer_by_parity_in_loop(global int *a, global int *b, int n)
{
	for (int s = 0; s < n; s++)
		(s & 1 ? a : b)[get_global_id(0)] = (s & 1 ? b : a)[get_global_id(0) + 8];
}
