// SPDX-License-Identifier: MIT
// Each work-item reads 64 values straight from global memory: 4,096 loads of 200 ns for a group,
// and one group for each core, so at least 0.82 ms.
// launch: 1024 64
kernel void k(global const int *in, global int *out)
{
	global const int *mine = in + get_group_id(0) * 256;
	int sum = 0;
	for (int t = 0; t < 64; t++)
		sum += mine[(get_local_id(0) * 37 + t * 11) % 256];
	out[get_global_id(0)] = sum;
}
