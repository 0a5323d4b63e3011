// SPDX-License-Identifier: MIT
// says: timed out
kernel void k(volatile global int *in, global int *out)
{
	do { barrier(CLK_GLOBAL_MEM_FENCE); } while (!in[0]); // near
}
