// An array and a nested struct start with addresses inside local arrays, and the pair is swapped.
// launch: 32 32
// out: 3 * ((i + 3) % 32) + 1 + 7
typedef struct { int bias[40]; struct { local int *buffers[2]; } pair; } state;

kernel void k(global const int *in, global int *out)
{
	local int both[64], unused[8];
	local int *ends[] = { both, both + 32, unused };
	state s = { { 7 }, { { &both[0], &both[32] } } };
	int l = get_local_id(0);
	both[l] = in[l];
	for (int turn = 0; turn < in[1] - 1; turn++) {
		barrier(CLK_LOCAL_MEM_FENCE);
		s.pair.buffers[~turn & 1][l] = s.pair.buffers[turn & 1][(l + 1) % 32];
	}
	out[l] = ends[in[0]][l] + s.bias[in[0] - 1];
}
// SPDX-License-Identifier: MIT
