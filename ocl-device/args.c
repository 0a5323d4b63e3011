// SPDX-License-Identifier: MIT
/* Fills the slots that the compiler gave a kernel's arguments. */
#include <stdio.h>
#include <string.h>

#include "common.h"
#include "program.h"

G_STATIC_ASSERT(sizeof(dev_image_t) == FERRY_PICTURE_SLOT_BYTES);

static uint64_t round_up(uint64_t offset, uint64_t alignment)
{
	return (offset + alignment - 1) / alignment * alignment;
}

union slot_value {
	struct ferry_pointer_slot pointer;
	dev_image_t image;
	dev_sampler_t sampler;
};

static struct ferry_pointer_slot place_local(uint64_t bytes, struct ferry_args *args)
{
	/* Its size is a multiple of its element's, so the lowest bit of that is alignment enough. */
	uint64_t alignment = bytes % FERRY_CORE_ALIGN ? bytes & -bytes : FERRY_CORE_ALIGN;
	uint64_t offset = round_up(args->scratchpad_bytes, alignment);

	/* Sizes come from the program, and their sum must not wrap round to one that fits. */
	args->scratchpad_bytes = MIN(offset + MIN(bytes, INT64_MAX / 2), INT64_MAX / 2);
	return (struct ferry_pointer_slot){ offset, bytes };
}

static dev_image_t describe_image(cl_mem mem, ferry_address_fn address, void *data)
{
	dev_image_t image = {
		._data = GSIZE_TO_POINTER(address(mem->buffer ?: mem, data)),
		._width = (int)mem->image_width,
		._height = (int)mem->image_height,
		._depth = (int)mem->image_depth,
		._image_array_size = (int)mem->image_array_size,
		._row_pitch = (int)mem->image_row_pitch,
		._slice_pitch = (int)mem->image_slice_pitch,
		._order = (int)mem->image_channel_order,
		._data_type = (int)mem->image_channel_data_type,
		._num_channels = (int)mem->image_channels,
		._elem_size = (int)mem->image_elem_size,
	};

	return image;
}

static union slot_value resolve(const struct pocl_argument_info *info, struct pocl_argument value,
				ferry_address_fn address, void *data, struct ferry_args *args)
{
	cl_mem mem = value.value && !ARG_IS_LOCAL((*info)) ? *(cl_mem *)value.value : NULL;
	union slot_value slot = { 0 };

	if (ARG_IS_LOCAL((*info)))
		slot.pointer = place_local(value.size, args);
	else if (info->type == POCL_ARG_TYPE_SAMPLER)
		pocl_fill_dev_sampler_t(&slot.sampler, &value);
	else if (mem && info->type == POCL_ARG_TYPE_IMAGE)
		slot.image = describe_image(mem, address, data);
	else if (mem)
		slot.pointer = (struct ferry_pointer_slot){ address(mem, data) + value.offset,
							    mem->size - value.offset };
	return slot;
}

cl_int ferry_compiler_pack_args(const struct ferry_image *image, cl_kernel kernel,
				const struct pocl_argument *values, ferry_address_fn address,
				void *data, struct ferry_args *args)
{
	const struct ferry_argument_record *slots = ferry_compiled_of(image)->slots;

	args->size = 0;
	args->scratchpad_bytes = image->scratchpad_bytes;
	for (unsigned int i = 0; i < kernel->meta->num_args; i++) {
		const struct pocl_argument_info *info = &kernel->meta->arg_info[i];
		size_t end = round_up((size_t)slots[i].offset + slots[i].bytes, FERRY_PACKET_ALIGN);
		uint8_t *slot = args->bytes + slots[i].offset;
		union slot_value value;

		if (end > sizeof(args->bytes)) {
			fprintf(stderr,
				"ferry: the arguments of kernel '%s' take more than %zu bytes; pass the large ones in a buffer\n",
				kernel->name, sizeof(args->bytes));
			return CL_OUT_OF_RESOURCES;
		}
		if (end > args->size) {
			memset(args->bytes + args->size, 0, end - args->size);
			args->size = end;
		}
		if (info->type == POCL_ARG_TYPE_NONE) {
			memcpy(slot, values[i].value, MIN(values[i].size, slots[i].bytes));
			continue;
		}
		value = resolve(info, values[i], address, data, args);
		memcpy(slot, &value, MIN(sizeof(value), slots[i].bytes));
	}
	return CL_SUCCESS;
}
