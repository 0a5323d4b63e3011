// Whatever value a bad conversion or division gives, it is one value of its type.
// launch: 16 16
// out: 1
#pragma clang diagnostic ignored "-Wdivision-by-zero"

kernel void k(global const int *in, global int *out)
{
	int i = get_global_id(0), folded = ((int)3e9f & 1) + 10;
	float huge = in[i] * 1e9f;
	uchar small = (uchar)(in[i] * 1e5f);
	long2 wide = convert_long2((float2)(huge * huge * huge, NAN));
	if (1 / 0 > in[i] || INT_MIN / -in[0] > 0 || in[i] % 0)
		out[100 + i] = 1;
	out[i] = in[small] < 3 * 256 && (folded == 10 || folded == 11) &&
		 (wide.x < 0 || wide.x > -in[0]) && (wide.y < 0 || wide.y > -in[0]);
}
// SPDX-License-Identifier: MIT
