// Pointers to local and private memory outlive so many barriers that the regions stay functions.
// launch: 32 16
// out: 2 * (3 * i + 1) + 1000 * (3 * (i // 16 * 16) + 1) + 7
#define FOUR barrier(CLK_LOCAL_MEM_FENCE); barrier(CLK_LOCAL_MEM_FENCE); \
	     barrier(CLK_LOCAL_MEM_FENCE); barrier(CLK_LOCAL_MEM_FENCE)
kernel void k(global const int *in, global int *out)
{
	local int pair[2];
	int own[20] = { 0 }, x = in[get_global_id(0)], before = 0;
	local int *shared = &pair[get_num_groups(0) / 2];
	int *mine = &own[get_num_groups(0) * 2];

	if (get_local_id(0) == 0)
		*shared = 7;
	FOUR; FOUR; FOUR; FOUR; FOUR;
	if (get_local_id(0) == 0) {
		before = *shared;
		pair[in[0]] = 1000 * x;
		pair[0] = before + *shared;
	}
	before = *mine;
	own[4] = 2 * x;
	before += *mine;
	barrier(CLK_LOCAL_MEM_FENCE);
	out[get_global_id(0)] = before + pair[0];
}
// SPDX-License-Identifier: MIT
