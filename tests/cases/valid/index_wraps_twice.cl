// Two indices wrap at different work-items, and each side of each wrap is used.
// launch: 32 32
// out: 6 * i + 2
kernel void k(global const int *in, global int *out)
{
	uint l = get_local_id(0), a = l - in[1], b = l + INT_MAX - in[2];
	long x = a, y = as_int(b);
	if (l < in[1])
		out[l] = in[x - 0x100000000L + in[1]];
	else
		out[l] = in[x + in[1]];
	if (l > in[2])
		out[l] += in[y + 0x80000001L + in[2]];
	else
		out[l] += in[y - INT_MAX + in[2]];
}
// SPDX-License-Identifier: MIT
