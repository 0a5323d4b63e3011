// SPDX-License-Identifier: MIT

__kernel void affine(__global const int *in, __global int *out, int factor, int term)
{
	size_t i = get_global_id(0);

	out[i] = (uint)in[i] * factor + term;
}

/* Ends only once something else has written the flag. */
__kernel void await(volatile __global int *flag)
{
	while (!*flag)
		;
}

__kernel void wild_store(__global int *out, ulong address)
{
	*(volatile __global int *)address = 1;
}

__kernel void scratch(__global int *out, __local int *dynamic)
{
	volatile __local int fixed[256];

	fixed[get_local_id(0)] = 3;
	dynamic[get_local_id(0)] = 4;
	*out = fixed[0] + dynamic[0];
}

__kernel void say(int number)
{
	printf("# %d\n", number);
}

__kernel void sample(read_only image2d_t in, sampler_t sampler, write_only image2d_t out)
{
	int2 at = (int2)(get_global_id(0), get_global_id(1));

	write_imageui(out, at, read_imageui(in, sampler, at + (int2)(1, 0)));
}

__kernel void from_texels(read_only image1d_buffer_t in, __global uint *out)
{
	out[get_global_id(0)] = read_imageui(in, (int)get_global_id(0)).y;
}
