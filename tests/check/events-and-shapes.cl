// SPDX-License-Identifier: MIT

kernel void last_prefetch(global const int *in, global int *out)
{
	local int tile[2][32];
	event_t e = async_work_group_copy(tile[0], in, 32, 0);
	for (int t = 0; t < 4; t++) {
		wait_group_events(1, &e);
		e = async_work_group_copy(tile[~t & 1], in, 32, 0); // unwaited-copy
	}
}

kernel void short_list_in_a_late_group(global const int *in, global int *out)
{
	local int a[32], b[32];
	event_t e[2];
	e[0] = async_work_group_copy(a, in, 32, 0);
	e[1] = async_work_group_copy_2D2D(b, 0, in, 0, 4, 2, 2, 8, 2, 0); // unwaited-copy
	wait_group_events(get_group_id(0) == 7 ? 1 : 2, e);
}

kernel void released_event_extended(global const int *in, global int *out)
{
	local int tile[32];
	event_t e = async_work_group_copy(tile, in, 32, 0);
	wait_group_events(1, &e); // related
	e = async_work_group_copy(tile, in, 32, e); // invalid-event
	wait_group_events(1, &e);
}

kernel void unset_event_extended(global const int *in, global int *out)
{
	local int tile[32];
	event_t e;
	e = async_work_group_copy(tile, in, 32, e); // invalid-event
	wait_group_events(1, &e);
}

kernel void unset_event_in_a_list(global const int *in, global int *out)
{
	local int tile[32];
	event_t e[2];
	e[0] = async_work_group_copy(tile, in, 32, 0);
	wait_group_events(2, e); // invalid-event
}

kernel void count_beyond_the_list(global const int *in, global int *out)
{
	local int tile[32];
	event_t e = async_work_group_copy(tile, in, 32, 0);
	wait_group_events(1 << 28, &e); // invalid-event
}

kernel void zero_stride_outwards(global const int *in, global int *out)
{
	local int tile[32];
	event_t e = async_work_group_strided_copy(out, tile, 32, 0, 0); // invalid-copy
	wait_group_events(1, &e);
}

kernel void lines_overlap(global const int *in, global int *out)
{
	local int tile[32];
	event_t e = async_work_group_copy_2D2D(tile, 0, in, 0, 4, 4, 4, 8, 3, 0); // invalid-copy
	wait_group_events(1, &e);
}

kernel void planes_overlap(global const int *in, global int *out)
{
	local int tile[32];
	event_t e = async_work_group_copy_3D3D(tile, 0, in, 0, 4, 2, 2, 2, 4, 5, 2, 4, 0); // invalid-copy
	wait_group_events(1, &e);
}
