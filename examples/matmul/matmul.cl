// SPDX-License-Identifier: MIT
/*
 * Three ways to multiply square matrices of n by n floats. Each work-item computes one element of
 * c, and each work-group a tile of TILE by TILE of them. The host defines TILE, which divides n.
 */

/* Each work-item reads a row of a and a column of b straight from global memory. */
__kernel void direct(__global const float *a, __global const float *b, __global float *c, int n)
{
	int x = get_global_id(0), y = get_global_id(1);
	float sum = 0;

	for (int k = 0; k < n; k++)
		sum += a[y * n + k] * b[k * n + x];
	c[y * n + x] = sum;
}

/* Start copying the group's next tiles of a and b, from column and row k on. */
static event_t fetch(__local float *a_tile, __local float *b_tile, __global const float *a,
		     __global const float *b, int n, int k)
{
	int x = get_group_id(0) * TILE, y = get_group_id(1) * TILE;
	event_t event = async_work_group_copy_2D2D(a_tile, 0, a, y * n + k, sizeof(float), TILE,
						   TILE, n, TILE, 0);

	return async_work_group_copy_2D2D(b_tile, 0, b, k * n + x, sizeof(float), TILE, TILE, n,
					  TILE, event);
}

static float multiply(__local const float *a_tile, __local const float *b_tile, float sum)
{
	int x = get_local_id(0), y = get_local_id(1);

#pragma unroll
	for (int k = 0; k < TILE; k++)
		sum += a_tile[y * TILE + k] * b_tile[k * TILE + x];
	return sum;
}

/* The group copies each pair of tiles to its scratchpad once, and uses each element TILE times. */
__kernel void tiled(__global const float *a, __global const float *b, __global float *c, int n)
{
	__local float a_tile[TILE * TILE], b_tile[TILE * TILE];
	float sum = 0;

	for (int k = 0; k < n; k += TILE) {
		event_t event = fetch(a_tile, b_tile, a, b, n, k);

		wait_group_events(1, &event);
		sum = multiply(a_tile, b_tile, sum);
		barrier(CLK_LOCAL_MEM_FENCE);
	}
	c[get_global_id(1) * n + get_global_id(0)] = sum;
}

/* The next pair of tiles comes in while the core multiplies this one. */
__kernel void double_buffered(__global const float *a, __global const float *b, __global float *c,
			      int n)
{
	__local float a_tiles[2][TILE * TILE], b_tiles[2][TILE * TILE];
	event_t next = fetch(a_tiles[0], b_tiles[0], a, b, n, 0);
	float sum = 0;

	for (int k = 0, now = 0; k < n; k += TILE, now = !now) {
		event_t event = next;

		if (k + TILE < n)
			next = fetch(a_tiles[!now], b_tiles[!now], a, b, n, k + TILE);
		wait_group_events(1, &event);
		sum = multiply(a_tiles[now], b_tiles[now], sum);
		barrier(CLK_LOCAL_MEM_FENCE);
	}
	c[get_global_id(1) * n + get_global_id(0)] = sum;
}
