// SPDX-License-Identifier: MIT
// says: stack overflow
int down(volatile global int *p, int n)
{
	return p[0] ? 0 : down(p, n + 1) * p[1] + p[2];
}

kernel void k(global int *in, global int *out)
{
	out[get_global_id(0)] = down(in, 0); // caller
}
