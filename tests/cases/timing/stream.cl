// SPDX-License-Identifier: MIT
// 64 groups each copy 16 tiles of 16 KiB in: 16 MiB, and almost no work.
// Sixteen cores share the memory: 16 MiB at 2000 MB/s is 8.39 ms.
// One core has its own DMA unit's 1000 MB/s, and 520 ns for each of 1,024 copies: 17.3 ms.
// launch: 1024 16
kernel void k(global const int *in, global int *out)
{
	local int tile[4096];
	int sum = 0;
	for (int t = 0; t < 16; t++) {
		event_t e = async_work_group_copy(tile, in + t % 4 * 4096, 4096, 0);
		wait_group_events(1, &e);
		sum += tile[get_local_id(0)];
		barrier(CLK_LOCAL_MEM_FENCE);
	}
	if (get_local_id(0) == 0)
		out[get_group_id(0)] = sum;
}
