// SPDX-License-Identifier: MIT
// says: a write
// says: null pointer
kernel void k(global int *in, global int *out)
{
	global int *p = 0;

	out[0] = 1;
	*p = 1; // here
}
