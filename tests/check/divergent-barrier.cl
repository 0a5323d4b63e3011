// SPDX-License-Identifier: MIT

kernel void trip_count_per_item(global const int *in, global int *out)
{
	for (size_t t = 0; t <= get_local_id(0) % 3; t++)
		barrier(CLK_LOCAL_MEM_FENCE); // divergent-barrier
	barrier(CLK_GLOBAL_MEM_FENCE); // related
}

kernel void inner_trip_count_per_item(global const int *in, global int *out)
{
	for (int outer = 0; outer < in[1]; outer++) {
		for (size_t t = 0; t <= get_local_id(0) / 16; t++)
			barrier(CLK_LOCAL_MEM_FENCE); // divergent-barrier
		barrier(CLK_GLOBAL_MEM_FENCE); // related
	}
}

kernel void before_a_copy(global const int *in, global int *out)
{
	local int tile[32];
	if (get_local_id(0) > 0)
		barrier(CLK_LOCAL_MEM_FENCE); // divergent-barrier
	event_t e = async_work_group_copy(tile, in, 32, 0); // related
	wait_group_events(1, &e);
}

kernel void tail_of_the_last_group(global const int *in, global int *out)
{
	if (get_global_id(0) >= 250)
		return;
	barrier(CLK_LOCAL_MEM_FENCE); // divergent-barrier
}

kernel void endless_once_parted(global const int *in, global int *out)
{
	local int done;
	if (get_local_id(0) == 0)
		done = 0;
	barrier(CLK_LOCAL_MEM_FENCE);
	while (get_local_id(0) != 0 && !done)
		barrier(CLK_LOCAL_MEM_FENCE); // divergent-barrier
	barrier(CLK_LOCAL_MEM_FENCE); // related
	if (get_local_id(0) == 0)
		done = 1;
}

void meet(void)
{
	barrier(CLK_LOCAL_MEM_FENCE); // divergent-barrier, related
}

kernel void helper_in_both_branches(global const int *in, global int *out)
{
	if (get_local_id(0) % 2)
		meet();
	else
		meet();
}
