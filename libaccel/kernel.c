// SPDX-License-Identifier: MIT
/* A kernel of an image's table, with its arguments packed as its entry point reads them. */
#include <inttypes.h>
#include <stdio.h>

#include "check/check.h"
#include "image.h"
#include "launch.h"
#include "locals.h"
#include "queue.h"

#define SAME_KIND(kind) \
	_Static_assert((int)ACCEL_ARG_##kind == (int)FERRY_ARGUMENT_##kind, "kinds are passed on")
SAME_KIND(VALUE);
SAME_KIND(BUFFER);
SAME_KIND(LOCAL);
SAME_KIND(PICTURE);
SAME_KIND(SAMPLER);

/**
 * struct accel_kernel - A kernel. The five arrays follow it in the same allocation.
 * @image: Its image, which it holds.
 * @record: Its record in that image's table.
 * @arguments: Its arguments' records.
 * @declared: How many of those the source has. The program's variables may be one more.
 * @name: Its name.
 * @entry: Its entry point.
 * @packed_bytes: The size of @packed.
 * @indirect: For the checker, the table of the other buffers that it may reach; or NULL.
 * @lock: Covers all that follows. It is taken before a queue's.
 * @locals_changed: Whether a local argument was set since they were last placed.
 * @scratchpad_bytes: What a group needed then.
 * @locals: For each argument, its part of the scratchpad; empty unless it is a local one.
 * @buffers: For each argument, the buffer that it holds, or NULL.
 * @packed: The slots.
 * @is_set: For each argument, whether it has been set.
 * @limits: For each buffer argument, its ``FERRY_BUFFER_*`` flags.
 */
struct accel_kernel {
	struct accel_image *image;
	const struct ferry_kernel_record *record;
	const struct ferry_argument_record *arguments;
	uint32_t declared;
	const char *name;
	uint64_t entry;
	uint32_t packed_bytes;
	struct accel_buffer *indirect;

	pthread_mutex_t lock;
	bool locals_changed;
	uint64_t scratchpad_bytes;
	struct local_arg *locals;
	struct accel_buffer **buffers;
	uint8_t *packed;
	bool *is_set;
	uint8_t *limits;
};

/* Refuse a call about an argument that exists, naming both it and the kernel. */
#define bad_argument(kernel, index, format, ...)                          \
	fail(-EINVAL, "argument %u ('%s') of kernel '%s' " format, index, \
	     argument_name(kernel, index), (kernel)->name, ##__VA_ARGS__)

static const char *argument_name(const struct accel_kernel *kernel, unsigned int index)
{
	return kernel->image->table.strings + kernel->arguments[index].name;
}

static int no_such_kernel(const struct accel_image *image, const char *name)
{
	char list[ACCEL_MESSAGE_SIZE] = "none";
	uint32_t listed = 0;

	if (!image->table.head)
		return fail(
			-ENOENT,
			"the image has no kernel table to find '%s' in; make it with \"ferry compile\"",
			name);

	for (size_t used = 0; listed < image->table.count; listed++) {
		const char *next = accel_image_kernel_name(image, listed);

		if (listed && used + strlen(", ") + strlen(next) >= sizeof(list))
			break;
		used += snprintf(list + used, sizeof(list) - used, "%s%s", listed ? ", " : "",
				 next);
	}
	if (listed < image->table.count)
		return fail(-ENOENT, "the image has no kernel '%s'; it has %s and %u more", name,
			    list, image->table.count - listed);
	return fail(-ENOENT, "the image has no kernel '%s'; it has %s", name, list);
}

/* The size of the arguments as OpenCL counts it: an object is a handle, and nothing is padded. */
static uint64_t declared_bytes(const struct ferry_argument_record *arguments, size_t count)
{
	uint64_t bytes = 0;

	for (size_t i = 0; i < count; i++)
		bytes += arguments[i].kind == FERRY_ARGUMENT_VALUE ? arguments[i].bytes :
								     sizeof(void *);
	return bytes;
}

static void write_pointer(struct accel_kernel *kernel, unsigned int index, uint64_t address,
			  uint64_t bytes)
{
	struct ferry_pointer_slot slot = { address, bytes };

	memcpy(kernel->packed + kernel->arguments[index].offset, &slot, sizeof(slot));
}

static void set_variables(struct accel_kernel *kernel, struct accel_buffer *block)
{
	ref_get(&block->refs);
	write_pointer(kernel, kernel->declared, block->address, block->size);
	kernel->buffers[kernel->declared] = block;
	kernel->is_set[kernel->declared] = true;
}

static int kernel_new(struct accel_image *image, uint32_t index, struct accel_kernel **kernel)
{
	const struct kernel_table *table = &image->table;
	const struct ferry_kernel_record *record = &table->kernels[index];
	const struct ferry_argument_record *arguments = &table->arguments[record->first_argument];
	const char *name = table->strings + record->name;
	size_t count = record->arguments;
	bool has_variables = count && arguments[count - 1].kind == FERRY_ARGUMENT_VARIABLES;
	struct accel_kernel *made;
	uint64_t bytes = 0;

	if (has_variables && !image->variables)
		return bad_image("lacks the variables of kernel '%s'; compile it again", name);
	if (count)
		bytes = (uint64_t)arguments[count - 1].offset + arguments[count - 1].bytes;
	if (declared_bytes(arguments, count - has_variables) > MAX_DECLARED_ARGS_BYTES ||
	    bytes > FERRY_MAX_ARGS_BYTES)
		return fail(
			-ENOSPC,
			"the arguments of kernel '%s' take more than %d bytes; pass the large ones in a buffer",
			name, MAX_DECLARED_ARGS_BYTES);

	made = calloc(1, sizeof(*made) + bytes +
				 count * (sizeof(struct local_arg) + sizeof(struct accel_buffer *) +
					  sizeof(bool) + sizeof(uint8_t)));
	if (!made)
		return fail_no_memory();
	ref_get(&image->refs);
	made->image = image;
	made->record = record;
	made->arguments = arguments;
	made->declared = count - has_variables;
	made->name = name;
	made->entry = table->entries[index];
	made->packed_bytes = bytes;
	pthread_mutex_init(&made->lock, NULL);
	made->scratchpad_bytes = record->scratchpad_bytes;
	made->locals = (void *)(made + 1);
	made->buffers = (void *)(made->locals + count);
	made->packed = (void *)(made->buffers + count);
	made->is_set = (void *)(made->packed + bytes);
	made->limits = (void *)(made->is_set + count);
	if (has_variables)
		set_variables(made, image->variables);
	*kernel = made;
	return 0;
}

int accel_kernel_create(struct accel_image *image, const char *name, struct accel_kernel **kernel)
{
	if (!image || !name)
		return fail(-EINVAL, "a kernel needs an image and a name");
	if (image->twin && accel_check_wanted(name))
		image = image->twin;
	for (uint32_t i = 0; i < image->table.count; i++) {
		if (!strcmp(name, accel_image_kernel_name(image, i)))
			return kernel_new(image, i, kernel);
	}
	return no_such_kernel(image, name);
}

void accel_kernel_destroy(struct accel_kernel *kernel)
{
	if (!kernel)
		return;
	for (uint32_t i = 0; i < kernel->record->arguments; i++)
		accel_buffer_destroy(kernel->buffers[i]);
	accel_buffer_destroy(kernel->indirect);
	accel_image_destroy(kernel->image);
	pthread_mutex_destroy(&kernel->lock);
	free(kernel);
}

static uint32_t launch_flags(const struct ferry_kernel_record *record)
{
	return (record->launch_flags & FERRY_LAUNCH_SPMD ? ACCEL_LAUNCH_SPMD : 0) |
	       (record->launch_flags & FERRY_LAUNCH_FLUSH_DENORMALS ? ACCEL_LAUNCH_FLUSH_DENORMALS :
								      0);
}

/* Fill the local arguments' slots, and return the scratchpad that a group needs. Needs the lock. */
static uint64_t place_locals(struct accel_kernel *kernel)
{
	const struct ferry_kernel_record *record = kernel->record;
	uint32_t room = kernel->image->buffer->context->device->info.scratchpad_bytes;

	if (!kernel->locals_changed)
		return kernel->scratchpad_bytes;
	kernel->locals_changed = false;
	kernel->scratchpad_bytes = locals_place(kernel->locals, record->arguments,
						record->scratchpad_bytes, room);
	for (uint32_t i = 0; i < record->arguments; i++) {
		if (kernel->locals[i].bytes)
			write_pointer(kernel, i, kernel->locals[i].offset, kernel->locals[i].bytes);
	}
	return kernel->scratchpad_bytes;
}

int accel_kernel_get_info(struct accel_kernel *kernel, struct accel_kernel_info *info, size_t size)
{
	const struct ferry_kernel_record *record = kernel->record;
	struct accel_kernel_info known = {
		.name = kernel->name,
		.arg_count = kernel->declared,
		.format_bytes = record->format_bytes,
		.flags = launch_flags(record),
	};

	if (record->format_bytes)
		known.formats = kernel->image->table.strings + record->formats;
	memcpy(known.local_size, record->local_size, sizeof(known.local_size));
	pthread_mutex_lock(&kernel->lock);
	known.scratchpad_bytes = place_locals(kernel);
	pthread_mutex_unlock(&kernel->lock);
	return struct_out(info, size, offsetofend(struct accel_kernel_info, flags), &known,
			  sizeof(known));
}

static int check_index(const struct accel_kernel *kernel, unsigned int index)
{
	if (index < kernel->declared)
		return 0;
	return fail(-EINVAL, "kernel '%s' has no argument %u; it takes %u, counted from 0",
		    kernel->name, index, kernel->declared);
}

/* Which call sets an argument. OpenCL's images and samplers are set as values. */
static enum accel_arg_kind setter_of(const struct ferry_argument_record *argument)
{
	return argument->kind == ACCEL_ARG_BUFFER || argument->kind == ACCEL_ARG_LOCAL ?
		       argument->kind :
		       ACCEL_ARG_VALUE;
}

int accel_kernel_get_arg_info(struct accel_kernel *kernel, unsigned int index,
			      struct accel_arg_info *info, size_t size)
{
	const struct ferry_argument_record *argument;
	struct accel_arg_info known;

	if (check_index(kernel, index))
		return -EINVAL;
	argument = &kernel->arguments[index];
	known = (struct accel_arg_info){
		.name = argument_name(kernel, index),
		.kind = argument->kind,
		.bytes = setter_of(argument) == ACCEL_ARG_VALUE ? argument->bytes : 0,
	};
	return struct_out(info, size, offsetofend(struct accel_arg_info, bytes), &known,
			  sizeof(known));
}

static const char *advice_for(const struct ferry_argument_record *argument)
{
	static const char *const advice[] = {
		[ACCEL_ARG_VALUE] = "a value; use accel_kernel_set_value()",
		[ACCEL_ARG_BUFFER] = "a global or constant pointer; use accel_kernel_set_buffer()",
		[ACCEL_ARG_LOCAL] = "a local pointer; use accel_kernel_set_local()",
	};

	return advice[setter_of(argument)];
}

static int check_setter(const struct accel_kernel *kernel, unsigned int index,
			enum accel_arg_kind setter)
{
	if (check_index(kernel, index))
		return -EINVAL;
	if (setter_of(&kernel->arguments[index]) != setter)
		return bad_argument(kernel, index, "is %s", advice_for(&kernel->arguments[index]));
	return 0;
}

int accel_kernel_set_value(struct accel_kernel *kernel, unsigned int index, const void *value,
			   size_t size)
{
	const struct ferry_argument_record *argument;

	if (check_setter(kernel, index, ACCEL_ARG_VALUE))
		return -EINVAL;
	argument = &kernel->arguments[index];
	if (size != argument->bytes)
		return bad_argument(kernel, index, "takes %u bytes, not %zu", argument->bytes,
				    size);
	if (!value)
		return bad_argument(kernel, index, "needs a pointer to its value, not NULL");

	pthread_mutex_lock(&kernel->lock);
	memcpy(kernel->packed + argument->offset, value, size);
	kernel->is_set[index] = true;
	pthread_mutex_unlock(&kernel->lock);
	return 0;
}

static int check_buffer(const struct accel_kernel *kernel, unsigned int index,
			const struct accel_buffer *buffer, uint64_t offset)
{
	uint32_t alignment = MIN(kernel->arguments[index].alignment, FERRY_CORE_ALIGN);
	uint64_t size = buffer ? buffer->size : 0;

	if (buffer && buffer->context != kernel->image->buffer->context)
		return bad_argument(kernel, index, "cannot be another context's buffer");
	if (buffer && buffer->kind != BUFFER_DEVICE)
		return bad_argument(kernel, index,
				    "cannot be a host buffer; copy the data to device memory");
	if (offset > size)
		return bad_argument(kernel, index,
				    "cannot point at offset %" PRIu64 " of %" PRIu64 " bytes",
				    offset, size);
	if (offset % alignment)
		return bad_argument(kernel, index,
				    "needs an offset that is a multiple of %u bytes, not %" PRIu64,
				    alignment, offset);
	return 0;
}

int accel_kernel_set_buffer(struct accel_kernel *kernel, unsigned int index,
			    struct accel_buffer *buffer, uint64_t offset)
{
	struct accel_buffer *old;

	if (check_setter(kernel, index, ACCEL_ARG_BUFFER) ||
	    check_buffer(kernel, index, buffer, offset))
		return -EINVAL;

	pthread_mutex_lock(&kernel->lock);
	if (buffer) {
		ref_get(&buffer->refs);
		write_pointer(kernel, index, buffer->address + offset, buffer->size - offset);
	} else {
		write_pointer(kernel, index, 0, 0);
	}
	old = kernel->buffers[index];
	kernel->buffers[index] = buffer;
	kernel->limits[index] = 0;
	kernel->is_set[index] = true;
	pthread_mutex_unlock(&kernel->lock);

	accel_buffer_destroy(old);
	return 0;
}

void accel_check_limit_argument(struct accel_kernel *kernel, unsigned int index, uint32_t flags)
{
	pthread_mutex_lock(&kernel->lock);
	kernel->limits[index] = flags;
	pthread_mutex_unlock(&kernel->lock);
}

int accel_check_allow_buffers(struct accel_kernel *kernel, struct accel_buffer *const *buffers,
			      size_t count)
{
	if (!count || !kernel->image->is_checked)
		return 0;
	return check_list_indirect(buffers, count, &kernel->indirect);
}

int accel_kernel_set_local(struct accel_kernel *kernel, unsigned int index, uint64_t bytes)
{
	if (check_setter(kernel, index, ACCEL_ARG_LOCAL))
		return -EINVAL;
	if (!bytes)
		return bad_argument(kernel, index, "needs a size of at least 1");

	pthread_mutex_lock(&kernel->lock);
	kernel->locals_changed = true;
	kernel->locals[index].bytes = bytes;
	kernel->locals[index].type_alignment = kernel->arguments[index].alignment;
	kernel->is_set[index] = true;
	pthread_mutex_unlock(&kernel->lock);
	return 0;
}

/* Take the grid's local size, or else the one that the kernel was compiled for. */
static int choose_local_size(const struct accel_kernel *kernel, const struct accel_grid *grid,
			     uint32_t size[3])
{
	const __u32 *only = kernel->record->local_size;
	bool given = false;

	for (unsigned int i = 0; i < grid->dimensions; i++)
		given |= grid->local_size[i] != 0;
	if (!given && !only[0])
		return fail(-EINVAL, "kernel '%s' runs with any local size; give one in local_size",
			    kernel->name);

	for (unsigned int i = 0; i < 3; i++) {
		size[i] = given ? grid->local_size[i] : only[i];
		if (i >= grid->dimensions)
			size[i] = 1;
	}
	if (only[0] && memcmp(size, only, sizeof(kernel->record->local_size)) != 0)
		return fail(
			-EINVAL,
			"kernel '%s' was compiled for the local size %u,%u,%u, and the grid has %u,%u,%u",
			kernel->name, only[0], only[1], only[2], size[0], size[1], size[2]);
	return 0;
}

static int check_uniform(const struct accel_kernel *kernel, const struct accel_launch *launch)
{
	if (!(launch_non_uniform(launch) & ~kernel->record->launch_flags))
		return 0;
	return fail(
		-EINVAL,
		"kernel '%s' was compiled for uniform work-groups; for a last_size, compile it with -cl-std=CL3.0 and for any local size",
		kernel->name);
}

static int choose_stack(const struct accel_kernel *kernel, struct accel_launch *launch)
{
	const struct ferry_kernel_record *record = kernel->record;
	uint64_t items = (uint64_t)launch->local_size[0] * launch->local_size[1] *
			 launch->local_size[2];
	uint64_t group_bytes;

	launch->stack_bytes = record->stack_bytes + record->item_stack_bytes * items;
	group_bytes = launch->stack_bytes * (launch->flags & ACCEL_LAUNCH_SPMD ? items : 1);
	if (group_bytes <= FERRY_MAX_STACK_BYTES)
		return 0;
	return fail(
		-ENOSPC,
		"kernel '%s' needs %" PRIu64
		" bytes of stack for a group, but a core has %llu; use smaller private arrays or groups",
		kernel->name, group_bytes, FERRY_MAX_STACK_BYTES);
}

/* Fill in all of @launch that does not depend on the arguments. */
static int describe_launch(const struct accel_kernel *kernel, const struct accel_grid *grid,
			   struct accel_launch *launch)
{
	int error;

	*launch = (struct accel_launch){
		.image = kernel->image,
		.name = kernel->name,
		.args = kernel->packed,
		.buffers = kernel->buffers,
		.print = grid->print,
		.findings = grid->findings,
		.entry = kernel->entry,
		.dimensions = grid->dimensions,
		.args_bytes = kernel->packed_bytes,
		.buffer_count = kernel->record->arguments,
		.flags = launch_flags(kernel->record),
	};
	memcpy(launch->groups, grid->groups, sizeof(launch->groups));
	memcpy(launch->global_offset, grid->global_offset, sizeof(launch->global_offset));
	memcpy(launch->last_size, grid->last_size, sizeof(launch->last_size));

	if ((grid->flags & ~ACCEL_GRID_DISCARD_PRINTF) || grid->reserved || grid->reserved2)
		return fail(-EINVAL, "the grid has unknown flags, or its reserved field is set");
	if (kernel->record->format_bytes && !grid->print &&
	    !(grid->flags & ACCEL_GRID_DISCARD_PRINTF))
		return fail(
			-EINVAL,
			"kernel '%s' calls printf(), whose text only OpenCL prints; set ACCEL_GRID_DISCARD_PRINTF to run it without",
			kernel->name);

	error = launch_check_dimensions(grid->dimensions);
	error = error ?: choose_local_size(kernel, grid, launch->local_size);
	error = error ?: launch_check_grid(launch);
	error = error ?: check_uniform(kernel, launch);
	return error ?: choose_stack(kernel, launch);
}

/* Check that the arguments are complete and fit, and finish packing them. Needs the lock. */
static int finish_arguments(struct accel_kernel *kernel, struct accel_launch *launch)
{
	uint64_t scratchpad_bytes;

	for (uint32_t i = 0; i < kernel->record->arguments; i++) {
		if (!kernel->is_set[i])
			return bad_argument(kernel, i, "is not set; it is %s",
					    advice_for(&kernel->arguments[i]));
	}
	scratchpad_bytes = place_locals(kernel);
	launch->scratchpad_bytes = scratchpad_bytes;
	return launch_check_scratchpad(kernel->image->buffer->context->device, kernel->name,
				       scratchpad_bytes);
}

/* What the checker is told of a buffer argument. @shadow takes a reference, or NULL. */
static uint64_t describe_buffer(const struct accel_kernel *kernel, uint32_t index, bool tracked,
				struct accel_buffer **shadow)
{
	uint64_t known = (uint64_t)kernel->limits[index] << FERRY_BUFFER_FLAGS_SHIFT;
	struct accel_buffer *buffer = kernel->buffers[index];
	struct ferry_pointer_slot slot;

	if (buffer && !tracked)
		buffer->untracked = true;
	*shadow = buffer ? check_get_shadow(buffer) : NULL;
	memcpy(&slot, kernel->packed + kernel->arguments[index].offset, sizeof(slot));
	if (*shadow)
		known |= (*shadow)->address + (slot.address - buffer->address);
	return known;
}

/* Launch a checked kernel, with the checker's options after its arguments. Needs the lock. */
static int launch_checked(struct accel_queue *queue, const struct accel_kernel *kernel,
			  struct accel_launch launch, accel_event *event)
{
	struct ferry_check_options options = check_options_for(kernel->name);
	bool tracked = !(options.ignored & 1U << FERRY_FINDING_UNINITIALISED_READ);
	uint32_t count = launch.buffer_count,
		 bytes = roundup(launch.args_bytes, FERRY_PACKET_ALIGN);
	struct accel_buffer **held = calloc(2UL * count + 1, sizeof(struct accel_buffer *));
	uint8_t args[FERRY_MAX_ARGS_BYTES + sizeof(struct ferry_buffer_ref) + sizeof(options)];
	int error;

	if (!held)
		return fail_no_memory();
	memset(args, 0, bytes);
	memcpy(args, launch.args, launch.args_bytes);
	if (kernel->indirect) {
		struct ferry_buffer_ref table = { kernel->indirect->address,
						  kernel->indirect->size };

		memcpy(args + bytes, &table, sizeof(table));
		bytes += sizeof(table);
		options.flags |= FERRY_CHECK_INDIRECT;
		held[2UL * count] = kernel->indirect;
	}
	for (uint32_t i = 0; i < count && bytes <= FERRY_MAX_ARGS_BYTES; i++) {
		uint64_t known;

		held[i] = kernel->buffers[i];
		if (kernel->arguments[i].kind != FERRY_ARGUMENT_BUFFER)
			continue;
		known = describe_buffer(kernel, i, tracked, &held[count + i]);
		memcpy(args + bytes, &known, sizeof(known));
		bytes += sizeof(known);
		options.buffers++;
	}
	memcpy(args + bytes, &options, sizeof(options));
	launch.args = args;
	launch.args_bytes = bytes + sizeof(options);
	launch.buffers = held;
	launch.buffer_count = 2 * count + 1;

	if (launch.args_bytes > FERRY_MAX_ARGS_BYTES)
		error = fail(-ENOSPC, "kernel '%s' has too many arguments to be checked",
			     kernel->name);
	else
		error = launch_enqueue(queue, &launch, true, event);
	for (uint32_t i = 0; i < count; i++)
		accel_buffer_destroy(held[count + i]);
	free(held);
	return error;
}

int accel_async_launch_kernel(struct accel_queue *queue, struct accel_kernel *kernel,
			      const struct accel_grid *grid, size_t size, accel_event *event)
{
	struct accel_launch launch;
	struct accel_grid known;
	int error;

	if (!kernel)
		return fail(-EINVAL, "a launch needs a kernel");
	error = struct_in(&known, sizeof(known), offsetofend(struct accel_grid, reserved), grid,
			  size);
	error = error ?: describe_launch(kernel, &known, &launch);

	pthread_mutex_lock(&kernel->lock);
	error = error ?: finish_arguments(kernel, &launch);
	if (!error && kernel->image->is_checked && check_is_on())
		error = launch_checked(queue, kernel, launch, event);
	else if (!error)
		error = launch_enqueue(queue, &launch, false, event);
	pthread_mutex_unlock(&kernel->lock);
	if (error)
		accel_check_refused(kernel->name);
	return error;
}
