// One work-item reads a local total and then resets it; what it read outlives a barrier.
// launch: 32 32
// out: 16 if i == 0 else 0
kernel void k(global const int *in, global int *out)
{
	local int total;
	int l = get_local_id(0), taken = 0;
	if (l == 0)
		total = in[5];
	barrier(CLK_LOCAL_MEM_FENCE);
	if (l == 0)
		taken = total;
	if (l == in[0] - 1)
		total = 0;
	barrier(CLK_LOCAL_MEM_FENCE);
	out[get_global_id(0)] = taken + total;
}
// SPDX-License-Identifier: MIT
