// SPDX-License-Identifier: MIT

#define SIDE 4

kernel void by_the_last_item(global const int *in, global int *out)
{
	local int tile[32];
	event_t e = 0;
	if (get_local_id(0) == 31)
		e = async_work_group_copy(tile, in, 32, 0); // divergent-copy
	wait_group_events(1, &e); // related
	out[get_global_id(0)] = tile[get_local_id(0)];
}

kernel void wait_by_half(global const int *in, global int *out)
{
	local int tile[32];
	event_t e = async_work_group_copy(tile, in, 32, 0);
	if (get_local_id(0) >= 16)
		wait_group_events(1, &e); // divergent-copy
	barrier(CLK_LOCAL_MEM_FENCE); // related
	out[get_global_id(0)] = tile[get_local_id(0)];
}

kernel void count_per_item_in_a_late_group(global const int *in, global int *out)
{
	local int tile[32];
	size_t count = get_group_id(0) == 7 ? get_local_id(0) : 32;
	event_t e = async_work_group_copy(out + 32 * get_group_id(0), tile, count, 0); // divergent-copy
	wait_group_events(1, &e);
}

kernel void stride_per_item(global const int *in, global int *out)
{
	local int tile[32];
	event_t e = async_work_group_strided_copy(tile, in, 32, 1 + get_local_id(0), 0); // divergent-copy
	wait_group_events(1, &e);
}

kernel void offset_per_item_in_2d(global const int *in, global int *out)
{
	local int tile[SIDE][SIDE];
	size_t l = get_local_id(0);
	event_t e = async_work_group_copy_2D2D(tile, 0, in, l, 4, SIDE, SIDE, 64, SIDE, 0); // divergent-copy
	wait_group_events(1, &e);
}

kernel void at_the_end_of_a_loop(global const int *in, global int *out)
{
	local int tile[32];
	event_t e = 0;
	for (int t = 0; t < in[1]; t++) {
		barrier(CLK_LOCAL_MEM_FENCE); // related
		if (t == 1 && get_local_id(0) > 3)
			e = async_work_group_copy(tile, in, 32, e); // divergent-copy
	}
	wait_group_events(1, &e);
}

kernel void event_per_item(global const int *in, global int *out)
{
	local int a[32], b[32];
	event_t e[2];
	e[0] = async_work_group_copy(a, in, 32, 0);
	e[1] = async_work_group_copy(b, in, 32, 0);
	wait_group_events(1, &e[get_local_id(0) % 2]); // divergent-copy
}

kernel void fence_by_one(global const int *in, global int *out)
{
	if (get_local_id(0) == 5)
		async_work_group_copy_fence(CLK_LOCAL_MEM_FENCE); // divergent-copy
}
