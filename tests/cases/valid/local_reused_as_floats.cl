// After a barrier, the same local memory is read as another type.
// launch: 8 8
// out: 3 * (7 - i) + 1
kernel void k(global const int *in, global int *out)
{
	local float space[8];
	int l = get_local_id(0);
	((local int *)space)[l] = 0;
	barrier(CLK_LOCAL_MEM_FENCE);
	space[l] = as_float(in[l]);
	barrier(CLK_LOCAL_MEM_FENCE);
	int x = ((local int *)space)[7 - l];
	barrier(CLK_LOCAL_MEM_FENCE);
	out[l] = x;
}
// SPDX-License-Identifier: MIT
