// SPDX-License-Identifier: MIT
// says: illegal instruction
kernel void k(global int *in, global int *out)
{
	__builtin_unreachable();
}
