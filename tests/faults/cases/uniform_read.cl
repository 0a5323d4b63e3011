// SPDX-License-Identifier: MIT
// says: offset -400000000 of buffer 'in'
kernel void k(global const int *restrict in, global int *restrict out)
{
	size_t i = get_global_id(0);

	out[i] = 1;
	for (int j = 0; j < i + 1; j++) {
		int x = in[-100000000]; // here

		out[i] = out[i] * 7 + x;
	}
}
