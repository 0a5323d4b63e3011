// Neighbours update and read the odd and even components of a global vector, through a helper.
// launch: 32 32
// out: 3 * (i // 4 * 2 + i % 2) + 1 + 5 * (i % 4 // 2)
void set(global int4 *v, int odd, int value)
{
	if (odd)
		v->odd = value;
	else
		v->even = value;
	if (odd)
		v->w = v->y + 5;
	else
		v->z += 5;
}

kernel void k(global const int *in, global int *out)
{
	int l = get_local_id(0);
	set((global int4 *)out + l / 2, l & 1, in[l]);
}
// SPDX-License-Identifier: MIT
