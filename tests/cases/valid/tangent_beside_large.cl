// A very large lane does not disturb the tangent or sine of a tiny one.
// launch: 8 8
// out: 0
kernel void k(global const int *in, global int *out)
{
	float tiny = in[get_global_id(0)] * 1e-20f;
	float4 x = (float4)(tiny, in[0] * 1e30f, tiny, in[0] * 0.5f), cosines;
	float4 tangents = tan(x), sines = sincos(x, &cosines);
	out[get_global_id(0)] = (fabs(tangents.x / tiny - 1) > 1e-5f) +
				2 * (fabs(sines.z / tiny - 1) > 1e-5f) +
				4 * (fabs(cosines.w - cos(0.5f)) > 1e-5f);
}
// SPDX-License-Identifier: MIT
