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
	extra[get_local_id(0)] = 1;
	barrier(CLK_LOCAL_MEM_FENCE);
	out[get_global_id(0)] = extra[(int)get_local_id(0) - 1]; // out-of-bounds
}

kernel void far_past_a_buffer(global const int *in, global int *out)
{
	out[(size_t)in[1] << (sizeof(size_t) == 8 ? 40 : 26)] = 1; // out-of-bounds
}

kernel void chosen_pointer(global const int *in, global int *out)
{
	local int a[32], b[32];
	local int *p = in[0] ? a : b;
	p[get_local_id(0)] = 1;
	barrier(CLK_LOCAL_MEM_FENCE);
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

constant int primes[4] = { 2, 3, 5, 7 };

int element(const int *array, int at)
{
	return array[at]; // out-of-bounds
}

kernel void constant_index_in_a_helper(global const int *in, global int *out)
{
	int own[4] = { 1, 2, 3, 4 };
	out[get_global_id(0)] = element(own, 4);
}

kernel void constant_index_in_a_constant(global const int *in, global int *out)
{
	int at = 4;
	out[get_global_id(0)] = primes[at]; // out-of-bounds
}

kernel void literal_index_in_a_constant(global const int *in, global int *out)
{
	out[get_global_id(0)] = primes[4]; // out-of-bounds
}

kernel void into_the_next_row(global const int *in, global int *out)
{
	local int tile[2][32];
	size_t l = get_local_id(0);
	tile[0][l + 1] = 1; // out-of-bounds
}

kernel void literal_row_and_column(global const int *in, global int *out)
{
	local int tile[4][8];
	if (get_local_id(0) == 0)
		tile[1][8] = 1; // out-of-bounds
}

constant int table[2][3] = { { 1, 2, 3 }, { 4, 5, 6 } };

kernel void constant_column(global const int *in, global int *out)
{
	int column = 3;
	out[get_global_id(0)] = table[0][column]; // out-of-bounds
}

kernel void before_a_private_row(global const int *in, global int *out)
{
	int own[3][3] = { 0 };
	out[get_global_id(0)] = own[1][-1]; // out-of-bounds
}

struct record {
	int few[2], after;
};

kernel void into_the_next_field(global const struct record *in, global int *out)
{
	out[get_global_id(0)] = in->few[get_local_id(0) % 3]; // out-of-bounds
}

kernel void stored_pointer_into_the_next_array(global const int *in, global int *out)
{
	local int a[32], b[32];
	local int *both[2] = { a, b };
	for (int t = 0; t < 2; t++)
		both[t][get_local_id(0) + 1 - t] = 1; // out-of-bounds
}

kernel void stored_end_of_an_array(global const int *in, global int *out)
{
	local int a[32], b[32];
	local int *ends[2] = { a + 32, b + 32 };
	for (int t = 0; t < 2; t++)
		ends[t][-1 - (int)get_local_id(0)] = 1;
}

kernel void rows_as_one(global const int *in, global int *out)
{
	int own[2][4] = { 0 }, *all = &own[0][0], *end = &own[0][in[1]];
	out[get_global_id(0)] = all[get_local_id(0) % 8] + end[-1];
}

kernel void pixel_written(global const int *in, global int *out, write_only image2d_t picture)
{
	write_imagef(picture, (int2)(get_local_id(0), get_group_id(0) + 1), 0); // out-of-bounds
}

kernel void pixel_read(global const int *in, global float *out, read_only image2d_t picture)
{
	out[get_global_id(0)] = read_imagef(picture, (int2)(get_local_id(0) - 1, 0)).x; // out-of-bounds
}

kernel void pixel_sampled(global const int *in, global float *out, read_only image2d_t picture)
{
	const sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
	const sampler_t none = CLK_ADDRESS_NONE | CLK_FILTER_NEAREST | CLK_NORMALIZED_COORDS_TRUE;
	size_t g = get_global_id(0);
	out[g] = read_imagef(picture, edge, (float2)(-5, g)).x;
	out[g] += read_imagef(picture, none, (float2)(0.99f, 0)).x;
	out[g] += read_imagef(picture, none, (float2)(0, g / 255.0f)).x; // out-of-bounds
}
