// SPDX-License-Identifier: MIT
/*
 * Shared virtual memory and cl_ext_buffer_device_address, with Debian 12's headers. With "correct"
 * it makes no wrong call, and with "misuse" only launches that the checker must report.
 */
#include <stdatomic.h>
#include <sys/param.h>

#include "extension.h"

#define CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT 0x5000
#define CL_MEM_DEVICE_ADDRESS_EXT 0x5001
#define CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT 0x5002

#define LISTS 8
#define LENGTH 5
#define INTS 64UL
#define PAGE_INTS 1024
#define BYTES (INTS * sizeof(cl_int))
#define FUNCTION(name) clGetExtensionFunctionAddressForPlatform(ocl.platform, name)
#define PLAINLY 0, NULL, NULL, NULL

struct node {
	cl_ulong next;
	cl_int value;
};

static const char source[] =
#include "pointers.cl.h"
	;

static struct ocl ocl;
/* With two devices, each has one of these. */
static cl_command_queue first, last;
static cl_kernel walk, double_before, keep, count;

static void *allocate(size_t size)
{
	void *pointer = clSVMAlloc(ocl.context, CL_MEM_READ_WRITE, size, 0);

	OCL_CHECK(pointer ? CL_SUCCESS : CL_MEM_OBJECT_ALLOCATION_FAILURE);
	return pointer;
}

static void map(cl_command_queue queue, void *pointer, size_t size, cl_map_flags flags)
{
	OCL_CHECK(clEnqueueSVMMap(queue, CL_TRUE, flags, pointer, size, 0, NULL, NULL));
}

static void unmap(cl_command_queue queue, void *pointer)
{
	OCL_CHECK(clEnqueueSVMUnmap(queue, pointer, 0, NULL, NULL));
	OCL_CHECK(clFinish(queue));
}

static void copy(cl_command_queue queue, void *to, const void *from, size_t size)
{
	OCL_CHECK(clEnqueueSVMMemcpy(queue, CL_TRUE, to, from, size, 0, NULL, NULL));
}

static cl_int *filled(cl_int value)
{
	cl_int *ints = allocate(BYTES);

	OCL_CHECK(clEnqueueSVMMemFill(first, ints, &value, sizeof(value), BYTES, 0, NULL, NULL));
	OCL_CHECK(clFinish(first));
	return ints;
}

/* Whether its first half is all @low, and its second all @high. */
static bool halves_are(const cl_int *ints, cl_int low, cl_int high)
{
	for (size_t i = 0; i < INTS; i++) {
		if (ints[i] != (i < INTS / 2 ? low : high))
			return false;
	}
	return true;
}

static bool holds(cl_int *shared, cl_int low, cl_int high)
{
	bool right;

	map(last, shared, BYTES, CL_MAP_READ);
	right = halves_are(shared, low, high);
	unmap(last, shared);
	return right;
}

static void run(cl_command_queue queue, cl_kernel kernel, size_t items)
{
	OCL_CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, &items, 0, NULL, NULL));
	OCL_CHECK(clFinish(queue));
}

/* Whether the lists at @addresses add up as they should, after @walks earlier walks. */
static bool walks_right(cl_command_queue queue, const cl_ulong *addresses, int walks)
{
	cl_mem heads = ocl_buffer(&ocl, LISTS * sizeof(*addresses), addresses);
	cl_mem sums = fixture_filled(&ocl, LISTS, -1);
	cl_int got[LISTS];
	bool right = true;

	OCL_CHECK(clFinish(ocl.queue));
	OCL_ARG(walk, 0, heads);
	OCL_ARG(walk, 1, sums);
	run(queue, walk, LISTS);
	ocl_read(&ocl, sums, sizeof(got), got);
	for (int i = 0; i < LISTS; i++)
		right &= got[i] == LENGTH * (100 * i + walks) + LENGTH * (LENGTH - 1) / 2;
	OCL_CHECK(clReleaseMemObject(heads));
	OCL_CHECK(clReleaseMemObject(sums));
	return right;
}

