// SPDX-License-Identifier: MIT
// says: at 0x28\b
// says: null pointer
kernel void k(global int *in, global int *out)
{
	global int *p = (global int *)(size_t)in[0];

	p[10] = 1; // here
}
