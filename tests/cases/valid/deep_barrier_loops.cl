// Barriers lie in fourteen loops, of which three go round twice.
// launch: 16 16
// out: 3 * ((i + 8) % 16) + 1 + 12
#define LOOP(i, n) for (int i = 0; i < in[0] + n; i++)

kernel void k(global const int *in, global int *out)
{
	local int tile[16];
	int l = get_local_id(0), x = in[l];
	LOOP(a, 1) LOOP(b, 0) LOOP(c, 0) LOOP(d, 0) LOOP(e, 0) LOOP(f, 0) LOOP(g, 1)
	LOOP(h, 0) LOOP(i, 0) LOOP(j, 0) LOOP(m, 0) LOOP(n, 0) LOOP(o, 1) LOOP(p, 0) {
		tile[l] = x + a + b + c + d + e + f + g + h + i + j + m + n + o + p;
		barrier(CLK_LOCAL_MEM_FENCE);
		x = tile[(l + 1) % 16];
		barrier(CLK_LOCAL_MEM_FENCE);
	}
	out[l] = x;
}
// SPDX-License-Identifier: MIT
