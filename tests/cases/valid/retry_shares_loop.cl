// A retry and the next round go back to one label, so work-items reach a barrier in different turns.
// launch: 16 16
// out: 3 * ((i + 3) % 16) + 1
kernel void k(global const int *in, global int *out)
{
	local int tile[16];
	int l = get_local_id(0), x = in[l], round = 0, tries = 0;
	bool first = true;
again:
	if (first)
		out[100 + l] = x;
	first = false;
	if (++tries <= l % 3)
		goto again;
	tile[l] = x;
	barrier(CLK_LOCAL_MEM_FENCE);
	x = tile[(l + 1) % 16];
	barrier(CLK_LOCAL_MEM_FENCE);
	if (++round < in[1] - 1)
		goto again;
	out[l] = x;
}
// SPDX-License-Identifier: MIT
