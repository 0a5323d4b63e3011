// SPDX-License-Identifier: MIT
// only in SPMD: loops mode takes the vector apart, and nothing faults.
// says: a misaligned read of 16 bytes
// says: offset (4|260|516|772) of buffer 'in'
kernel void k(global float *in, global float *out)
{
	size_t i = get_global_id(0);
	float4 v = *(global float4 *)(in + 4 * i + 1); // here

	((global float4 *)out)[i] = v;
}
