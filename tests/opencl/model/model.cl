// SPDX-License-Identifier: MIT

__kernel void add(__global const uchar *in, __global uchar *out, uint from, uint to, uchar term)
{
	out[to + get_global_id(0)] = in[from + get_global_id(0)] + term;
}

#define AT ((int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0))

/* Between the pixels that the launch covers, and packed ones at an offset in a buffer. */
#define IMAGE_KERNELS(type, at)                                                                 \
	__kernel void load_##type(read_only type##_t image, __global uchar *bytes, uint offset) \
	{                                                                                       \
		vstore4(convert_uchar4(read_imageui(image, at)), get_global_linear_id(),        \
			bytes + offset);                                                        \
	}                                                                                       \
	__kernel void store_##type(write_only type##_t image, __global const uchar *bytes,      \
				   uint offset)                                                 \
	{                                                                                       \
		write_imageui(image, at,                                                        \
			      convert_uint4(vload4(get_global_linear_id(), bytes + offset)));   \
	}

IMAGE_KERNELS(image1d, AT.x)
IMAGE_KERNELS(image1d_buffer, AT.x)
IMAGE_KERNELS(image1d_array, AT.xy)
IMAGE_KERNELS(image2d, AT.xy)
IMAGE_KERNELS(image2d_array, AT)
IMAGE_KERNELS(image3d, AT)
