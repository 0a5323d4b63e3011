// SPDX-License-Identifier: MIT

kernel void into_the_next_local_array(global const int *in, global int *out)
{
	local int a[32], b[32];
	size_t l = get_local_id(0);
	b[l] = 0;
	a[l + 1] = 1; // out-of-bounds
}

kernel void before_a_local_argument(global const int *in, global int *out, local int *extra)
{
	out[get_global_id(0)] = extra[(int)get_local_id(0) - 1]; // out-of-bounds
}

kernel void far_past_a_buffer(global const int *in, global int *out)
{
	out[(size_t)in[1] << 40] = 1; // out-of-bounds
}

kernel void chosen_pointer(global const int *in, global int *out)
{
	local int a[32], b[32];
	local int *p = in[0] ? a : b;
	for (int t = 0; t <= 32; t++, p++)
		out[get_global_id(0)] += *p; // out-of-bounds
}

kernel void private_array(global const int *in, global int *out)
{
	int own[4] = { 0 };
	for (int t = 0; t < in[100]; t++)
		own[t] = t; // out-of-bounds
	out[get_global_id(0)] = own[in[0]];
}

struct large {
	int words[2048];
};

kernel void whole_structure(global const struct large *in, global struct large *out)
{
	out[in->words[0] + 1] = *in; // out-of-bounds
}

kernel void source_in_the_last_group(global const int *in, global int *out)
{
	local int tile[513];
	event_t e = async_work_group_copy(tile, in + 512 * get_group_id(0), 513, 0); // out-of-bounds
	wait_group_events(1, &e);
}

kernel void start_in_the_next_array(global const int *in, global int *out)
{
	local int a[32], b[32];
	b[get_local_id(0)] = 0;
	event_t e = async_work_group_copy_2D2D(a, 32, in, 0, 4, 2, 2, 8, 2, 0); // out-of-bounds
	wait_group_events(1, &e);
}

kernel void last_plane_in_3d(global const int *in, global int *out)
{
	local int box[2][2][2];
	event_t e = async_work_group_copy_3D3D(out, 0, box, 0, 4, 2, 2, 2, 2, 4, 8, 4096, 0); // out-of-bounds
	wait_group_events(1, &e);
}

kernel void strided_count_in_bytes(global const int *in, global int *out)
{
	local float4 tile[8];
	event_t e = async_work_group_strided_copy((global float4 *)out, tile, sizeof(tile), 2, 0); // out-of-bounds
	wait_group_events(1, &e);
}

kernel void negative_count(global const int *in, global int *out)
{
	local int tile[32];
	event_t e = async_work_group_copy(tile, in, -in[0], 0); // out-of-bounds
	wait_group_events(1, &e);
}

kernel void endless_search(global const int *in, global int *out)
{
	size_t at = 0;
	while (get_local_id(0) == 3 && in[at] != 2) // out-of-bounds
		at++;
	out[get_global_id(0)] = at;
}
