// Between two barriers some work-items read a local value again, and the others keep what they had.
// launch: 16 16
// out: 10 * (min(max(i, 1), 8) - 1)
kernel void k(global const int *in, global int *out)
{
	local int step, value;
	int l = get_local_id(0), kept;
	if (l == 0)
		step = 1, value = 0;
	barrier(CLK_LOCAL_MEM_FENCE);
read:
	kept = value;
advance:
	barrier(CLK_LOCAL_MEM_FENCE);
	if (l == 0)
		step += 1, value += 10;
	barrier(CLK_LOCAL_MEM_FENCE);
	if (step < 9) {
		if (step <= l)
			goto read;
		goto advance;
	}
	out[l] = kept;
}
// SPDX-License-Identifier: MIT