/* Each node is an allocation of its own, and no kernel has one for an argument. */
static void test_lists(void)
{
	struct node *nodes[LISTS * LENGTH];
	cl_ulong heads[LISTS] = { 0 };

	for (int i = 0; i < LISTS * LENGTH; i++) {
		nodes[i] = allocate(sizeof(struct node));
		map(first, nodes[i], sizeof(struct node), CL_MAP_WRITE_INVALIDATE_REGION);
		*nodes[i] = (struct node){ heads[i % LISTS], 100 * (i % LISTS) + i / LISTS };
		unmap(first, nodes[i]);
		heads[i % LISTS] = (uintptr_t)nodes[i];
	}
	OCL_CHECK(clSetKernelExecInfo(walk, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof(nodes), nodes));
	tap_ok(walks_right(last, heads, 0), "a kernel walks lists that the host has built");
	tap_ok(walks_right(first, heads, 1), "the next sees what it has changed");
	map(last, nodes[LISTS + 1], sizeof(struct node), CL_MAP_READ);
	tap_ok(nodes[LISTS + 1]->value == 103 && nodes[LISTS + 1]->next == (uintptr_t)nodes[1],
	       "and so does the host");
	unmap(last, nodes[LISTS + 1]);
	OCL_CHECK(
		clEnqueueSVMFree(first, LISTS * LENGTH, (void **)nodes, NULL, NULL, 0, NULL, NULL));
	OCL_CHECK(clFinish(first));
}

static void test_commands(void)
{
	cl_int *a = filled(3), *b = filled(4), from[INTS], to[INTS] = { 0 };
	cl_int error;
	cl_mem view;

	OCL_CHECK(clSetKernelArgSVMPointer(double_before, 0, a + INTS));
	run(first, double_before, INTS / 2);
	tap_ok(holds(a, 3, 6), "an argument may point at an allocation's end");
	copy(first, b, a + INTS / 2, BYTES / 2);
	tap_ok(holds(b, 6, 4), "a copy moves part of one into another");
	copy(first, from, b, BYTES);
	copy(last, to, from, BYTES);
	copy(first, a, to, BYTES);
	tap_ok(holds(a, 6, 4), "or to the host, within it, and back");

	view = clCreateBuffer(ocl.context, CL_MEM_USE_HOST_PTR, BYTES / 2, a + INTS / 2, &error);
	OCL_CHECK(error);
	tap_ok(fixture_holds(first, view, 4), "a buffer on it shows the same bytes");
	OCL_CHECK(clEnqueueFillBuffer(first, view, &(cl_int){ 9 }, sizeof(cl_int), 0, BYTES / 2, 0,
				      NULL, NULL));
	OCL_CHECK(clEnqueueMigrateMemObjects(first, 1, &view, CL_MIGRATE_MEM_OBJECT_HOST, 0, NULL,
					     NULL));
	OCL_CHECK(clFinish(first));
	tap_ok(holds(a, 6, 9), "and changes them");
	clSVMFree(ocl.context, a);
	clSVMFree(ocl.context, b);
	b = filled(1);
	tap_ok(fixture_holds(last, view, 9), "and keeps them after they are freed");
	OCL_CHECK(clReleaseMemObject(view));
	clSVMFree(ocl.context, b);
}

/* Of several that fill their pages, some would lie end to end. */
static void test_ends(void)
{
	cl_int *pages[4], last_ints[INTS];
	bool right = true;

	for (size_t i = 0; i < ARRAY_SIZE(pages); i++)
		pages[i] = allocate(PAGE_INTS * sizeof(cl_int));
	for (size_t i = 0; i < ARRAY_SIZE(pages); i++) {
		OCL_CHECK(clEnqueueSVMMemFill(first, pages[i], &(cl_int){ 3 }, sizeof(cl_int),
					      PAGE_INTS * sizeof(cl_int), 0, NULL, NULL));
		OCL_CHECK(clSetKernelArgSVMPointer(double_before, 0, pages[i] + PAGE_INTS));
		run(first, double_before, INTS / 2);
		copy(first, last_ints, pages[i] + PAGE_INTS - INTS, BYTES);
		right &= halves_are(last_ints, 3, 6);
		clSVMFree(ocl.context, pages[i]);
	}
	tap_ok(right, "a pointer to the end of whole pages is not taken for the next allocation's");
}

