// SPDX-License-Identifier: MIT
// says: a read in work-group \(3,0,0\)
// says: the access is at offset 400000192 of buffer 'in'
// says: nearest to it: offset \d+ of buffer 'out'
kernel void k(global int *in, global int *out)
{
	size_t i = get_global_id(0);
	int x = in[i + (get_group_id(0) == 3) * 100000000]; // here
	int y = i * 3;

	y += x;
	out[i] = y;
}
