// SPDX-License-Identifier: MIT

kernel void affine(global uint *data, uint factor, uint term)
{
	data[get_global_id(0)] = data[get_global_id(0)] * factor + term;
}

kernel void sample(read_only image2d_t image, sampler_t sampler, global int *out)
{
	out[get_global_id(0)] = read_imagei(image, sampler, (int2)(0, 0)).x;
}

kernel void say(int number)
{
	printf("%d,", number);
}

/* A negative number is a wild address too. */
kernel void shout(int number)
{
	printf("%.1f!", (float)number);
	if (number < 0)
		*(volatile global char *)(size_t)-number = 1;
}

kernel void careful(global int *data)
{
	if (data[get_global_id(0)])
		data[get_global_id(0)] = 2;
}

kernel void careless(global int *data)
{
	if (data[get_global_id(0)])
		data[get_global_id(0)] = 2;
}
