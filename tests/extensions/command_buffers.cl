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

#if __OPENCL_C_VERSION__ >= 300
int launches;

/* Adds the size of its group to each element, and the number of earlier launches to the first. */
kernel void measure(global int *out)
{
	int size = work_group_reduce_add(1);

	if (!get_global_linear_id())
		size += 100 * launches++;
	out[get_global_id(1) * 8 + get_global_id(0)] += size;
}
#endif
