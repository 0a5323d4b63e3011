// SPDX-License-Identifier: MIT
/*
 * A convolution of RGBA pixels, a tile at a time. Each work-group takes every Nth tile.
 *
 * The host defines RADIUS, TILE_WIDTH, TILE_HEIGHT, WEIGHT_SHIFT and RUN, the pixels that a
 * work-item computes as one vector. It pads the input with RADIUS pixels on each side, and
 * both pictures to whole tiles.
 */

#define TAPS (2 * RADIUS + 1)
#define IN_WIDTH (TILE_WIDTH + 2 * RADIUS)
#define IN_HEIGHT (TILE_HEIGHT + 2 * RADIUS)

/* Start copying a tile and its border in. All the lines share one event. */
static event_t load(__local uchar4 *dst, __global const uchar4 *picture, uint columns, uint tile)
{
	size_t pitch = columns * TILE_WIDTH + 2 * RADIUS;
	__global const uchar4 *src =
		picture + tile / columns * TILE_HEIGHT * pitch + tile % columns * TILE_WIDTH;
	event_t event = 0;

	for (int y = 0; y < IN_HEIGHT; y++)
		event = async_work_group_copy(dst + y * IN_WIDTH, src + y * pitch, IN_WIDTH, event);
	return event;
}

static event_t store(__global uchar4 *picture, __local const uchar4 *src, uint columns, uint tile)
{
	size_t pitch = columns * TILE_WIDTH;
	__global uchar4 *dst =
		picture + tile / columns * TILE_HEIGHT * pitch + tile % columns * TILE_WIDTH;
	event_t event = 0;

	for (int y = 0; y < TILE_HEIGHT; y++)
		event = async_work_group_copy(dst + y * pitch, src + y * TILE_WIDTH, TILE_WIDTH,
					      event);
	return event;
}

static void filter(__local uchar4 *out, __local const uchar4 *in, __constant ushort *weights)
{
	int x = get_local_id(0) * RUN;
	int y = get_local_id(1);
	ushort16 sum = 1 << (WEIGHT_SHIFT - 1);

#pragma unroll
	for (int tap = 0; tap < TAPS * TAPS; tap++) {
		__local const uchar4 *pixels = in + (y + tap / TAPS) * IN_WIDTH + x + tap % TAPS;

		sum += weights[tap] * convert_ushort16(vload16(0, (__local const uchar *)pixels));
	}
	vstore16(convert_uchar16(sum >> WEIGHT_SHIFT), 0,
		 (__local uchar *)(out + y * TILE_WIDTH + x));
}

/* The core stands still during each copy, and the DMA unit while the core computes. */
__kernel void single_buffered(__global const uchar4 *src, __global uchar4 *dst,
			      __constant ushort *weights, uint columns, uint tiles)
{
	__local uchar4 in[IN_WIDTH * IN_HEIGHT];
	__local uchar4 out[TILE_WIDTH * TILE_HEIGHT];

	for (uint tile = get_group_id(0); tile < tiles; tile += get_num_groups(0)) {
		event_t event = load(in, src, columns, tile);

		wait_group_events(1, &event);
		filter(out, in, weights);
		/* A copy may start only when all work-items are done with its memory. */
		barrier(CLK_LOCAL_MEM_FENCE);
		event = store(dst, out, columns, tile);
		wait_group_events(1, &event);
	}
}

/* While the core computes a tile, the last one goes out and the next one comes in. */
__kernel void double_buffered(__global const uchar4 *src, __global uchar4 *dst,
			      __constant ushort *weights, uint columns, uint tiles)
{
	__local uchar4 in[2][IN_WIDTH * IN_HEIGHT];
	__local uchar4 out[2][TILE_WIDTH * TILE_HEIGHT];
	uint first = get_group_id(0);
	uint step = get_num_groups(0);
	event_t loading = load(in[0], src, columns, first);
	event_t storing = 0;
	int now = 0;

	for (uint tile = first; tile < tiles; tile += step) {
		wait_group_events(1, &loading);
		if (tile + step < tiles)
			loading = load(in[!now], src, columns, tile + step);

		filter(out[now], in[now], weights);
		barrier(CLK_LOCAL_MEM_FENCE);

		if (tile != first)
			wait_group_events(1, &storing);
		storing = store(dst, out[now], columns, tile);
		now = !now;
	}
	wait_group_events(1, &storing);
}
