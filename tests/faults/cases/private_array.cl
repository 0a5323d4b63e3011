// SPDX-License-Identifier: MIT
// says: invalid memory access
// says: suspect a private
kernel void k(global int *in, global int *out)
{
	volatile int own[16];

	for (int j = 0; j < in[2000]; j++)
		own[j] = j; // here
}
