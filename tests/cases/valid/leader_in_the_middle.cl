// A work-item in the middle of an odd group takes an element of a local array and replaces it.
// launch: 7 7
// out: 16 if i == 3 else 0
kernel void k(global const int *in, global int *out)
{
	local int box[4];
	int l = get_local_id(0), taken = 0;
	if (l < 4)
		box[l] = in[l + 3];
	barrier(CLK_LOCAL_MEM_FENCE);
	if (l == 3)
		taken = box[2];
	if (l == in[1] - 1)
		box[in[0] + 1] = -1;
	barrier(CLK_LOCAL_MEM_FENCE);
	out[l] = taken;
}
// SPDX-License-Identifier: MIT
