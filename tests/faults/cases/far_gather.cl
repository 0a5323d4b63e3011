// SPDX-License-Identifier: MIT
// says: a read in work-group \(1,0,0\)
// says: offset 4503599627370580 of buffer 'in'
// only with 64-bit pointers
kernel void k(global int *in, global int *out)
{
	size_t i = get_global_id(0);
	float x = in[i + ((size_t)(in[i] == 21) << 50)]; // here

	for (int j = 0; j < 50; j++)
		x = x * x + 0.25f;
	out[i] = x;
}
