// SPDX-License-Identifier: MIT
// says: a write
// says: offset 400000000 of buffer 'out'
kernel void k(global float *in, global float *out)
{
	size_t i = get_global_id(0);

	out[i] = sincos(in[i], out + i);
	out[i] += lgamma_r(in[i], (global int *)out + i + 64);
	out[i] += lgamma_r(in[i + 1], (global int *)out + 100000000); // here
}
