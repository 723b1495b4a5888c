/* OpenCL C 2.0, foreign code, and values that are not set. No tracer can judge these, so each
 * comment says what the answer has to be.
 */

/* out writes 32 bytes, exact. */
static void set(int *p, int v)
{
	*p = v;
}
//> generic_helper -cl-std=CL2.0 --global 8
//= out write 0+32
kernel void generic_helper(global int *out)
{
	int at;
	set(&at, get_global_id(0));
	set(out + at, 1);
}

/* out writes bytes 0 to 16, t 16 bytes. */
//> generic_choice -cl-std=CL2.0 --global 8 --local 4
//= out write 0+16
//= t write 0+16
kernel void generic_choice(global int *out)
{
	local int t[4];
	int *p = get_group_id(0) ? (int *)t : (int *)out;
	p[get_local_id(0)] = 1;
}

/* out is written only if p points to it. */
//> narrowed_pointer -cl-std=CL2.0 --global 8 --size out=4096 --arg k=0
//> narrowed_pointer -cl-std=CL2.0 --global 8 --size out=4096 --arg k=1
//= out write 0+32
kernel void narrowed_pointer(global int *out, int k)
{
	int v, *p = k ? (int *)out : &v;
	global int *g = to_global(p);
	if (g)
		g[get_global_id(0)] = 1;
}

/* expected may be written, and is not in must_write. */
//> exchange_expected -cl-std=CL2.0 --global 8
//= a read 0+4
//= a write 0+4
//= expected read 0+32
//= expected write ~ 0+32
//= expected must_write ~
kernel void exchange_expected(global atomic_int *a, global int *expected)
{
	atomic_compare_exchange_strong(a, expected + get_global_id(0), 1);
}

/* out may be written anywhere. */
//> exchange_private_expected -cl-std=CL2.0 --global 1 --size out=4096
//= a read 0+4
//= a write 0+4
//= out write ~ 0+4096
//= out must_write ~
//= out bounds possible
kernel void exchange_private_expected(global atomic_int *a, global int *out)
{
	int e = 0;
	atomic_compare_exchange_strong(a, &e, 1);
	out[e] = 1;
}

/* a is only read, b only written, f has 4 bytes. */
//> atomic_kinds -cl-std=CL2.0 --global 8
//= a read 0+4
//= b write 0+32
//= f read 0+4
//= f write 0+4
kernel void atomic_kinds(global atomic_int *a, global atomic_float *b, global atomic_flag *f)
{
	atomic_store(b + get_global_id(0), atomic_load(a));
	atomic_flag_test_and_set(f);
}

/* a writes elements 2 and 4, b elements 0 to 9, c element 3. */
//> short_last_group -cl-std=CL2.0 --global 10 --local 4
//= a write 8+4x2/8
//= b write 0+40
//= c write 12+4
kernel void short_last_group(global int *a, global int *b, global int *c)
{
	a[get_local_size(0)] = 1;
	b[get_group_id(0) * get_enqueued_local_size(0) + get_local_id(0)] = 1;
	c[get_num_groups(0)] = 1;
}

/* a writes 15 elements, b 8. */
//> linear_ids -cl-std=CL2.0 --global 5,3 --local 4,2 --offset 7,9
//= a write 0+60
//= b write 0+32
kernel void linear_ids(global int *a, global int *b)
{
	a[get_global_linear_id()] = 1;
	b[get_local_linear_id()] = 1;
}

/* out writes 262145 elements, exact. */
//> last_item_of_group -cl-std=CL2.0 --global 67108867 --local 256
//= out write 1020+4x262144/1024 268435464+4
kernel void last_item_of_group(global int *out)
{
	if (get_local_id(0) == get_local_size(0) - 1)
		out[get_global_id(0)] = 1;
}

/* write covers 12 elements, must_write at most one. */
//> any_local_size -cl-std=CL2.0 --global 12 --size out=4096
//= out write ~ 0+48
//= out must_write ~
kernel void any_local_size(global int *out)
{
	out[get_group_id(0)] = 1;
}

/* out writes 2^26 elements for every local size. */
//> rebuilt_global_id -cl-std=CL2.0 --global 67108864
//= out write 0+268435456
kernel void rebuilt_global_id(global int *out)
{
	out[get_group_id(0) * get_enqueued_local_size(0) + get_local_id(0)] = 1;
}

