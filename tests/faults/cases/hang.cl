// SPDX-License-Identifier: MIT
// says: timed out
// says: stood in work-group \(0,0,0\)[^@]*?at line 10:
// says: stood in work-group \(1,0,0\)[^@]*?at line 12:
// says: stood in work-group \(3,0,0\)
// says: ^(?![^@]*work-group \(2)
kernel void k(volatile global int *in, global int *out)
{
	if (get_group_id(0) == 0)
		while (in[0] == 0) {} // here
	else if (get_group_id(0) != 2)
		while (in[1] == 1) {} // here
}
