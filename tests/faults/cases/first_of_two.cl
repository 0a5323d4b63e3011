// SPDX-License-Identifier: MIT
kernel void k(global int *in, global int *out)
{
	int i = get_global_id(0);
	int a = in[100000000 + i]; // here
	int b = out[i];

	out[i] = a + b;
}
