// SPDX-License-Identifier: MIT
// says: illegal instruction
// says: work-group \(2,0,0\)
kernel void k(global int *in, global int *out)
{
	if (in[get_global_id(0)] == 40)
		__builtin_trap(); // here
	out[get_global_id(0)] = 1;
}
