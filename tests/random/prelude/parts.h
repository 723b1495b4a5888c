/* After plain.h: a random kernel whose result does not depend on the order of its work-items.
 *
 * Every store sets the high half of each byte, and the low halves start as zeros. So a low half
 * that is anything else, and reaches "sums", has come from memory that was never uploaded.
 */
#undef KERNEL
#undef STORE
#undef UPDATE
#define KERNEL(name, ...) kernel void name(global uint *sums, __VA_ARGS__)
#define STORE(T, p, i, v) LOAD(T, p, i) = (T)0xf0f0f0f0f0f0f0f0UL
#define UPDATE(T, p, i, v) LOAD(T, p, i) |= (T)0xf0f0f0f0f0f0f0f0UL

#define FINISH_BY_IDS \
	sums[(get_global_id(2) * 32 + get_global_id(1)) * 64 + get_global_id(0)] = sum & 15;
#define FINISH_BY_GROUPS                                                           \
	sums[(get_global_id(2) * 32 + get_global_id(1)) * 64 + get_global_id(0)] = \
		(sum & 15) + 16 * geometry();

uint geometry(void)
{
	uint hash = 0;

	for (uint d = 0; d < 4; d++)
		hash = hash * 61 + get_group_id(d) + 3 * get_local_id(d) +
		       (d < 3 ? 5 * get_num_groups(d) + 7 * get_global_size(d) +
					11 * get_global_offset(d)
			      : 0);
	return hash;
}
