// SPDX-License-Identifier: MIT
// says: a read by a copy
// says: offset 400000000 of buffer 'in'
kernel void k(global int *in, global int *out)
{
	local int tile[16];
	event_t e = async_work_group_copy(tile, in + 100000000, 16, 0); // here

	out[get_global_id(0)] = 1;
	wait_group_events(1, &e);
	out[get_global_id(0)] += tile[get_local_id(0)];
}
