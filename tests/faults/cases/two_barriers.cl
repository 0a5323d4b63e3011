// SPDX-License-Identifier: MIT
// says: barrier that only some work-items reached
kernel void k(global int *in, global int *out)
{
	if (get_local_id(0) < 4) {
		out[get_global_id(0)] = 1;
		barrier(CLK_GLOBAL_MEM_FENCE); // near
	}
	out[get_global_id(0) + 64] = out[0];
	barrier(CLK_GLOBAL_MEM_FENCE);
}
