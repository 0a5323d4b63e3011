// SPDX-License-Identifier: MIT
kernel void k(global int *in, global int *out)
{
	int i = get_global_id(0);
	int a = in[i];
	int b = out[100000000 + i]; // here

	out[i] = a + b;
}
