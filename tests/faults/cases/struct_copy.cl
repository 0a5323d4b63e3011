// SPDX-License-Identifier: MIT
// The firmware's memcpy() has the fault.
// says: a read
// says: of buffer 'in'
struct big {
	int words[2000];
};

kernel void k(global struct big *in, global struct big *out)
{
	out[0] = in[50000 + get_global_id(0)]; // here
}
