// Arrays of events with no size, with two dimensions, and with fewer zeros than elements.
// launch: 16 16
// out: 6 * i + 50
void finish(event_t *events) { wait_group_events(1, events); }

kernel void k(global const int *in, global int *out)
{
	local int4 a[4], b[4];
	event_t list[] = { 0, 0, 0 }, grid[2][2] = { { 0 }, { list[0], 0 } }, padded[3] = { 0 };
	list[2] = async_work_group_copy(a, (global const int4 *)in, 4, padded[2]);
	grid[1][1] = async_work_group_strided_copy(b, (global const int4 *)in + 4, 4, 1, grid[1][0]);
	finish(&list[sizeof(list) / sizeof(event_t) - 1]);
	finish(&grid[1][1]);
	out[get_local_id(0)] = ((local int *)a)[get_local_id(0)] + ((local int *)b)[get_local_id(0)];
}
// SPDX-License-Identifier: MIT
