// SPDX-License-Identifier: MIT
// A sub-group's barrier orders its own work-items, and no others.
// options: -cl-std=CL3.0

kernel void within_a_sub_group(global const int *in, global int *out)
{
	local int tile[32];
	tile[get_local_id(0)] = in[get_global_id(0)];
	sub_group_barrier(CLK_LOCAL_MEM_FENCE);
	out[get_global_id(0)] = tile[get_local_id(0) ^ 15];
}

kernel void between_sub_groups(global const int *in, global int *out)
{
	local int tile[32];
	tile[get_local_id(0)] = 0;
	barrier(CLK_LOCAL_MEM_FENCE);
	tile[get_local_id(0)] = in[get_global_id(0)]; // related
	sub_group_barrier(CLK_LOCAL_MEM_FENCE);
	out[get_global_id(0)] = tile[get_local_id(0) ^ 16]; // missing-barrier
}

kernel void a_shuffle_is_no_barrier(global const int *in, global int *out)
{
	local int tile[32];
	tile[get_local_id(0)] = in[get_global_id(0)]; // related
	int other = sub_group_shuffle_xor((int)get_local_id(0), 1);
	out[get_global_id(0)] = tile[other]; // missing-barrier
}

kernel void sum_after_a_return(global const int *in, global int *out)
{
	if (get_local_id(0) > 20)
		return;
	out[get_global_id(0)] = sub_group_reduce_add(in[get_global_id(0)]); // divergent-barrier
}