/* out may write 32 bytes, none for certain. */
//> pipe_to_buffer -cl-std=CL2.0 --global 8
//= out write ~ 0+32
//= out must_write ~
kernel void pipe_to_buffer(read_only pipe int p, global int *out)
{
	read_pipe(p, out + get_global_id(0));
}

/* a widens, b writes 4 bytes. */
//> child_kernel -cl-std=CL2.0 --global 1 --size a=4096 --size b=4096
//= a read ~ 0+4096
//= a write ~ 0+4096
//= a must_write ~
//= a bounds possible
//= b write 0+4
kernel void child_kernel(global int *a, global int *b)
{
	b[0] = 1;
	enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(100), ^{
	  a[get_global_id(0)] = 1;
	});
}

/* out writes 32 bytes. */
//> block_call -cl-std=CL2.0 --global 8
//= out write 0+32
kernel void block_call(global int *out)
{
	void (^f)(int) = ^(int i) {
	  out[i] = 1;
	};
	f(get_global_id(0));
}

/* a widens, b writes 4 bytes. */
global int counter = 3;
//> program_counter -cl-std=CL2.0 --global 1 --size a=4096 --size b=4096
//= a write ~ 0+4096
//= a must_write ~
//= a bounds possible
//= b write 0+4
kernel void program_counter(global int *a, global int *b)
{
	a[counter++] = 1;
	b[0] = 1;
}

/* a widens: an earlier launch may have stored it. */
global int *global stash;
//> stashed_pointer -cl-std=CL2.0 --global 1 --size a=4096
//= a write ~ 0+4096
//= a must_write ~
//= a bounds possible
kernel void stashed_pointer(global int *a)
{
	stash[5] = 1;
}

/* a widens, b writes 4 bytes. */
//> assembly_address -cl-std=CL2.0 --global 1 --size a=4096 --size b=4096
//= a read ~ 0+4096
//= a write ~ 0+4096
//= a must_write ~
//= a bounds possible
//= b write 0+4
kernel void assembly_address(global int *a, global int *b)
{
	b[0] = 1;
	__asm__ volatile("st.global.u32 [%0], 1;" ::"r"((ulong)(a + 4)));
}

/* a writes 4 bytes. */
//> assembly_value -cl-std=CL2.0 --global 1 --size a=4096
//= a write 0+4
kernel void assembly_value(global int *a)
{
	int v;
	__asm__("mov.u32 %0, 1;" : "=r"(v));
	a[0] = v;
}

/* a widens. */
//> assembly_split_address -cl-std=CL2.0 --global 1 --size a=4096
//= a read ~ 0+4096
//= a write ~ 0+4096
//= a must_write ~
//= a bounds possible
kernel void assembly_split_address(global int *a)
{
	uint2 h = as_uint2((ulong)a);
	__asm__ volatile("store %0 %1" ::"r"(h.x), "r"(h.y) : "memory");
}

/* a widens, as it does for address_in_argument. */
//> assembly_argument_address -cl-std=CL2.0 --global 1 --size a=4096 --arg p=4096
//= a read ~ 0+4096
//= a write ~ 0+4096
//= a must_write ~
//= a bounds possible
kernel void assembly_argument_address(global int *a, ulong p)
{
	__asm__ volatile("st.global.u32 [%0], 1;" ::"r"(p) : "memory");
}

/* a widens. */
//> address_in_argument -cl-std=CL2.0 --global 1 --size a=4096 --arg p=4096
//= a write ~ 0+4096
//= a must_write ~
//= a bounds possible
kernel void address_in_argument(global int *a, ulong p)
{
	*(global int *)p = 1;
}

/* reads widen, out writes 4 bytes. */
typedef struct node {
	global struct node *next;
	int v;
} node;
//> linked_list -cl-std=CL2.0 --global 1 --size head=4096 --size out=4096
//= head read ~ 0+4096
//= head bounds possible
//= out read ~ 0+4096
//= out write 0+4
//= out bounds possible
kernel void linked_list(global node *head, global int *out)
{
	int s = 0;
	for (global node *n = head; n; n = n->next)
		s += n->v;
	out[0] = s;
}

/* out writes 32 bytes, the image is reported. */
//> image_to_buffer -cl-std=CL2.0 --global 8
//= out write 0+32
kernel void image_to_buffer(read_only image2d_t im, global float *out)
{
	out[get_global_id(0)] = read_imagef(im, (int2)(0, 0)).x;
}

