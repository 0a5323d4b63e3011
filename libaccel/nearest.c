// SPDX-License-Identifier: MIT
/* For a report: the buffers and local arrays of a failed launch, and which is nearest its fault. */
#include "scene.h"

static struct memory argument_memory(const struct scene *scene, uint64_t scratchpad, uint32_t index)
{
	const struct kernel_table *table = &scene->job->image->table;
	const struct ferry_argument_record *argument =
		&table->arguments[scene->kernel->first_argument + index];
	const char *name = table->strings + argument->name;
	struct ferry_pointer_slot slot;

	/* accel_async_launch() takes any arguments for any entry point. */
	if (sizeof(*scene->launch) + argument->offset + sizeof(slot) > scene->launch->header.bytes)
		return (struct memory){};
	memcpy(&slot, (const char *)(scene->launch + 1) + argument->offset, sizeof(slot));

	switch (argument->kind) {
	case FERRY_ARGUMENT_BUFFER:
		return (struct memory){ "buffer", name, slot.address, slot.bytes };
	case FERRY_ARGUMENT_VARIABLES:
		return (struct memory){ "block of global variables", NULL, slot.address,
					slot.bytes };
	case FERRY_ARGUMENT_LOCAL:
		return (struct memory){ "local array", name, scratchpad + slot.address,
					slot.bytes };
	case FERRY_ARGUMENT_PICTURE:
		/* Its slot starts with its address too. Only OpenCL knows the rest. */
		return (struct memory){ "image", name,
					scene->pointer_bits == 32 ? (uint32_t)slot.address :
								    slot.address,
					0 };
	default:
		return (struct memory){};
	}
}

static struct memory variable_memory(const struct scene *scene, uint64_t scratchpad, uint32_t index)
{
	const struct ferry_object_record *object = &scene->lines.objects[index];

	if (!object->bytes)
		return (struct memory){};
	return (struct memory){ "local array", scene->lines.strings + object->name,
				scratchpad + object->offset, object->bytes };
}

/* Without a kernel table, the buffers that the launch listed have to do. */
static struct memory listed_memory(const struct scene *scene, uint32_t index)
{
	const struct accel_buffer *buffer = scene->job->buffers[index];
	const struct ferry_launch *launch = scene->launch;

	if (buffer->address == launch->image.address || buffer->address == launch->print.address ||
	    buffer->address == launch->findings.address)
		return (struct memory){};
	return (struct memory){ "buffer", NULL, buffer->address, buffer->size };
}

/* Give the launch's memories one by one, some of them with no kind. Return false after the last. */
static bool memory_at(const struct scene *scene, uint64_t scratchpad, uint32_t index,
		      struct memory *memory)
{
	uint32_t arguments = scene->kernel ? scene->kernel->arguments : scene->job->buffer_count;
	uint32_t objects = scene->lines.head ? scene->lines.head->objects : 0;

	if (index < arguments && scene->kernel)
		*memory = argument_memory(scene, scratchpad, index);
	else if (index < arguments)
		*memory = listed_memory(scene, index);
	else if (index - arguments < objects)
		*memory = variable_memory(scene, scratchpad, index - arguments);
	else
		return false;
	return true;
}

int64_t scene_offset(const struct scene *scene, const struct memory *memory)
{
	uint64_t offset = scene->fault.address - memory->address;

	return scene->pointer_bits == 32 ? (int32_t)offset : (int64_t)offset;
}

/* Addresses wrap, so one may be just below a buffer at 0. */
static uint64_t distance(const struct scene *scene, const struct memory *memory)
{
	uint64_t offset = scene_offset(scene, memory);

	return offset < memory->bytes ? 0 : MIN(offset - memory->bytes + 1, -offset);
}

bool scene_nearest_memory(const struct scene *scene, uint64_t scratchpad, struct memory *found)
{
	struct memory memory;

	*found = (struct memory){};
	for (uint32_t i = 0; memory_at(scene, scratchpad, i, &memory); i++) {
		if (memory.kind &&
		    (!found->kind || distance(scene, &memory) < distance(scene, found)))
			*found = memory;
	}
	return found->kind;
}

bool scene_named_memory(const struct scene *scene, uint64_t scratchpad, const char *name,
			struct memory *found)
{
	for (uint32_t i = 0; memory_at(scene, scratchpad, i, found); i++) {
		if (found->name && !strcmp(found->name, name))
			return true;
	}
	return false;
}
