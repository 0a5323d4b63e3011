// SPDX-License-Identifier: MIT
// The CPU gives no address for one beyond its 48 bits.
// says: a write in work-group \(1,0,0\)
// says: offset 4503599627370496 of buffer 'out'
// only with 64-bit pointers
kernel void k(global int *in, global int *out)
{
	size_t i = get_global_id(0);

	out[(size_t)(in[i] == 21) << 50] = 1; // here
}