/* out writes at most 64 bytes. */
//> image_width_guard -cl-std=CL2.0 --global 8,2 --size out=4096
//= out write ~ 0+64
//= out must_write ~
kernel void image_width_guard(read_only image2d_t im, global float *out)
{
	if (get_global_id(0) < get_image_width(im))
		out[get_global_id(1) * 8 + get_global_id(0)] = 1;
}

/* out writes at most 256 bytes. */
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
//> sub_group_leader -cl-std=CL2.0 --global 64 --local 64 --size out=4096
//= out write ~ 0+256
//= out must_write ~
kernel void sub_group_leader(global int *out)
{
	if (get_sub_group_local_id() == 0)
		out[get_sub_group_id()] = 1;
}

/* out may be written: another work-item changes the flag between the loads. */
//> volatile_read_twice -cl-std=CL2.0 --global 2 --local 1
//= flag read 0+4
//= flag write 0+4
//= out write ~ 0+4
//= out must_write ~
kernel void volatile_read_twice(volatile global int *flag, global int *out)
{
	if (get_global_id(0)) {
		atomic_inc(flag);
		return;
	}
	int a = *flag, b = *flag;
	if (a != b)
		out[0] = 1;
}

/* out may be written: another work-item raises the flag. */
//> volatile_poll -cl-std=CL2.0 --global 2 --local 1
//= flag read 0+4
//= flag write 0+4
//= out write ~ 0+4
//= out must_write ~
kernel void volatile_poll(volatile global int *flag, global int *out)
{
	if (get_global_id(0)) {
		atomic_inc(flag);
		return;
	}
	if (*flag == 0) {
		while (*flag == 0)
			;
		if (*flag)
			out[0] = 1;
	}
}

/* must_write holds only a. */
typedef struct {
	int a, b;
} pair;
//> partly_set_struct -cl-std=CL2.0 --global 2
//= out write ~ 0+16
//= out must_write ~ 0+4x2/8
kernel void partly_set_struct(global pair *out)
{
	pair p;
	p.a = 1;
	out[get_global_id(0)] = p;
}

/* must_write holds only a. */
static pair make(void)
{
	pair p;
	p.a = 1;
	return p;
}
//> partly_set_returned -cl-std=CL2.0 --global 2
//= out write ~ 0+16
//= out must_write ~ 0+4x2/8
kernel void partly_set_returned(global pair *out)
{
	out[get_global_id(0)] = make();
}

/* must_write holds only x and y. */
//> partly_set_vector -cl-std=CL2.0 --global 2
//= out write ~ 0+32
//= out must_write ~ 0+8x2/16
kernel void partly_set_vector(global float4 *out)
{
	float4 v;
	v.xy = 1;
	out[get_global_id(0)] = v;
}

/* must_write holds at most 8 bytes. */
//> partly_set_array -cl-std=CL2.0 --global 1 --arg n=2
//= out write ~ 0+16
//= out must_write ~
kernel void partly_set_array(global int *out, int n)
{
	int t[4];
	for (int k = 0; k < n; k++)
		t[k] = k;
	for (int k = 0; k < 4; k++)
		out[k] = t[k];
}

/* must_write holds at most 8 bytes. */
//> partly_set_float_array -cl-std=CL2.0 --global 1
//= out write ~ 0+16
//= out must_write ~
kernel void partly_set_float_array(global float *out)
{
	float t[4];
	t[0] = t[1] = 1;
	for (int k = 0; k < 4; k++)
		out[k] = t[k];
}

/* must_write holds at most 8 bytes. */
//> partly_set_vload -cl-std=CL2.0 --global 1
//= out write ~ 0+16
//= out must_write ~
kernel void partly_set_vload(global float *out)
{
	float t[4];
	t[0] = t[1] = 1;
	vstore4(vload4(0, t), 0, out);
}

/* must_write holds at most 1 byte. */
typedef union {
	char c;
	int v[4];
} cell;
//> partly_set_union -cl-std=CL2.0 --global 1
//= out write ~ 0+16
//= out must_write ~
kernel void partly_set_union(global cell *out)
{
	cell u;
	u.c = 1;
	*out = u;
}

/* must_write holds 12 bytes. */
//> three_as_four -cl-std=CL2.0 --global 1
//= out write ~ 0+16
//= out must_write ~ 0+12
//= in read 0+12
kernel void three_as_four(global float4 *out, global float *in)
{
	*out = as_float4(vload3(0, in));
}

/* must_write leaves out bytes 12 to 16 and 20 to 32. */
typedef struct {
	float3 p;
	int id;
} point;
//> struct_with_three -cl-std=CL2.0 --global 1
//= a read 0+32
//= b write ~ 0+32
//= b must_write ~ 0+20
kernel void struct_with_three(global point *a, global point *b)
{
	*b = *a;
}

