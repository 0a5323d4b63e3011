// An array of events starts as zeros.
// launch: 32 32
// out: 6 * i + 98
kernel void k(global const int *in, global int *out)
{
	local int a[32], b[32];
	event_t e[2] = { 0, 0 };
	e[0] = async_work_group_copy(a, in, 32, e[0]);
	e[1] = async_work_group_copy(b, in + 32, 32, e[1]);
	wait_group_events(2, e);
	out[get_local_id(0)] = a[get_local_id(0)] + b[get_local_id(0)];
}
// SPDX-License-Identifier: MIT
