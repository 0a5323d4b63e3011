// A zero, subnormal or infinite lane does not disturb the other lanes of frexp and remainder.
// launch: 16 16
// out: 0
kernel void k(global const int *in, global int *out)
{
	int i = get_global_id(0), exponents[8], wrong = 0;
	double x[8], fractions[8], rests[8];
	for (int lane = 0; lane < 8; lane++)
		x[lane] = in[8 * i + lane] * 1.37;
	x[i % 8] = i < 8 ? 0.0 : in[1] * 0x1p-1070;
	x[(i + 3) % 8] = i % 2 ? INFINITY : x[(i + 3) % 8];

	int8 e;
	vstore8(frexp(vload8(0, x), &e), 0, fractions);
	vstore8(e, 0, exponents);
	vstore8(remainder(vload8(0, x), 2.5), 0, rests);
	for (int lane = 0; lane < 8; lane++) {
		int exponent;
		wrong += fractions[lane] != frexp(x[lane], &exponent) || exponents[lane] != exponent;
		wrong += isfinite(x[lane]) && rests[lane] != remainder(x[lane], 2.5);
	}
	out[i] = wrong;
}
// SPDX-License-Identifier: MIT
