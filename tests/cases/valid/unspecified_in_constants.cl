// A bad division of constants spoils neither the expression round it nor a vector's other components.
// launch: 8 8
// out: 5 + 1 + 2 + 3 + 4
#pragma clang diagnostic ignored "-Wdivision-by-zero"
#pragma clang diagnostic ignored "-Winteger-overflow"

kernel void k(global const int *in, global int *out)
{
	const int zero = 0;
	int table[8 / -2 / -2] = { 0 * (7 / 0) + 5, (INT_MIN % -1 & 0) + 1 };
	int2 halves = (int2)(4, 4) / (int2)(2, 0);
	int set;
	switch (in[1]) {
	case -8 / -2:
		out[get_global_id(0)] = table[0] + table[1] + halves.x + (9 / zero * zero + 3) +
					(0 * (1 % (set = 0)) + 4);
	}
}
// SPDX-License-Identifier: MIT
