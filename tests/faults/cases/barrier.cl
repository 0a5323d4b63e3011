// SPDX-License-Identifier: MIT
// says: barrier that only some work-items reached
// says: work-group \(1,0,0\)
kernel void k(global int *in, global int *out)
{
	barrier(CLK_LOCAL_MEM_FENCE);
	if (get_global_id(0) == 16)
		return;
	out[get_global_id(0)] = 1;
	barrier(CLK_GLOBAL_MEM_FENCE); // here
	out[get_global_id(0) + 64] = out[0];
}
