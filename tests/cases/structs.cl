/* Structs in buffers and by value. */

typedef struct {
	int w, h;
	struct {
		int pitch, halo;
	} layout;
} grid;
//> parameter_block --global 8,8 --local 4,4 --size out=65536 --arg g=hex:07000000060000000900000002000000
//= out write 72+28x6/36
//> parameter_block --global 8192,8192 --local 16,16 --arg g=hex:401f0000401f00002823000002000000
//= exact
kernel void parameter_block(global int *out, grid g)
{
	int x = get_global_id(0), y = get_global_id(1);
	if (x < g.w && y < g.h)
		out[(y + g.layout.halo) * g.layout.pitch + x] = 1;
}

typedef struct {
	int rank, dims[3], strides[3];
} tensor;
//> parameter_arrays --global 24 --local 4 --size out=65536 --arg t=hex:0200000002000000030000000400000001000000050000001e000000
//= out write 0+8x3/20
//> parameter_arrays --global 67108864 --local 256 --arg t=hex:03000000f40100009001000090010000010000000002000000000400
//= exact
kernel void parameter_arrays(global int *out, tensor t)
{
	int rest = get_global_id(0), at = 0;
	for (int d = 0; d < t.rank; d++) {
		at += rest % t.dims[d] * t.strides[d];
		rest /= t.dims[d];
	}
	out[at] = 1;
}

typedef struct {
	int at, end;
} span;
//> parameter_modified --global 4 --local 2 --size out=65536 --arg s=hex:0300000014000000
//= out write 12+68
//> parameter_modified --global 8192 --local 64 --arg s=hex:0300000000000004
//= exact
kernel void parameter_modified(global int *out, span s)
{
	for (s.at += get_global_id(0); s.at < s.end; s.at += get_global_size(0))
		out[s.at] = 1;
}

typedef struct {
	int of[4];
} starts;
//> parameter_by_group --global 16 --local 4 --size out=65536 --arg s=hex:00000000280000005a000000c8000000
//= out write 0+16x2/160 360+16x2/440
//> parameter_by_group --global 67108864 --local 256 --arg s=hex:00000000e8030000b80b000028230000
//= exact
kernel void parameter_by_group(global int *out, starts s)
{
	out[s.of[get_group_id(0) % 4] + get_local_id(0)] = 1;
}

typedef struct {
	float pos[3], mass;
	int id;
} body;
//> one_field --global 8 --local 4 --size b=65536
//= b read 0+16x8/20
//= b write 0+12x8/20
//> one_field --global 67108864 --local 256
//= exact
kernel void one_field(global body *b)
{
	for (int d = 0; d < 3; d++)
		b[get_global_id(0)].pos[d] *= b[get_global_id(0)].mass;
}

//> whole_struct_copy --global 8 --local 4 --size a=65536 --size b=65536
//= a read 0+160
//= b write 0+20x8/40
//> whole_struct_copy --global 67108864 --local 256
//= exact
kernel void whole_struct_copy(global const body *a, global body *b)
{
	body t = a[get_global_id(0)];
	t.id++;
	b[get_global_id(0) * 2] = t;
}

typedef struct __attribute__((packed)) {
	char tag;
	int v;
	short s;
} tight;
//> packed_fields --global 8 --local 4 --size p=65536
//= p read 0+1x8/7
//= p write 1+4x8/7
//> packed_fields --global 67108864 --local 256
//= exact
kernel void packed_fields(global tight *p)
{
	p[get_global_id(0)].v = p[get_global_id(0)].tag;
}

typedef struct {
	char tag;
	int v;
} gappy;
//> padded_copy --global 8 --local 4 --size p=65536
//= p write ~ 0+64
//= p must_write ~ 0+1 4+5x7/8 60+4
kernel void padded_copy(global gappy *p)
{
	gappy t = {1, 2};
	p[get_global_id(0)] = t;
}

typedef struct {
	int v[300];
} block;
//> large_struct_copy --global 4 --local 2 --size a=65536 --size b=65536
//= a read 1200+4800
//= b write 0+4800
//> large_struct_copy --global 67108864 --local 256
//= exact
kernel void large_struct_copy(global block *a, global block *b)
{
	b[get_global_id(0)] = a[get_global_id(0) + 1];
}
