// SPDX-License-Identifier: MIT
// A sub-group's barrier orders its own work-items, and no others. A value that is not set
// stays so in another work-item.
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

kernel void unset_through_a_shuffle(global const int *in, global int *out)
{
	long v; // related
	if (get_local_id(0) != 5)
		v = in[get_global_id(0)];
	long other = sub_group_shuffle_xor(v, 1);
	if (get_local_id(0) == 4)
		out[get_global_id(0)] = other; // uninitialised-read
}

kernel void unset_but_not_taken(global const int *in, global int *out, global int *fresh)
{
	uint lane = get_sub_group_local_id();
	int v = lane < 8 ? in[get_global_id(0)] : fresh[lane];
	int sum = sub_group_scan_inclusive_add(v), first = sub_group_shuffle(v, lane % 8);
	out[get_global_id(0)] = first + (lane < 8 ? sum : 0) + (sub_group_ballot(v).x & 0xff);
}

kernel void unset_in_a_sum(global const int *in, global int *out, global int *fresh)
{
	int v = get_local_id(0) == 9 ? fresh[0] : 1; // related
	int sum = sub_group_reduce_add(v);
	if (!get_local_id(0))
		out[get_global_id(0)] = sum; // uninitialised-read
}

kernel void unset_in_a_vote(global const int *in, global int *out, global int *fresh)
{
	int v = get_local_id(0) == 9 ? fresh[0] : 0; // related
	if (sub_group_any(v)) // uninitialised-read
		out[get_global_id(0)] = 1;
}

kernel void unset_in_a_groups_sum(global const int *in, global int *out, global int *fresh)
{
	int v = get_local_id(0) == 9 ? fresh[0] : 1; // related
	out[get_global_id(0)] = work_group_reduce_add(v); // uninitialised-read
}

kernel void shuffle_from_one_that_left(global const int *in, global int *out)
{
	if (get_local_id(0) > 20)
		return;
	int other = sub_group_shuffle_xor(in[get_global_id(0)], 1); // related
	out[get_global_id(0)] = other; // uninitialised-read
}

kernel void shuffle_past_the_end(global const int *in, global int *out)
{
	int next = sub_group_shuffle_down((int)get_local_id(0), 1); // related
	out[get_global_id(0)] = next; // uninitialised-read
}

kernel void sum_by_shuffles(global const int *in, global int *out)
{
	int sum = in[get_global_id(0)];
	for (uint distance = 8; distance; distance /= 2)
		sum += sub_group_shuffle_down(sum, distance);
	if (!get_sub_group_local_id())
		out[get_global_id(0)] = sum;
}
