// SPDX-License-Identifier: MIT
/*
 * Device memory. A context's whole window is one sparse memfd, which its cores
 * map too. The file ends at the highest byte that was ever allocated, so a
 * kernel faults above that. It cannot shrink, so the model never does. For harts,
 * the file is all of their RAM, and their page tables set that limit.
 */
#include <fcntl.h>
#include <search.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include <linux/mman.h>

#include "chip.h"
#include "harts.h"

/* Huge pages are cleared at once, so this bounds the time that an allocation takes. */
#define MAX_HUGE_BYTES (256UL << 20)
/* Memory is cleared in steps, each of which shows the driver that the chip is alive. */
#define CLEAR_STEP_BYTES (32UL << 20)
#define SLOW_CLEAR_STEP_US 25000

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

static void note_progress(struct ferry_model *model)
{
	bool slow;

	pthread_mutex_lock(&model->lock);
	model->regs.admin_progress++;
	slow = chip_injects_locked(model, FERRY_INJECT_SLOW_CLEAR);
	pthread_mutex_unlock(&model->lock);
	if (slow)
		usleep(SLOW_CLEAR_STEP_US);
}

/* This also gives the pages back to the host. */
static bool zero(const struct context *context, uint64_t address, uint64_t size)
{
	uint64_t start = context->memory.offset + (address - context->model->info.device_window);

	for (uint64_t done = 0; done < size; done += CLEAR_STEP_BYTES) {
		if (done)
			note_progress(context->model);
		if (fallocate(context->memory.fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
			      (off_t)(start + done), (off_t)MIN(size - done, CLEAR_STEP_BYTES)))
			return false;
	}
	return true;
}

static bool grow(struct context *context, uint64_t end)
{
	struct memory *memory = &context->memory;
	uint64_t bytes = end - context->model->info.device_window;

	if (bytes <= memory->reach)
		return true;
	if (!has_harts(&context->model->info) && ftruncate(memory->fd, (off_t)bytes))
		return false;
	memory->reach = bytes;
	return true;
}

/*
 * Few hosts give shared memory huge pages at a fault, but all let it collapse into them, if there
 * is one small page to start from. On failure the rest stays small.
 */
static void use_huge_pages(const struct context *context, uint64_t address, uint64_t size)
{
	uint64_t start = address - context->model->info.device_window;
	uint64_t end = start + MIN(size, MAX_HUGE_BYTES);

	for (uint64_t at = roundup(start, FERRY_HUGE_PAGE_SIZE); at + FERRY_HUGE_PAGE_SIZE <= end;
	     at += FERRY_HUGE_PAGE_SIZE) {
		if (madvise(context->memory.window + at, FERRY_PAGE_SIZE, MADV_POPULATE_WRITE) ||
		    madvise(context->memory.window + at, FERRY_HUGE_PAGE_SIZE, MADV_COLLAPSE))
			return;
	}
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
	use_huge_pages(context, address, size);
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

	zero(context, address, size);
	context->memory.used -= size;
	context->model->admin.memory_used -= size;
	return FERRY_CAUSE_NONE;
}

bool memory_init(struct context *context)
{
	const struct ferry_chip_info *info = &context->model->info;
	uint64_t bytes = info->device_window_bytes;
	struct memory *memory = &context->memory;
	uint8_t *area, *window;

	memory->fd = memfd_create("ferry-memory", MFD_CLOEXEC | MFD_ALLOW_SEALING);
	if (memory->fd < 0 || fcntl(memory->fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_SEAL))
		return false;

	if (has_harts(info)) {
		memory->offset = FERRY_HARTS_WINDOW;
		if (ftruncate(memory->fd, (off_t)FERRY_HARTS_RAM_BYTES_OF(info)))
			return false;
	}

	/* A huge page must be aligned in the mapping as it is in the file. */
	area = mmap(NULL, bytes + FERRY_HUGE_PAGE_SIZE, PROT_NONE,
		    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (area == MAP_FAILED)
		return false;
	memory->area = area;
	window = mmap(area + -(uintptr_t)area % FERRY_HUGE_PAGE_SIZE, bytes, PROT_READ | PROT_WRITE,
		      MAP_SHARED | MAP_NORESERVE | MAP_FIXED, memory->fd, (off_t)memory->offset);
	if (window == MAP_FAILED)
		return false;
	memory->window = window;

	/* The program's children and core dumps have no use for gigabytes of holes. */
	return !madvise(window, bytes, MADV_DONTFORK) && !madvise(window, bytes, MADV_DONTDUMP);
}

void memory_release(struct context *context)
{
	struct memory *memory = &context->memory;

	/* Closing the file would free its pages too, but with no sign of progress. */
	zero(context, context->model->info.device_window, memory->reach);
	note_progress(context->model);
	context->model->admin.memory_used -= memory->used;
	tdestroy(memory->allocations, free);
	if (memory->area)
		munmap(memory->area,
		       context->model->info.device_window_bytes + FERRY_HUGE_PAGE_SIZE);
	if (memory->fd >= 0)
		close(memory->fd);
}
