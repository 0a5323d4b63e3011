// SPDX-License-Identifier: MIT

#define MINE (out + 32 * get_group_id(0))

kernel void neighbour_read(global const int *in, global int *out)
{
	local int tile[33];
	size_t l = get_local_id(0);
	tile[l] = in[l]; // related
	MINE[l] = tile[l + 1]; // missing-barrier
}

kernel void all_write_one_element(global const int *in, global int *out, local int *extra)
{
	*extra = get_local_id(0); // missing-barrier, related
}

kernel void overwritten_while_read(global const int *in, global int *out)
{
	local int tile[32];
	size_t l = get_local_id(0);
	MINE[l] = tile[0]; // related
	if (get_global_id(0) == 255)
		tile[0] = 1; // missing-barrier
}

kernel void refilled_while_read(global const int *in, global int *out)
{
	local int tile[32];
	int sum = 0;
	for (int t = 0; t < 2; t++) {
		event_t e = async_work_group_copy(tile, in + 32 * t, 32, 0); // missing-barrier
		wait_group_events(1, &e);
		sum += tile[get_local_id(0)]; // related
	}
	MINE[get_local_id(0)] = sum;
}

kernel void global_written_then_copied(global const int *in, global int *out)
{
	local int tile[32];
	MINE[get_local_id(0)] = 1; // related
	barrier(CLK_LOCAL_MEM_FENCE);
	event_t e = async_work_group_copy_2D2D(tile, 0, MINE, 0, 4, 2, 2, 8, 2, 0); // missing-barrier
	wait_group_events(1, &e);
}

kernel void barrier_on_the_wrong_memory(global const int *in, global int *out)
{
	local int tile[32];
	tile[get_local_id(0)] = 1; // related
	barrier(CLK_GLOBAL_MEM_FENCE);
	MINE[get_local_id(0)] = tile[31 - get_local_id(0)]; // missing-barrier
}

kernel void plain_read_of_an_atomic(global const int *in, global int *out)
{
	local int count;
	atomic_inc(&count); // related
	MINE[get_local_id(0)] = count; // missing-barrier
}

kernel void word_over_bytes(global const int *in, global int *out)
{
	local int words[8];
	((local char *)words)[get_local_id(0)] = 1; // related
	if (get_local_id(0) == 0)
		*MINE = words[0]; // missing-barrier
}

kernel void spin_for_a_barrier(global const int *in, global int *out)
{
	local int ready;
	if (get_local_id(0) == 0)
		ready = 0;
	barrier(CLK_LOCAL_MEM_FENCE);
	while (get_local_id(0) == 0 && !ready) // related
		MINE[0]++;
	if (get_local_id(0) == 31)
		ready = 1; // missing-barrier
}

kernel void volatile_as_in_a_warp(global const int *in, global int *out)
{
	volatile local int sums[32];
	size_t mine = get_local_id(0);
	sums[mine] = in[mine];
	barrier(CLK_LOCAL_MEM_FENCE);
	if (mine < 16)
		sums[mine] += sums[mine + 16]; // related
	if (mine == 0)
		atomic_add(out, sums[0] + sums[8]); // missing-barrier
}

kernel void volatile_for_atomic(global const int *in, global int *out)
{
	volatile local int count;
	if (get_local_id(0) == 0)
		count = 0;
	barrier(CLK_LOCAL_MEM_FENCE);
	count++; // missing-barrier, related
}
