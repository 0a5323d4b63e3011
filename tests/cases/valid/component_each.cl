// Four work-items each store one component of a local vector: no race.
// launch: 4 4
// out: 22
kernel void k(global const int *in, global int *out)
{
	local int4 v;
	int l = get_local_id(0);
	if (l == 0) v.x = in[0];
	if (l == 1) v.y = in[1];
	if (l == 2) v.z = in[2];
	if (l == 3) v.w = in[3];
	barrier(CLK_LOCAL_MEM_FENCE);
	out[l] = v.x + v.y + v.z + v.w;
}
// SPDX-License-Identifier: MIT
