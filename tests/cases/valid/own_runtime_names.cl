// The program's own names are those of the code generator's imports and of Ferry's platform.
// launch: 16 16
// out: 3 * (i + 40) + 1 + 1 + 2 + 3
typedef struct { int values[100]; } block;
constant int ferry_dma_start = 1;
int memcpy(int x) { return x + 2; }
int __ferry_group_copy(int x) { return x + 3; }
int ferry_barrier(int x) { return __ferry_group_copy(x); }

kernel void k(global const int *in, global int *out)
{
	local int tile[16];
	int l = get_local_id(0);
	block b = *(global const block *)(in + l);
	tile[l] = b.values[in[13]];
	barrier(CLK_LOCAL_MEM_FENCE);
	out[l] = ferry_barrier(memcpy(tile[l] + ferry_dma_start));
}
// SPDX-License-Identifier: MIT
