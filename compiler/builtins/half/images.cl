// SPDX-License-Identifier: MIT
/* For library.cl: read_imageh() and write_imageh(). The checker sees the calls that they make. */
#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable

#define READ(access, image_type, place)                                        \
	half4 BUILTIN _cl_read_imageh(access image_type image, place at)       \
	{                                                                      \
		return __builtin_convertvector(read_imagef(image, at), half4); \
	}
#define SAMPLE(image_type, place)                                                              \
	half4 BUILTIN _cl_read_imageh(read_only image_type image, sampler_t sampler, place at) \
	{                                                                                      \
		return __builtin_convertvector(read_imagef(image, sampler, at), half4);        \
	}
#define WRITE(access, image_type, place)                                               \
	void BUILTIN _cl_write_imageh(access image_type image, place at, half4 colour) \
	{                                                                              \
		write_imagef(image, at, __builtin_convertvector(colour, float4));      \
	}

#define UNSAMPLED(image_type, place)         \
	READ(read_only, image_type, place)   \
	READ(read_write, image_type, place)  \
	WRITE(write_only, image_type, place) \
	WRITE(read_write, image_type, place)
#define IMAGE(image_type, width)          \
	UNSAMPLED(image_type, int##width) \
	SAMPLE(image_type, int##width)    \
	SAMPLE(image_type, float##width)

UNSAMPLED(image1d_buffer_t, int)
IMAGE(image1d_t, )
IMAGE(image1d_array_t, 2)
IMAGE(image2d_t, 2)
IMAGE(image2d_array_t, 4)
IMAGE(image3d_t, 4)
