// SPDX-License-Identifier: MIT
// says: invalid memory access
// says: a write
// says: offset 280000 of local array 'tile', which has 64 bytes
kernel void k(global int *in, global int *out)
{
	local int tile[16];

	tile[get_local_id(0) + (in[get_local_id(0)] == 0) * 70000] = 1; // here
	barrier(CLK_LOCAL_MEM_FENCE);
	out[get_global_id(0)] = tile[15 - get_local_id(0)];
}
