// SPDX-License-Identifier: MIT
#include "known.h"

#include "args.h"

/* A field's offset among those that follow a picture's pointer, whose size is the cores' own. */
#define FIELD(name) (offsetof(dev_image_t, name) - offsetof(dev_image_t, _width))

static void add(GArray *list, uint32_t argument, uint32_t offset, uint32_t value)
{
	const struct ferry_known known = { argument, offset, value };

	g_array_append_val(list, known);
}

static void add_picture(GArray *list, uint32_t argument, uint32_t pointer_bytes, cl_mem mem)
{
	const dev_image_t picture = ferry_args_describe_picture(mem);

	add(list, argument, pointer_bytes + FIELD(_order), picture._order);
	add(list, argument, pointer_bytes + FIELD(_data_type), picture._data_type);
	add(list, argument, pointer_bytes + FIELD(_num_channels), picture._num_channels);
	add(list, argument, pointer_bytes + FIELD(_elem_size), picture._elem_size);
	if (!picture._height)
		add(list, argument, pointer_bytes + FIELD(_height), 0);
	if (!picture._depth)
		add(list, argument, pointer_bytes + FIELD(_depth), 0);
	if (!picture._image_array_size)
		add(list, argument, pointer_bytes + FIELD(_image_array_size), 0);
}

static void add_sampler(GArray *list, uint32_t argument, uint32_t pointer_bytes,
			struct pocl_argument value)
{
	dev_sampler_t sampler;

	pocl_fill_dev_sampler_t(&sampler, &value);
	for (uint32_t offset = 0; offset < pointer_bytes; offset += sizeof(uint32_t))
		add(list, argument, offset, sampler >> 8 * offset);
}

GBytes *ferry_known_list(cl_kernel kernel, cl_device_id device, const struct pocl_argument *values)
{
	g_autoptr(GArray) list = NULL;

	for (unsigned int i = 0; i < kernel->meta->num_args; i++) {
		pocl_argument_type type = kernel->meta->arg_info[i].type;

		if (type != POCL_ARG_TYPE_SAMPLER &&
		    (type != POCL_ARG_TYPE_IMAGE || !ferry_args_memory(kernel, values, i)))
			continue;
		list = list ?: g_array_new(false, false, sizeof(struct ferry_known));
		if (type == POCL_ARG_TYPE_SAMPLER)
			add_sampler(list, i, device->address_bits / 8, values[i]);
		else
			add_picture(list, i, device->address_bits / 8,
				    ferry_args_memory(kernel, values, i));
	}
	return list ? g_bytes_new(list->data, list->len * sizeof(struct ferry_known)) : NULL;
}
