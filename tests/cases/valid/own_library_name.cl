// The program has a function named like one of C's, which is no name of OpenCL's.
// launch: 32 32
// out: (3 * i + 1) * 8 + (3 * i + 1) + 3
float ldexpf(float x, int n)
{
	return x + n;
}

kernel void k(global const int *in, global int *out)
{
	int i = get_global_id(0);
	out[i] = ldexp((float)in[i], in[1] - 1) + ldexpf(in[i], 3) * exp2((float)(in[0] - 1));
}
// SPDX-License-Identifier: MIT
