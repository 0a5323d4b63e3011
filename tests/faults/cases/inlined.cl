// SPDX-License-Identifier: MIT
// says: a read
int fetch(global int *p, int i)
{
	return p[i]; // here
}

int twice(global int *p, int i)
{
	return 2 * fetch(p, i); // caller
}

kernel void k(global int *in, global int *out)
{
	int i = get_global_id(0);

	out[i] = twice(in, i);
	out[i + 64] = twice(in, in[i] + 100000000); // caller
}