static void test_replay(void)
{
	cl_int (*copy_svm)(cl_command_buffer_khr, void *, void *, void *, const void *, size_t,
			   cl_uint, void *, void *, void *) = FUNCTION("clCommandSVMMemcpyKHR");
	cl_int (*fill_svm)(cl_command_buffer_khr, void *, void *, void *, const void *, size_t,
			   size_t, cl_uint, void *, void *,
			   void *) = FUNCTION("clCommandSVMMemFillKHR");
	cl_int *a = filled(0), *b = filled(0), *total = filled(0), near[INTS], far[INTS] = { 0 };
	cl_int error;
	cl_command_buffer_khr buffer = KHR(clCreateCommandBuffer)(1, &first, NULL, &error);

	OCL_CHECK(error);
	OCL_CHECK(clSetKernelArgSVMPointer(keep, 0, total));
	run(first, keep, 1);
	OCL_CHECK(fill_svm(buffer, NULL, NULL, a, &(cl_int){ 5 }, sizeof(cl_int), BYTES, PLAINLY));
	OCL_CHECK(copy_svm(buffer, NULL, NULL, b, a, BYTES / 2, PLAINLY));
	OCL_CHECK(copy_svm(buffer, NULL, NULL, near, b, BYTES, PLAINLY));
	OCL_CHECK(copy_svm(buffer, NULL, NULL, far, near, BYTES, PLAINLY));
	OCL_CHECK(KHR(clCommandNDRangeKernel)(buffer, NULL, NULL, count, 1, NULL, &(size_t){ 1 },
					      NULL, PLAINLY));
	OCL_CHECK(KHR(clFinalizeCommandBuffer)(buffer));

	for (cl_int round = 1; round <= 2; round++) {
		cl_int sum;

		/* The other device has the latest of both when the replay starts. */
		OCL_CHECK(
			clEnqueueSVMMemFill(last, b, &round, sizeof(round), BYTES, 0, NULL, NULL));
		copy(last, total, &(cl_int){ 100 }, sizeof(sum));
		OCL_CHECK(KHR(clEnqueueCommandBuffer)(0, NULL, buffer, 0, NULL, NULL));
		OCL_CHECK(clFinish(first));
		tap_ok(holds(b, 5, round) && halves_are(far, 5, round),
		       "replay %d makes its fill and its copies", round);
		copy(last, &sum, total, sizeof(sum));
		tap_eq(sum, 100 + round, "and its kernel follows a global variable's pointer");
	}
	OCL_CHECK(KHR(clReleaseCommandBuffer)(buffer));
	clSVMFree(ocl.context, a);
	clSVMFree(ocl.context, b);
	clSVMFree(ocl.context, total);
}

/* Contexts have the same device addresses, and other buffers lie elsewhere on each device. */
static void test_places(void)
{
	cl_mem plain = fixture_filled(&ocl, 5000, 0);
	cl_int *own[3], *foreign[3], values[INTS];
	struct ocl other;
	bool right = true;

	ocl_open_device(&other, ocl.device);
	for (int i = 0; i < 3; i++) {
		own[i] = filled(i);
		foreign[i] = clSVMAlloc(other.context, 0, 3 << (10 * i), 0);
		right &= !!foreign[i];
		map(other.queue, foreign[i], 3, CL_MAP_WRITE);
		memset(foreign[i], -1, 3);
		map(first, own[i], BYTES, CL_MAP_READ);
		right &= *(char *)foreign[i] == -1;
		unmap(first, own[i]);
	}
	for (int i = 0; i < 3; i++) {
		copy(last, values, own[i], BYTES);
		right &= halves_are(values, i, i);
		clSVMFree(ocl.context, own[i]);
		clSVMFree(other.context, foreign[i]);
	}
	tap_ok(right, "two contexts' allocations keep apart");
	ocl_close(&other);
	OCL_CHECK(clReleaseMemObject(plain));
}

static void CL_CALLBACK free_all(cl_command_queue queue, cl_uint length, void **list, void *freed)
{
	for (cl_uint i = 0; i < length; i++)
		clSVMFree(ocl.context, list[i]);
	*(atomic_uint *)freed += length;
}

/* Together these are many times the device's memory. */
static void test_freeing(void)
{
	cl_event gate = fixture_user_event(&ocl);
	cl_int *ints = filled(2), got[INTS];
	atomic_uint freed = 0;

	OCL_CHECK(clEnqueueSVMMemcpy(first, CL_FALSE, got, ints, BYTES, 1, &gate, NULL));
	OCL_CHECK(clEnqueueSVMFree(first, 1, (void **)&ints, free_all, &freed, 0, NULL, NULL));
	tap_eq(freed, 0, "a queued free waits for its turn");
	OCL_CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
	OCL_CHECK(clFinish(first));
	tap_ok(freed == 1 && halves_are(got, 2, 2), "and then calls its function");
	OCL_CHECK(clReleaseEvent(gate));

	for (int i = 0; i < 30; i++) {
		void *large = allocate(16 << 20);

		map(first, large, 1, CL_MAP_READ);
		if (i % 3 == 0) {
			clSVMFree(ocl.context, large);
			continue;
		}
		unmap(first, large);
		OCL_CHECK(clEnqueueSVMFree(last, 1, &large, i % 3 == 1 ? free_all : NULL, &freed, 0,
					   NULL, NULL));
		OCL_CHECK(clFinish(last));
	}
	tap_eq(freed, 11, "each way of freeing gives the memory back");
}

