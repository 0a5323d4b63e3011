// The same test of the local id stands on both sides of a copy fence.
// launch: 32 32
// out: 3 * i + 1 + (1000 if i == 0 else 0)
kernel void k(global const int *in, global int *out)
{
	local int tile[32];
	int l = get_local_id(0);
	event_t e = async_work_group_copy(tile, in, 32, 0);
	if (l == 0)
		out[100] = 7;
	async_work_group_copy_fence(CLK_LOCAL_MEM_FENCE);
	if (l == 0)
		out[0] = 1000;
	wait_group_events(1, &e);
	out[l] += tile[l];
}
// SPDX-License-Identifier: MIT
