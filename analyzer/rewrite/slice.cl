/* What a sliced program starts with. A part is launched with no offset, and is told its place in
 * the whole launch by one vector, which has three lanes for each of:
 *
 *	012 the global id of the part's first work-item
 *	345 the id of its first work-group
 *	678 the whole launch's global size
 *	9ab its number of work-groups
 *	cde its global offset
 */

size_t reach_lane(uint d, ulong3 lanes, ulong beyond)
{
	return d == 0 ? lanes.x : d == 1 ? lanes.y : d == 2 ? lanes.z : beyond;
}

size_t reach_get_global_id(uint d, ulong16 slice)
{
	return get_global_id(d) + reach_lane(d, slice.s012, 0);
}

size_t reach_get_group_id(uint d, ulong16 slice)
{
	return get_group_id(d) + reach_lane(d, slice.s345, 0);
}

size_t reach_get_global_size(uint d, ulong16 slice)
{
	return reach_lane(d, slice.s678, 1);
}

size_t reach_get_num_groups(uint d, ulong16 slice)
{
	return reach_lane(d, slice.s9ab, 1);
}

size_t reach_get_global_offset(uint d, ulong16 slice)
{
	return reach_lane(d, slice.scde, 0);
}

size_t reach_get_global_linear_id(ulong16 slice)
{
	ulong3 id = (ulong3)(get_global_id(0), get_global_id(1), get_global_id(2)) + slice.s012 -
		    slice.scde;

	return (id.z * slice.s7 + id.y) * slice.s6 + id.x;
}