/* v writes 4 bytes of each vector and reads nothing. */
//> lane_by_argument -cl-std=CL2.0 --global 2 --arg k=2
//= v write 8+4x2/16
kernel void lane_by_argument(global float4 *v, int k)
{
	v[get_global_id(0)][k] = 1;
}

/* v reads and writes 32 bytes. */
//> lane_through_copy -cl-std=CL2.0 --global 2
//= v read 0+32
//= v write 0+32
kernel void lane_through_copy(global float4 *v)
{
	float4 t = v[get_global_id(0)];
	t.y = 1;
	v[get_global_id(0)] = t;
}

/* v writes 8 bytes of each vector and reads nothing. */
//> lanes_of_three -cl-std=CL2.0 --global 2
//= v write 0+4x4/8
kernel void lanes_of_three(global float3 *v)
{
	v[get_global_id(0)].xz = 1;
}

/* out widens, must_write is empty. */
//> divide_by_zero -cl-std=CL2.0 --global 4 --arg n=0 --size out=4096
//= out write ~ 0+64
//= out must_write ~
kernel void divide_by_zero(global int *out, int n)
{
	out[((int)get_global_id(0) / n) & 15] = 1;
}

/* must_write holds at most 2 elements, write all 4. */
//> signed_overflow -cl-std=CL2.0 --global 4 --arg n=2147483646 --size out=4096
//= out write ~ 0+16
//= out must_write ~ 0+8
kernel void signed_overflow(global int *out, int n)
{
	int i = get_global_id(0);
	if (n + i > 0)
		out[i] = 1;
}

/* must_write holds at most element 0. */
//> wide_mul24 -cl-std=CL2.0 --global 4 --arg n=16777217 --size out=4096
//= out write ~ 0+64
//= out must_write ~
kernel void wide_mul24(global int *out, int n)
{
	out[mul24((int)get_global_id(0), n) & 15] = 1;
}

/* 16 elements, none for certain. */
//> float_out_of_range -cl-std=CL2.0 --global 1 --arg v=1e20 --size out=4096
//= out write ~ 0+64
//= out must_write ~
kernel void float_out_of_range(global int *out, float v)
{
	out[(int)v & 15] = 1;
}

/* must_write holds at most 4 elements. */
//> guarded_by_trap -cl-std=CL2.0 --global 8 --arg n=4
//= out write ~ 0+32
//= out must_write ~ 0+16
kernel void guarded_by_trap(global int *out, int n)
{
	if (get_global_id(0) >= n)
		__builtin_trap();
	out[get_global_id(0)] = 1;
}

/* out_of_bounds is certain. */
//> one_past_the_end -cl-std=CL2.0 --global 4294967296 --local 256 --size out=17179869184
//= out write 4+17179869180
//= out bounds certain
kernel void one_past_the_end(global int *out)
{
	out[get_global_id(0) + 1] = 1;
}

/* out_of_bounds is possible. */
//> overrun_on_data -cl-std=CL2.0 --global 8 --size out=16
//= in read 0+4
//= out write ~ 0+16
//= out must_write ~
//= out bounds possible
kernel void overrun_on_data(global int *in, global int *out)
{
	if (in[0])
		out[get_global_id(0)] = 1;
}

/* out_of_bounds is possible. */
//> padding_past_the_end -cl-std=CL2.0 --global 2 --size v=28
//= v write ~ 0+28
//= v must_write ~ 0+12x2/16
//= v bounds possible
kernel void padding_past_the_end(global float3 *v)
{
	v[get_global_id(0)] = 1;
}

/* out writes 64 bytes. */
//> copy_of_threes -cl-std=CL2.0 --global 4 --local 4
//= out write ~ 0+64
//= out must_write ~ 0+12x4/16
//= t read ~ 0+64
//= t write ~ 0+64
//= t must_write ~ 0+12x4/16
kernel void copy_of_threes(global float3 *out)
{
	local float3 t[4];
	t[get_local_id(0)] = 1;
	event_t e = async_work_group_copy(out, t, 4, 0);
	wait_group_events(1, &e);
}

/* in reads 16 bytes. */
//> print_value -cl-std=CL2.0 --global 4
//= in read 0+16
kernel void print_value(global int *in)
{
	printf("%d %s %p", in[get_global_id(0)], "x", in);
}
