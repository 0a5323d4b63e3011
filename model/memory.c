// SPDX-License-Identifier: MIT
/*
 * Device memory. A context's whole window is one sparse memfd, which its cores
 * map too. The file ends at the highest byte that was ever allocated, so a
 * kernel faults above that. It cannot shrink, so the model never does.
 */
#include <fcntl.h>
#include <search.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "chip.h"

/* Ranges that overlap are equal, so that a lookup finds any collision. */
static int compare(const void *left, const void *right)
{
	const struct ferry_buffer_ref *a = left, *b = right;

	if (a->address + a->size <= b->address)
		return -1;
	return b->address + b->size <= a->address;
}

static bool in_window(const struct context *context, uint64_t address, uint64_t size)
{
	const struct ferry_chip_info *info = &context->model->info;
	uint64_t offset = address - info->device_window;

	return size && offset < info->device_window_bytes &&
	       size <= info->device_window_bytes - offset;
}

static struct ferry_buffer_ref *lookup(const struct context *context, uint64_t address,
				       uint64_t size)
{
	struct ferry_buffer_ref key = { address, size }, **node;

	if (!in_window(context, address, size))
		return NULL;
	node = tfind(&key, &context->memory.allocations, compare);
	return node ? *node : NULL;
}

/* Returns the byte at an address, or NULL, and how many follow it in its allocation. */
uint8_t *memory_find(const struct context *context, uint64_t address, uint64_t *size)
{
	const struct ferry_buffer_ref *allocation = lookup(context, address, 1);

	*size = 0;
	if (!allocation)
		return NULL;
	*size = allocation->address + allocation->size - address;
	return context->memory.window + (address - context->model->info.device_window);
}

static bool zero(const struct context *context, uint64_t address, uint64_t size)
{
	return !fallocate(context->memory.fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
			  (off_t)(address - context->model->info.device_window), (off_t)size);
}

static bool grow(struct context *context, uint64_t end)
{
	struct memory *memory = &context->memory;
	uint64_t bytes = end - context->model->info.device_window;

	if (bytes <= memory->file_bytes)
		return true;
	if (ftruncate(memory->fd, (off_t)bytes))
		return false;
	memory->file_bytes = bytes;
	return true;
}

enum ferry_cause memory_alloc(struct context *context, uint64_t address, uint64_t size)
{
	struct ferry_model *model = context->model;
	struct ferry_buffer_ref *allocation;
	bool inserted;

	if ((address | size) % FERRY_PAGE_SIZE || !in_window(context, address, size) ||
	    lookup(context, address, size))
		return FERRY_CAUSE_BAD_COMMAND;

	/* Freeing zeroed it too, but a kernel may have strayed here since. */
	if (size > model->info.memory_bytes - model->admin.memory_used ||
	    !grow(context, address + size) || !zero(context, address, size))
		return FERRY_CAUSE_NO_MEMORY;

	allocation = malloc(sizeof(*allocation));
	if (!allocation)
		return FERRY_CAUSE_NO_MEMORY;
	*allocation = (struct ferry_buffer_ref){ address, size };

	pthread_rwlock_wrlock(&context->map_lock);
	inserted = tsearch(allocation, &context->memory.allocations, compare);
	pthread_rwlock_unlock(&context->map_lock);
	if (!inserted) {
		free(allocation);
		return FERRY_CAUSE_NO_MEMORY;
	}
	context->memory.used += size;
	model->admin.memory_used += size;
	return FERRY_CAUSE_NONE;
}

enum ferry_cause memory_free(struct context *context, uint64_t address, uint64_t size)
{
	struct ferry_buffer_ref *allocation = lookup(context, address, size);

	if (!allocation || allocation->address != address || allocation->size != size)
		return FERRY_CAUSE_BAD_COMMAND;

	pthread_rwlock_wrlock(&context->map_lock);
	tdelete(allocation, &context->memory.allocations, compare);
	pthread_rwlock_unlock(&context->map_lock);
	free(allocation);

	/* This gives the pages back to the host. */
	zero(context, address, size);
	context->memory.used -= size;
	context->model->admin.memory_used -= size;
	return FERRY_CAUSE_NONE;
}

bool memory_init(struct context *context)
{
	uint64_t bytes = context->model->info.device_window_bytes;
	struct memory *memory = &context->memory;
	void *window;

	memory->fd = memfd_create("ferry-memory", MFD_CLOEXEC | MFD_ALLOW_SEALING);
	if (memory->fd < 0 || fcntl(memory->fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_SEAL))
		return false;

	window = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE, memory->fd,
		      0);
	if (window == MAP_FAILED)
		return false;
	memory->window = window;

	/* The program's children and core dumps have no use for gigabytes of holes. */
	return !madvise(window, bytes, MADV_DONTFORK) && !madvise(window, bytes, MADV_DONTDUMP);
}

void memory_release(struct context *context)
{
	struct memory *memory = &context->memory;

	context->model->admin.memory_used -= memory->used;
	tdestroy(memory->allocations, free);
	if (memory->window)
		munmap(memory->window, context->model->info.device_window_bytes);
	if (memory->fd >= 0)
		close(memory->fd);
}
