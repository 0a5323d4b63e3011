// SPDX-License-Identifier: MIT

#define MINE (out + 64 * get_group_id(0))

kernel void local_source_written(global const int *in, global int *out)
{
	local int tile[32];
	event_t e = async_work_group_copy(MINE, tile, 32, 0); // related
	tile[get_local_id(0)] = 1; // access-in-flight
	wait_group_events(1, &e);
}

kernel void global_destination_read(global const int *in, global int *out)
{
	local int tile[32];
	event_t e = async_work_group_copy(MINE, tile, 32, 0); // related
	MINE[32 + get_local_id(0)] = MINE[get_local_id(0)]; // access-in-flight
	wait_group_events(1, &e);
}

kernel void global_source_changed_atomically(global const int *in, global int *out)
{
	local int tile[32];
	event_t e = async_work_group_strided_copy(tile, MINE, 32, 2, 0); // related
	atomic_inc(MINE + 62); // access-in-flight
	wait_group_events(1, &e);
}

kernel void last_byte_in_3d_in_a_late_group(global const int *in, global int *out)
{
	local char box[4][4][4];
	event_t e = async_work_group_copy_3D3D(box, 0, in, 0, 1, 2, 2, 2, 8, 64, 4, 16, 0); // related
	if (get_global_id(0) == 255)
		*out = box[1][1][1]; // access-in-flight
	wait_group_events(1, &e);
}

kernel void in_and_out_unfenced(global const int *in, global int *out)
{
	local int tile[32];
	event_t e = async_work_group_copy(tile, in, 32, 0); // related
	e = async_work_group_copy(MINE, tile, 32, e); // access-in-flight
	wait_group_events(1, &e);
}

kernel void fence_on_the_wrong_memory(global const int *in, global int *out)
{
	local int a[32], b[32];
	event_t e = async_work_group_copy(MINE, a, 32, 0); // related
	async_work_group_copy_fence(CLK_LOCAL_MEM_FENCE);
	e = async_work_group_copy(b, MINE, 32, e); // access-in-flight
	wait_group_events(1, &e);
}

int4 fetch(local const int *from)
{
	return vload4(0, from); // access-in-flight
}

kernel void pointer_from_a_table_in_a_helper(global const int *in, global int *out, local int *extra)
{
	local int tile[32];
	local int *both[2] = { tile, extra };
	event_t e = async_work_group_copy(extra, in, 32, 0); // related
	*MINE = fetch(both[in[0]]).x;
	wait_group_events(1, &e);
}

kernel void spin_for_a_wait(global const int *in, global int *out)
{
	volatile local int tile[64];
	if (get_local_id(0) == 0)
		tile[63] = 0;
	barrier(CLK_LOCAL_MEM_FENCE);
	event_t e = async_work_group_copy((local int *)tile, in, 64, 0); // related
	while (get_local_id(0) == 0 && !tile[63]) // access-in-flight
		;
	wait_group_events(1, &e);
}
