// SPDX-License-Identifier: MIT
/* A context's two windows, and its page table. */
#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>

#include "embedded.h"

/*
 * Only libaccel writes packets here, and none names an unmapped address, so the
 * invalidation can wait until addresses are needed again. A range weighs its size,
 * plus something for its own memory.
 */
#define STALE_LIMIT (1ULL << 30)
#define STALE_RANGE_WEIGHT (1ULL << 20)

static uint64_t *new_table(void)
{
	uint64_t *table = aligned_alloc(FERRY_PAGE_SIZE, FERRY_PAGE_SIZE);

	return table ? memset(table, 0, FERRY_PAGE_SIZE) : NULL;
}

static uint64_t *table_in(uint64_t word)
{
	return to_pointer(word & FERRY_PTE_ADDRESS);
}

int windows_init(struct embedded_context *context)
{
	const struct ferry_chip_info *info = &context->chip->info;

	context->page_table = new_table();
	if (!context->page_table)
		return fail_no_memory();
	return ranges_init(&context->device_window, info->device_window, info->device_window_bytes) ?:
		       ranges_init(&context->host_window, FERRY_HOST_WINDOW,
				   FERRY_HOST_WINDOW_BYTES);
}

void windows_destroy(struct embedded_context *context)
{
	for (unsigned int i = 0; context->page_table && i < FERRY_TABLE_WORDS; i++) {
		uint64_t *middle = table_in(context->page_table[i]);

		for (unsigned int j = 0; middle && j < FERRY_TABLE_WORDS; j++)
			free(table_in(middle[j]));
		free(middle);
	}
	free(context->page_table);
	ranges_destroy(&context->device_window);
	ranges_destroy(&context->host_window);
}

/* The last-level table for @address. Tables stay until the context goes. */
static uint64_t *find_table(struct embedded_context *context, uint64_t address)
{
	uint64_t *table = context->page_table;

	for (int level = FERRY_TABLE_LEVELS - 1; table && level; level--) {
		uint64_t *word = &table[FERRY_TABLE_INDEX(address, level)];

		if (!table_in(*word))
			__atomic_store_n(word, (uintptr_t)new_table() | FERRY_PTE_VALID,
					 __ATOMIC_RELEASE);
		table = table_in(*word);
	}
	return table;
}

/* Point @range at consecutive pages, of which @word names the first, or with 0 at none. */
static bool set_pages(struct embedded_context *context, struct range *range, uint64_t word)
{
	uint64_t step = word ? FERRY_PAGE_SIZE : 0;
	uint64_t *table = NULL;

	for (uint64_t address = range->start; address < range->start + range->size;
	     address += FERRY_PAGE_SIZE, word += step) {
		unsigned int index = FERRY_TABLE_INDEX(address, 0);

		if (!table || !index)
			table = find_table(context, address);
		if (!table)
			return false;
		__atomic_store_n(&table[index], word, __ATOMIC_RELAXED);
	}
	return true;
}

static void unmap_range(struct embedded_context *context, struct range *range)
{
	set_pages(context, range, 0);
	LIST_INSERT_HEAD(&context->stale, range, link);
	context->stale_weight += range->size + STALE_RANGE_WEIGHT;
	if (context->stale_weight < STALE_LIMIT)
		return;

	chip_command(context->chip, &(struct ferry_command){ .opcode = FERRY_ADMIN_INVALIDATE,
							     .context = context->number });
	while ((range = LIST_FIRST(&context->stale))) {
		LIST_REMOVE(range, link);
		range_free(&context->host_window, range);
	}
	context->stale_weight = 0;
}

static int map_pointer(struct embedded_context *context, struct accel_buffer *buffer)
{
	uint64_t offset = (uintptr_t)buffer->pointer % FERRY_PAGE_SIZE;
	uint64_t word = ((uintptr_t)buffer->pointer - offset) | FERRY_PTE_VALID |
			(buffer->read_only ? 0 : FERRY_PTE_WRITE);
	struct range *range;

	pthread_mutex_lock(&context->lock);
	range = range_alloc(&context->host_window, roundup(offset + buffer->size, FERRY_PAGE_SIZE),
			    FERRY_PAGE_SIZE);
	if (range && !set_pages(context, range, word)) {
		unmap_range(context, range);
		range = NULL;
	}
	pthread_mutex_unlock(&context->lock);
	if (!range)
		return fail(-ENOMEM, "no room to map %" PRIu64 " bytes of host memory",
			    buffer->size);
	buffer->range = range;
	buffer->address = range->start + offset;
	return 0;
}

