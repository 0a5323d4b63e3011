// SPDX-License-Identifier: MIT
// says: kernel 'k' failed: invalid memory access
// says: a write in work-group \(2,0,0\)
// says in SPMD: work-item \(5,0,0\)
// says: nearest to it: offset 400000000 of buffer 'out', which has 16384 bytes
kernel void k(global int *in, global int *out)
{
	int i = get_global_id(0);
	int at = i == 37 ? 100000000 : i;

	out[at] = in[i]; // here
}
