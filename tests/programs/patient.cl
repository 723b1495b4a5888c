kernel void copy(global const int *in, global int *out, int shift)
{
	out[get_global_id(0)] = in[(int)get_global_id(0) + shift];
}

kernel void gather(global const int *in, global int *out, int scale)
{
	out[get_global_id(0)] = in[in[get_global_id(0)] * scale];
}

kernel void tile(global const int *in, global int *out, int shift)
{
	local int t[16];
	t[get_local_id(0) + shift] = in[get_global_id(0)];
	barrier(CLK_LOCAL_MEM_FENCE);
	out[get_global_id(0)] = t[15];
}

kernel void add(global const int *in, global int *out, int unused)
{
	out[get_global_id(0)] += in[get_global_id(0)];
}

kernel void sum(global const int *in, global int *out, int safely)
{
	if (safely)
		atomic_add(out, in[get_global_id(0)]);
	else
		*out = in[get_global_id(0)];
}

kernel void stage(global const int *in, global int *out, int unused)
{
	out[get_global_id(0)] = 1; /* </div><script>document.title = "broken"</script> */
	out[get_global_id(0)] += in[get_global_id(0)];
}

kernel void set_lane(global const int *in, global int4 *out, int unused)
{
	out[get_global_id(0)].x = 1;
}

kernel void get_lane(global int *in, global int4 *out, int unused)
{
	in[get_global_id(0)] = out[get_global_id(0)].x;
}

kernel void stray(global const int *in, global int *out, int item)
{
	out[get_global_id(0) - (get_global_id(0) == item)] = 1;
}

kernel void apart(global const int *in, global int *out, int unused)
{
	out[get_global_id(0)] = out - in;
}

int peek(local int *p, int i) { return p[i]; }
kernel void neighbours(global const int *in, global int *out, int unused)
{
	local int x[16], y[16];
	x[get_local_id(0)] = y[get_local_id(0)] = 1;
	barrier(CLK_LOCAL_MEM_FENCE);
	out[get_global_id(0)] = peek(x, in[0] & 31) + peek(y, 0);
}

kernel void running(global const int *in, global int *out, int n)
{
	int s = out[get_global_id(0)];
	for (int k = 0; k < n; k++)
		out[get_global_id(0)] = s += in[k];
}
