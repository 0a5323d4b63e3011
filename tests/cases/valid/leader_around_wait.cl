// The same test of the local id stands on both sides of a wait.
// launch: 32 32
// out: 3 * i + 1 + (1000 if i == 0 else 0)
kernel void k(global const int *in, global int *out)
{
	local int tile[32];
	int l = get_local_id(0);
	event_t e = async_work_group_copy(tile, in, 32, 0);
	if (l == 0)
		out[100] = 7;
	wait_group_events(1, &e);
	if (l == 0)
		out[0] = 1000;
	out[l] += tile[l];
}
// SPDX-License-Identifier: MIT