static void test_refusals(void)
{
	const cl_image_desc line = { .image_type = CL_MEM_OBJECT_IMAGE1D, .image_width = INTS };
	cl_int *ints = filled(0), own[INTS];
	cl_mem image = fixture_image(&ocl, CL_MEM_USE_HOST_PTR,
				     &(cl_image_format){ CL_R, CL_SIGNED_INT32 }, &line, ints);
	cl_int error;

	fixture_capture_begin();
	error = clEnqueueReadImage(first, image, CL_TRUE, (size_t[3]){ 0 },
				   (size_t[]){ INTS, 1, 1 }, 0, 0, own, 0, NULL, NULL);
	tap_ok(strstr(fixture_capture_end(), "an image cannot use") && error,
	       "an image on shared virtual memory is refused");
	OCL_CHECK(clReleaseMemObject(image));

	OCL_CHECK(clSetKernelArgSVMPointer(keep, 0, own));
	fixture_capture_begin();
	error = clEnqueueNDRangeKernel(first, keep, 1, NULL, &(size_t){ 1 }, NULL, 0, NULL, NULL);
	tap_ok(strstr(fixture_capture_end(), "in no shared virtual memory") &&
		       error == CL_INVALID_KERNEL_ARGS,
	       "a launch with a pointer to other memory is refused");
	tap_ok(clEnqueueSVMMigrateMem(first, 1, &(const void *){ own }, NULL, 0, 0, NULL, NULL) < 0,
	       "and so is its migration");
	tap_eq(clEnqueueSVMMemcpy(first, CL_TRUE, ints, ints + 1, BYTES / 2, 0, NULL, NULL),
	       CL_MEM_COPY_OVERLAP, "a copy may not overlap");
	tap_eq(clEnqueueSVMMemcpy(first, CL_TRUE, own, ints + 1, BYTES, 0, NULL, NULL),
	       CL_INVALID_VALUE, "nor leave its allocation");
	tap_eq(clSetKernelExecInfo(keep, CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM, sizeof(cl_bool),
				   &(cl_bool){ CL_TRUE }),
	       CL_INVALID_OPERATION, "a kernel cannot have all of the host's memory");
	clSVMFree(ocl.context, ints);
}

static cl_mem fixed_buffer(cl_mem_flags flags, size_t size, void *data, cl_ulong *address)
{
	const cl_mem_properties properties[] = { CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT, CL_TRUE, 0 };
	cl_ulong addresses[2];
	cl_int error;
	cl_mem mem = clCreateBufferWithProperties(ocl.context, properties, flags, size, data,
						  &error);

	OCL_CHECK(error);
	OCL_CHECK(clGetMemObjectInfo(mem, CL_MEM_DEVICE_ADDRESS_EXT, sizeof(addresses), addresses,
				     NULL));
	*address = addresses[first != last];
	return mem;
}

static void test_device_addresses(void)
{
	cl_int (*set_pointer)(cl_kernel, cl_uint,
			      cl_ulong) = FUNCTION("clSetKernelArgDevicePointerEXT");
	cl_mem nodes[LISTS * LENGTH], mem;
	cl_ulong heads[LISTS] = { 0 }, address;
	cl_int ints[INTS];

	tap_eq(extension_version(ocl.device, "cl_ext_buffer_device_address"),
	       CL_MAKE_VERSION(1, 0, 2), "the device has addresses for buffers");
	for (int i = 0; i < LISTS * LENGTH; i++) {
		struct node node = { heads[i % LISTS], 100 * (i % LISTS) + i / LISTS };

		nodes[i] = fixed_buffer(CL_MEM_COPY_HOST_PTR | (i % 2 ? CL_MEM_ALLOC_HOST_PTR : 0),
					sizeof(node), &node, &heads[i % LISTS]);
	}
	OCL_CHECK(clSetKernelExecInfo(walk, CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT, sizeof(heads),
				      heads));
	tap_ok(walks_right(last, heads, 0),
	       "a kernel walks lists of buffers that no command has named");
	tap_ok(walks_right(first, heads, 1), "the next sees what it has changed");
	for (int i = 0; i < LISTS * LENGTH; i++)
		OCL_CHECK(clReleaseMemObject(nodes[i]));

	for (size_t i = 0; i < INTS; i++)
		ints[i] = 7;
	mem = fixed_buffer(CL_MEM_COPY_HOST_PTR, BYTES, ints, &address);
	OCL_CHECK(set_pointer(double_before, 0, address + BYTES / 2));
	run(last, double_before, INTS / 2);
	ocl_read(&ocl, mem, BYTES, ints);
	tap_ok(halves_are(ints, 14, 7), "an argument may be an address inside one");
	OCL_CHECK(clReleaseMemObject(mem));

	mem = ocl_buffer(&ocl, BYTES, NULL);
	tap_eq(clGetMemObjectInfo(mem, CL_MEM_DEVICE_ADDRESS_EXT, sizeof(heads), heads, NULL),
	       CL_INVALID_OPERATION, "another buffer tells no address");
	OCL_CHECK(clReleaseMemObject(mem));
}

