// SPDX-License-Identifier: MIT
// Kernels that are right in whole work-groups, and wrong only in the last, smaller one.
// launch: 70 32
// options: -cl-std=CL3.0

kernel void by_its_own_size(global const int *in, global int *out)
{
	local int tile[32];
	tile[get_local_id(0)] = in[get_global_id(0)];
	barrier(CLK_LOCAL_MEM_FENCE);
	out[get_global_id(0)] = tile[get_local_size(0) - 1 - get_local_id(0)];
}

kernel void by_the_enqueued_size(global const int *in, global int *out)
{
	local int tile[32];
	tile[get_local_id(0)] = in[get_global_id(0)];
	barrier(CLK_LOCAL_MEM_FENCE);
	if (tile[31 - get_local_id(0)]) // uninitialised-read related
		out[get_global_id(0)] = 1;
}

kernel void barrier_by_global_id(global const int *in, global int *out)
{
	if (get_global_id(0) < 67)
		barrier(CLK_LOCAL_MEM_FENCE); // divergent-barrier
}

kernel void first_id_by_local_size(global const int *in, global int *out)
{
	out[get_group_id(0) * get_local_size(0) + get_local_id(0)] = get_global_id(0); // data-race related
}
