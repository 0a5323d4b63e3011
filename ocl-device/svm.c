// SPDX-License-Identifier: MIT
/* The host's side of coarse-grained shared virtual memory. */

#include <errno.h>
#include <sys/mman.h>

#include "address.h"
#include "ferry_hw.h"

/*
 * From the end of each allocation to its start. All contexts have the same device addresses, but
 * they share the one address space of the process.
 */
static GTree *allocations;
static GMutex allocations_lock;

static int compare_addresses(const void *a, const void *b)
{
	return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

static size_t whole_pages(size_t size)
{
	return (size + FERRY_PAGE_SIZE - 1) / FERRY_PAGE_SIZE * FERRY_PAGE_SIZE;
}

/* The lowest place from @start up that no allocation has. */
static char *find_room(char *start, size_t size)
{
	for (GTreeNode *node = g_tree_upper_bound(allocations, start);
	     node && (char *)g_tree_node_value(node) < start + size; node = g_tree_node_next(node))
		start = g_tree_node_key(node);
	return start;
}

int ferry_svm_map_host(cl_mem mem, uint64_t *address)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&allocations_lock);
	char *wanted = GSIZE_TO_POINTER(*address), *start;
	size_t size = whole_pages(mem->size);

	allocations = allocations ?: g_tree_new(compare_addresses);
	start = find_room(wanted, size);
	*address = (uintptr_t)start;
	if (start != wanted)
		return -EAGAIN;
	if (mmap(start, size, PROT_READ | PROT_WRITE,
		 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) == MAP_FAILED)
		return -errno;
	g_tree_insert(allocations, start + size, start);
	mem->mem_host_ptr = start;
	return 0;
}

void ferry_svm_unmap_host(cl_mem mem)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&allocations_lock);
	char *start = g_steal_pointer(&mem->mem_host_ptr);
	size_t size = whole_pages(mem->size);

	if (!start)
		return;
	g_tree_remove(allocations, start + size);
	munmap(start, size);
}

static void call_free_function(void *data)
{
	_cl_command_svm_free *call = data;

	call->pfn_free_func(call->queue, call->num_svm_pointers, call->svm_pointers, call->data);
	call->queue->dispatch->clReleaseCommandQueue(call->queue);
	free(call->svm_pointers);
	g_free(call);
}

void ferry_svm_free(struct ferry_cl_command *command)
{
	_cl_command_svm_free *call = &command->event->command->command.svm_free;
	cl_context context = command->event->context;

	if (!call->pfn_free_func) {
		for (unsigned int i = 0; i < call->num_svm_pointers; i++)
			context->dispatch->clSVMFree(context, call->svm_pointers[i]);
		return;
	}
	/* The callback may run after the command is gone, so it takes the list over. */
	call->queue->dispatch->clRetainCommandQueue(call->queue);
	ferry_callback_post(command, call_free_function, g_memdup2(call, sizeof(*call)));
	call->svm_pointers = NULL;
}

/* Another driver's device could not take part, and 32-bit cores cannot hold the host's pointers. */
void ferry_svm_init_device(cl_device_id device)
{
	if (!ferry_has_whole_platform() || device->address_bits != CHAR_BIT * sizeof(void *))
		return;
	device->svm_caps = CL_DEVICE_SVM_COARSE_GRAIN_BUFFER;
	device->svm_allocation_priority = 1;
}
