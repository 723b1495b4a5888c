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
