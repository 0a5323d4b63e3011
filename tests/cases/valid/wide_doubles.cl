// Built-ins on eight doubles agree with their scalar forms.
// launch: 16 16
// out: 0
kernel void k(global const int *in, global int *out)
{
	int i = get_global_id(0), e;
	double8 x = convert_double8(vload8(i, in)) * 1.37;
	int8 es;
	double8 m = frexp(x, &es), r = remainder(x, 2.5);
	out[i] = (m.s5 != frexp(x.s5, &e)) + 2 * (es.s5 != e) + 4 * (r.s6 != remainder(x.s6, 2.5));
}
// SPDX-License-Identifier: MIT
