// A 32-bit sequence number wraps inside a group, and those before the wrap index with it.
// launch: 32 32
// out: 3 * i + 1 if i < 4 else 0
kernel void k(global const int *in, global int *out)
{
	uint l = get_local_id(0), base = -in[1], seq = base + l;
	if (seq >= base)
		out[l] = in[(ulong)seq - base];
}
// SPDX-License-Identifier: MIT
