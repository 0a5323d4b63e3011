// SPDX-License-Identifier: MIT
// says: a write
kernel void k(global int *in, global int *out)
{
	atomic_inc(out);
	atomic_add(out + 100000000, 2); // here
}
