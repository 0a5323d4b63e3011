// Neighbours each store one half of the same local vector.
// launch: 32 32
// out: sum(3 * (i & ~1) + 1 + d for d in (0, 1, 3, 4))
kernel void k(global const int *in, global int *out)
{
	local int4 pairs[16];
	int l = get_local_id(0);
	if (l & 1)
		pairs[l / 2].zw = (int2)(in[l], in[l] + 1);
	else
		pairs[l / 2].xy = (int2)(in[l], in[l] + 1);
	barrier(CLK_LOCAL_MEM_FENCE);
	int4 v = pairs[l / 2];
	out[l] = v.x + v.y + v.z + v.w;
}
// SPDX-License-Identifier: MIT
