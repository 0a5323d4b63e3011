// Some work-items leave the inner loop, read a value again and come back to the others' barrier.
// launch: 16 16
// out: sum(10 * min(turn, max(i, 1) - 1) for turn in range(8))
kernel void k(global const int *in, global int *out)
{
	local int step, value;
	int l = get_local_id(0);
	if (l == 0)
		step = 1, value = 0;
	barrier(CLK_LOCAL_MEM_FENCE);
	for (;;) {
		int kept = value;
		if (step > 8)
			break;
		do {
			barrier(CLK_LOCAL_MEM_FENCE);
			if (l == 0)
				step += 1, value += 10;
			barrier(CLK_LOCAL_MEM_FENCE);
			out[l] += kept;
		} while ((step < 9) & (step > l));
	}
}
// SPDX-License-Identifier: MIT
