// A helper returns a struct that points at local memory.
// launch: 128 64
// out: 3 * (i ^ 63) + 1
typedef struct { local int *p; int n; } view;

view view_of(local int *p, int n)
{
	view v = { p, n };
	return v;
}

kernel void k(global const int *in, global int *out)
{
	local int tile[64];
	int l = get_local_id(0);
	tile[l] = in[get_global_id(0)];
	barrier(CLK_LOCAL_MEM_FENCE);
	view v = view_of(tile, 64);
	out[get_global_id(0)] = v.p[v.n - 1 - l];
}
// SPDX-License-Identifier: MIT