static void CL_CALLBACK count_destruction(cl_mem mem, void *destroyed)
{
	++*(atomic_int *)destroyed;
}

/* Each launch has a new buffer, and is enqueued before the one before it has ended. */
static void test_streaming(void)
{
	cl_event gate = fixture_user_event(&ocl), before = NULL;
	cl_mem heads = fixture_filled(&ocl, 2, 0), sums = fixture_filled(&ocl, 1, 0);
	static atomic_int destroyed;
	int most = 0;

	OCL_ARG(walk, 0, heads);
	OCL_ARG(walk, 1, sums);
	for (int i = 1; i <= 10; i++) {
		cl_event next = fixture_user_event(&ocl), launched;
		cl_ulong address;
		cl_mem mem = fixed_buffer(0, BYTES, NULL, &address);

		OCL_CHECK(clSetMemObjectDestructorCallback(mem, count_destruction, &destroyed));
		launched = fixture_launch(first, walk, 1, next);
		OCL_CHECK(clReleaseMemObject(mem) | clSetUserEventStatus(gate, CL_COMPLETE));
		if (before)
			OCL_CHECK(clWaitForEvents(1, &before));
		most = MAX(most, i - destroyed);
		gate = next;
		before = launched;
	}
	OCL_CHECK(clSetUserEventStatus(gate, CL_COMPLETE) | clFinish(first));
	tap_eq(most, 1, "a released buffer is not handed on from launch to launch");
}

/* All lists are the same one, and an argument is used from before its allocation. */
static void misuse(void)
{
	struct node *node = allocate(sizeof(*node));
	cl_ulong heads[LISTS];

	copy(first, node, &(struct node){ 0 }, sizeof(*node));
	for (int i = 0; i < LISTS; i++)
		heads[i] = (uintptr_t)node;
	walks_right(first, heads, 0);
	OCL_CHECK(clSetKernelArgSVMPointer(double_before, 0, filled(0) + 1));
	run(first, double_before, INTS / 2);
}

int main(int argc, char **argv)
{
	const char *mode = argc > 1 ? argv[1] : "";
	cl_device_svm_capabilities capabilities;
	cl_command_queue queues[2];
	unsigned int devices = fixture_open_all(&ocl, queues, 2);
	cl_program program = ocl_build(&ocl, source, "-cl-std=CL3.0");
	cl_uint bits;

	first = queues[0];
	last = queues[devices - 1];
	walk = ocl_kernel(program, "walk");
	double_before = ocl_kernel(program, "double_before");
	keep = ocl_kernel(program, "keep");
	count = ocl_kernel(program, "count");
	if (!strcmp(mode, "misuse")) {
		misuse();
		return 0;
	}

	OCL_CHECK(clGetDeviceInfo(ocl.device, CL_DEVICE_ADDRESS_BITS, sizeof(bits), &bits, NULL));
	OCL_CHECK(clGetDeviceInfo(ocl.device, CL_DEVICE_SVM_CAPABILITIES, sizeof(capabilities),
				  &capabilities, NULL));
	tap_eq(capabilities, bits == 64 ? CL_DEVICE_SVM_COARSE_GRAIN_BUFFER : 0,
	       "cores have shared virtual memory if they have the host's pointers");
	test_device_addresses();
	test_streaming();
	if (!capabilities) {
		tap_ok(!clSVMAlloc(ocl.context, 0, BYTES, 0),
		       "without it, there is none to be had");
		return tap_done();
	}
	test_lists();
	test_commands();
	test_ends();
	test_replay();
	test_places();
	test_freeing();
	if (strcmp(mode, "correct") != 0)
		test_refusals();
	return tap_done();
}
