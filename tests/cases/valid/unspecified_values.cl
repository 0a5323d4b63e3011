// An out-of-range conversion and a division by zero give some value; the kernel goes on.
// launch: 16 16
// out: 3 * i + 1
kernel void k(global const int *in, global int *out)
{
	int i = get_global_id(0), zero = 0;
	float big = 3e9f;
	if ((int)big > in[i])
		out[100 + i] = 1;
	if (in[i] / zero > 5)
		out[200 + i] = 1;
	out[i] = in[i];
}
// SPDX-License-Identifier: MIT