/* Look for holes, and at the rights of both ends. Every page would cost a tenth of the copy. */
static int check_pointer(struct accel_buffer *buffer)
{
	uint64_t offset = (uintptr_t)buffer->pointer % getpagesize();
	char *first = buffer->pointer;
	bool write = !buffer->read_only;

	if (buffer->size <= FERRY_HUGE_PAGE_SIZE ||
	    msync(first - offset, buffer->size + offset, MS_ASYNC))
		return check_host_range(first, buffer->size, write);
	return check_host_range(first, 1, write) ?:
		       check_host_range(first + buffer->size - 1, 1, write);
}

static int create_host(struct embedded_context *context, struct accel_buffer *buffer)
{
	int error;

	buffer->pointer = mmap(NULL, buffer->size, PROT_READ | PROT_WRITE,
			       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (buffer->pointer == MAP_FAILED)
		return fail_no_memory();
	if (buffer->size >= FERRY_HUGE_PAGE_SIZE)
		madvise(buffer->pointer, buffer->size, MADV_HUGEPAGE);
	error = map_pointer(context, buffer);
	if (error)
		munmap(buffer->pointer, buffer->size);
	return error;
}

static int device_command(struct embedded_context *context, uint32_t opcode, struct range *range)
{
	return chip_command(context->chip, &(struct ferry_command){ .opcode = opcode,
								    .context = context->number,
								    .address = range->start,
								    .size = range->size });
}

static void free_device_range(struct embedded_context *context, struct range *range)
{
	pthread_mutex_lock(&context->lock);
	context->device_bytes -= range->size;
	range_free(&context->device_window, range);
	pthread_mutex_unlock(&context->lock);
}

static int create_device(struct embedded_context *context, struct accel_buffer *buffer)
{
	uint64_t limit = buffer->context->device->info.context_memory_bytes;
	uint64_t size = roundup(buffer->size, FERRY_PAGE_SIZE);
	uint64_t align = size >= FERRY_HUGE_PAGE_SIZE ? FERRY_HUGE_PAGE_SIZE : FERRY_PAGE_SIZE;
	struct ranges *window = &context->device_window;
	struct range *range = NULL;
	int error;

	pthread_mutex_lock(&context->lock);
	if (!limit || context->device_bytes + size <= limit)
		range = buffer->address ? range_alloc_from(window, size, align, buffer->address) :
					  range_alloc(window, size, align);
	if (range)
		context->device_bytes += range->size;
	pthread_mutex_unlock(&context->lock);
	if (!range)
		return -ENOMEM;

	buffer->range = range;
	buffer->address = range->start;
	error = device_command(context, FERRY_ADMIN_ALLOC, range);
	if (error)
		free_device_range(context, range);
	return error;
}

int embedded_buffer_export(struct accel_buffer *buffer)
{
	return fail(-EOPNOTSUPP, "dma-bufs need the kernel's driver; use ferry run --vm");
}

int embedded_buffer_create(struct accel_buffer *buffer)
{
	struct embedded_context *context = buffer->context->priv;

	if (buffer->context->failed)
		return -ECANCELED;
	switch (buffer->kind) {
	case BUFFER_DEVICE:
		return create_device(context, buffer);
	case BUFFER_HOST:
		return create_host(context, buffer);
	case BUFFER_POINTER:
		return check_pointer(buffer) ?: map_pointer(context, buffer);
	default:
		return embedded_buffer_export(buffer);
	}
}

void embedded_buffer_destroy(struct accel_buffer *buffer)
{
	struct embedded_context *context = buffer->context->priv;

	if (buffer->kind == BUFFER_DEVICE) {
		device_command(context, FERRY_ADMIN_FREE, buffer->range);
		free_device_range(context, buffer->range);
		return;
	}
	pthread_mutex_lock(&context->lock);
	unmap_range(context, buffer->range);
	pthread_mutex_unlock(&context->lock);
	if (buffer->kind == BUFFER_HOST)
		munmap(buffer->pointer, buffer->size);
}
