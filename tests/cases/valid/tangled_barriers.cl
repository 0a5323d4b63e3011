// As many_conditional_barriers, but after a return that leaves loops mode no place to cut its regions.
// launch: 19 19
// out: 3 * ((i + 20) % 19) + 1
#define STEP(n)                                       \
	if ((in[n] + 2 * l) % 2) {                    \
		tile[l] = x;                          \
		barrier(CLK_LOCAL_MEM_FENCE);         \
		x = tile[(l + 1) % 19];               \
		barrier(CLK_LOCAL_MEM_FENCE);         \
	}
#define FOUR(n) STEP(n) STEP(n + 1) STEP(n + 2) STEP(n + 3)
#define TWENTY(n) FOUR(n) FOUR(n + 4) FOUR(n + 8) FOUR(n + 12) FOUR(n + 16)

kernel void k(global const int *in, global int *out)
{
	local int tile[19];
	int l = get_local_id(0), x = in[l];
	if (l > in[100])
		return;
	TWENTY(0) TWENTY(20)
	out[l] = x;
}
// SPDX-License-Identifier: MIT
