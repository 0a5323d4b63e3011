// SPDX-License-Identifier: MIT
// says: invalid descriptor
// says: a write by a copy
// says: of local array 'tile', which has 64 bytes
kernel void k(global int *in, global int *out)
{
	local int tile[16];
	event_t e = async_work_group_strided_copy(tile, in, 70000, 0, 0); // here

	wait_group_events(1, &e);
	out[get_global_id(0)] = tile[get_local_id(0)];
}
