// SPDX-License-Identifier: MIT
// Kernels that read OpenCL images.

constant sampler_t smooth = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR;

kernel void turn(global float4 *out, read_only image2d_t in, float cosine, float sine)
{
	int x = get_global_id(0), y = get_global_id(1);

	out[y * get_global_size(0) + x] =
		read_imagef(in, smooth, (float2)(cosine * x - sine * y, sine * x + cosine * y));
}

kernel void edges(global float *out, read_only image2d_t in, sampler_t sampler)
{
	int2 at = (int2)(get_global_id(0), get_global_id(1));
	float across = 0, down = 0;

	for (int y = -1; y <= 1; y++) {
		for (int x = -1; x <= 1; x++) {
			float grey = read_imagef(in, sampler, at + (int2)(x, y)).x;

			across += x * (2 - y * y) * grey;
			down += y * (2 - x * x) * grey;
		}
	}
	out[at.y * get_global_size(0) + at.x] = fabs(across) + fabs(down);
}
