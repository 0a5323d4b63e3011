// SPDX-License-Identifier: MIT

/* TILE and TILES come from the host. */

kernel void barriers(global uint *out, uint count)
{
	uint sum = 0;

	for (uint i = 0; i < count; i++) {
		sum += i;
		barrier(CLK_LOCAL_MEM_FENCE);
	}
	out[get_global_id(0)] = sum;
}

kernel void small_copies(global uint *out, uint count, global const uint *in)
{
	local uint line[16];

	for (uint i = 0; i < count; i++) {
		event_t event = async_work_group_copy(line, in + i % 16, 16, 0);

		wait_group_events(1, &event);
	}
	*out = line[0];
}

static uint churn(uint value, uint turns)
{
	for (uint turn = 0; turn < turns; turn++)
		value = (value ^ value >> 7) * 2654435761u + turn;
	return value;
}

kernel void single_buffered(global uint *out, uint turns, global const uint *in)
{
	local uint tile[TILE];
	uint sum = 0;

	in += get_group_id(0) * TILES * TILE;
	for (int t = 0; t < TILES; t++) {
		event_t event = async_work_group_copy(tile, in + t * TILE, TILE, 0);

		wait_group_events(1, &event);
		sum += churn(tile[get_local_id(0)], turns);
		barrier(CLK_LOCAL_MEM_FENCE);
	}
	out[get_global_id(0)] = sum;
}

kernel void double_buffered(global uint *out, uint turns, global const uint *in)
{
	local uint tile[2][TILE];
	uint sum = 0;

	in += get_group_id(0) * TILES * TILE;
	event_t event = async_work_group_copy(tile[0], in, TILE, 0);

	for (int t = 0; t < TILES; t++) {
		wait_group_events(1, &event);
		if (t + 1 < TILES)
			event = async_work_group_copy(tile[~t & 1], in + (t + 1) * TILE, TILE, 0);
		sum += churn(tile[t & 1][get_local_id(0)], turns);
		barrier(CLK_LOCAL_MEM_FENCE);
	}
	out[get_global_id(0)] = sum;
}
