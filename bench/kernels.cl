// SPDX-License-Identifier: MIT
/* Kernels as people write them, in OpenCL C 1.2. The host defines the sizes. */

#define BLOCK 32
#define TILE 1024

kernel void matrix_product(global const float *in, global float *out)
{
	global const float *a = in + get_group_id(1) * BLOCK * MATRIX;
	global const float *b = in + MATRIX * MATRIX + get_group_id(0) * BLOCK;
	local float left[BLOCK][BLOCK], right[BLOCK][BLOCK];
	int x = get_local_id(0), y = get_local_id(1);
	float sum = 0;

	for (int t = 0; t < MATRIX; t += BLOCK) {
		event_t event = 0;

		for (int row = 0; row < BLOCK; row++) {
			event = async_work_group_copy(left[row], a + row * MATRIX + t, BLOCK, event);
			event = async_work_group_copy(right[row], b + (t + row) * MATRIX, BLOCK, event);
		}
		wait_group_events(1, &event);
		for (int k = 0; k < BLOCK; k++)
			sum += left[y][k] * right[k][x];
		barrier(CLK_LOCAL_MEM_FENCE);
	}
	out[get_global_id(1) * MATRIX + get_global_id(0)] = sum;
}

kernel void transpose(global const float *in, global float *out)
{
	size_t left = get_group_id(0) * BLOCK, top = get_group_id(1) * BLOCK;
	int x = get_local_id(0), y = get_local_id(1);
	local float tile[BLOCK][BLOCK + 1];
	event_t event = 0;

	for (int row = 0; row < BLOCK; row++)
		event = async_work_group_copy(tile[row], in + (top + row) * SQUARE + left, BLOCK, event);
	wait_group_events(1, &event);
	out[(left + y) * SQUARE + top + x] = tile[x][y];
}

/* Each group takes some rows of a cube with a border, and moves up through three planes of them. */
kernel void stencil(global const float *in, global float *out)
{
	const int pitch = CUBE + 2, area = (ROWS + 2) * pitch;
	int at = (get_local_id(1) + 1) * pitch + get_local_id(0) + 1;
	local float planes[3][(ROWS + 2) * (CUBE + 2)];
	event_t event = 0;

	in += get_group_id(1) * ROWS * pitch;
	out += get_global_id(1) * CUBE + get_global_id(0);
	for (int z = 0; z < 2; z++)
		event = async_work_group_copy(planes[z], in + z * pitch * pitch, area, event);
	wait_group_events(1, &event);

	for (int z = 0; z < CUBE; z++) {
		local const float *middle = planes[(z + 1) % 3];

		event = async_work_group_copy(planes[(z + 2) % 3], in + (z + 2) * pitch * pitch, area, 0);
		wait_group_events(1, &event);
		out[z * CUBE * CUBE] = planes[z % 3][at] + planes[(z + 2) % 3][at] + middle[at - 1] +
				       middle[at + 1] + middle[at - pitch] + middle[at + pitch] -
				       6 * middle[at];
		barrier(CLK_LOCAL_MEM_FENCE);
	}
}

kernel void stream(global const float *in, global float *out)
{
	local float tile[TILE];

	for (size_t t = 0; t < TILES; t++) {
		size_t first = (get_group_id(0) * TILES + t) * TILE;
		event_t event = async_work_group_copy(tile, in + first, TILE, 0);

		wait_group_events(1, &event);
		for (size_t i = get_local_id(0); i < TILE; i += get_local_size(0))
			tile[i] = tile[i] * 3 + 1;
		barrier(CLK_LOCAL_MEM_FENCE);
		event = async_work_group_copy(out + first, tile, TILE, 0);
		wait_group_events(1, &event);
	}
}

kernel void arithmetic(global const float *in, global float *out)
{
	uint value = get_global_id(0);

	for (uint turn = 0; turn < TURNS; turn++)
		value = (value ^ value >> 7) * 2654435761u + turn;
	out[get_global_id(0)] = value >> 16;
}

kernel void reduction(global const float *in, global float *out)
{
	size_t id = get_local_id(0);
	local float sums[SUMMED];

	sums[id] = in[get_global_id(0)];
	for (size_t half_way = SUMMED / 2; half_way; half_way /= 2) {
		barrier(CLK_LOCAL_MEM_FENCE);
		if (id < half_way)
			sums[id] += sums[id + half_way];
	}
	if (!id)
		out[get_group_id(0)] = sums[0];
}

#ifdef __opencl_c_work_group_collective_functions
kernel void collective(global const float *in, global float *out)
{
	float sum = work_group_reduce_add(in[get_global_id(0)]);

	if (!get_local_id(0))
		out[get_group_id(0)] = sum;
}
#endif

kernel void print(global const float *in, global float *out)
{
	printf("item %d holds %d\n", (int)get_global_id(0), (int)in[get_global_id(0)]);
}
