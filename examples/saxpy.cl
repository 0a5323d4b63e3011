// SPDX-License-Identifier: MIT
/* y = a * x + y. Each work-group first copies its part of x to the scratchpad. */
kernel void saxpy(float a, global const float *x, global float *y, local float *tile)
{
	size_t size = get_local_size(0);
	event_t copy = async_work_group_copy(tile, x + get_group_id(0) * size, size, 0);

	wait_group_events(1, &copy);
	y[get_global_id(0)] += a * tile[get_local_id(0)];
}
