// SPDX-License-Identifier: MIT
/* Semaphores, sync_files and dma-bufs, on two devices. Only the driver has them. */
#include <fcntl.h>
#include <linux/sync_file.h>
#include <linux/udmabuf.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "extension.h"

#define INTS 1024
#define BYTES (INTS * sizeof(cl_int))
/* Long enough for a command that is wrongly free to run. */
#define PAUSE_US 200000
#define PATIENCE_MS 60000

#define BINARY CL_SEMAPHORE_TYPE_KHR, CL_SEMAPHORE_TYPE_BINARY_KHR
#define ON(device) CL_DEVICE_HANDLE_LIST_KHR, (uintptr_t)(device), 0
#define DMA_BUF CL_EXTERNAL_MEMORY_HANDLE_DMA_BUF_KHR
#define LIST(...) ((const cl_properties[]){ __VA_ARGS__, 0 })

/* Debian 12's headers lack it. */
typedef cl_int (*clReImportSemaphoreSyncFdKHR_fn)(cl_semaphore_khr, cl_properties *, int);

static struct ocl ocl;
static cl_command_queue queues[2];
static cl_kernel affine;

/* Another kernel of the same program, which saves a build in a slow guest. */
static cl_kernel sibling(cl_kernel kernel, const char *name)
{
	cl_program program;

	OCL_CHECK(clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof(cl_program), &program, NULL));
	return ocl_kernel(program, name);
}

static cl_semaphore_khr make(const struct ocl *in, const cl_properties *properties)
{
	cl_int error;
	cl_semaphore_khr semaphore = KHR(clCreateSemaphoreWithProperties)(in->context, properties,
									  &error);

	OCL_CHECK(error);
	return semaphore;
}

static cl_int semaphore_error(const cl_properties *properties)
{
	cl_int error;

	return KHR(clCreateSemaphoreWithProperties)(ocl.context, properties, &error) ? 0 : error;
}

static cl_semaphore_khr exportable(const struct ocl *in)
{
	return make(in, LIST(BINARY, ON(in->device), CL_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR,
			     CL_SEMAPHORE_HANDLE_SYNC_FD_KHR, 0));
}

static cl_semaphore_khr imported(int fd)
{
	return make(&ocl, LIST(BINARY, ON(ocl.device), CL_SEMAPHORE_HANDLE_SYNC_FD_KHR, fd));
}

static void signal_after(cl_command_queue queue, cl_semaphore_khr semaphore, cl_event after)
{
	OCL_CHECK(KHR(clEnqueueSignalSemaphores)(queue, 1, &semaphore, NULL, !!after,
						 after ? &after : NULL, NULL));
}

static cl_event wait_for(cl_command_queue queue, cl_semaphore_khr semaphore)
{
	cl_event event;

	OCL_CHECK(KHR(clEnqueueWaitSemaphores)(queue, 1, &semaphore, NULL, 0, NULL, &event));
	return event;
}

/* Returns the descriptor, or OpenCL's error. */
static int export(const struct ocl *in, cl_semaphore_khr semaphore)
{
	int fd;

	return KHR(clGetSemaphoreHandleForType)(semaphore, in->device, CL_SEMAPHORE_HANDLE_SYNC_FD_KHR, sizeof(fd), &fd, NULL) ?:
		       fd;
}

/* A sync_file for all that a context's queue has been given. */
static int sync_file_of(const struct ocl *in)
{
	cl_semaphore_khr semaphore = exportable(in);
	int fd;

	signal_after(in->queue, semaphore, NULL);
	fd = export(in, semaphore);
	tap_require(fd >= 0);
	OCL_CHECK(KHR(clReleaseSemaphore)(semaphore));
	return fd;
}

/* As Linux sees it: 0 while it is pending, 1, or an error. */
static int sync_status(int fd, int wait_ms)
{
	struct sync_file_info info = { 0 };

	poll(&(struct pollfd){ fd, POLLIN, 0 }, 1, wait_ms);
	tap_require(!ioctl(fd, SYNC_IOC_FILE_INFO, &info));
	return info.status;
}

static cl_semaphore_payload_khr payload(cl_semaphore_khr semaphore)
{
	cl_semaphore_payload_khr value;

	OCL_CHECK(KHR(clGetSemaphoreInfo)(semaphore, CL_SEMAPHORE_PAYLOAD_KHR, sizeof(value),
					  &value, NULL));
	return value;
}

static bool is_held(cl_event event)
{
	usleep(PAUSE_US);
	return fixture_status(event) > CL_COMPLETE;
}

static void test_order(bool wait_first)
{
	cl_semaphore_khr semaphore = make(&ocl, LIST(BINARY, ON(ocl.device)));
	cl_command_queue other = ocl_queue(&ocl, 0);
	cl_mem buffer = fixture_filled(&ocl, INTS, 1);
	cl_event gate = fixture_user_event(&ocl), waited = NULL, second;

	if (wait_first)
		waited = wait_for(other, semaphore);
	fixture_affine(ocl.queue, affine, buffer, 1, 4, gate);
	signal_after(ocl.queue, semaphore, NULL);
	waited = waited ?: wait_for(other, semaphore);
	second = fixture_affine(other, affine, buffer, 3, 0, NULL);
	OCL_CHECK(KHR(clReleaseSemaphore)(semaphore));

	tap_ok(is_held(second), "a wait that is enqueued %s its signal holds its queue",
	       wait_first ? "before" : "after");
	OCL_CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
	tap_ok(fixture_holds(other, buffer, 15) &&
		       event_type(waited) == CL_COMMAND_SEMAPHORE_WAIT_KHR,
	       "until the signal");
}

static void test_states(void)
{
	cl_semaphore_khr semaphore = exportable(&ocl), signalled = imported(-1);
	cl_event event, gate = fixture_user_event(&ocl);
	int fd;

	tap_eq(export(&ocl, semaphore), CL_INVALID_OPERATION, "an export needs a signal");
	signal_after(ocl.queue, semaphore, NULL);
	OCL_CHECK(clFinish(ocl.queue));
	tap_eq(payload(semaphore), 1, "a signal sets the payload");
	fd = export(&ocl, semaphore);
	tap_ok(sync_status(fd, 0) == 1 && !payload(semaphore), "an export takes it");

	tap_eq(payload(signalled), 1, "descriptor -1 has signalled");
	event = wait_for(ocl.queue, signalled);
	tap_ok(!clWaitForEvents(1, &event) && !payload(signalled), "a wait takes that");
	OCL_CHECK(KHR(clReImportSemaphoreSyncFd)(signalled, NULL, fd));
	tap_ok(payload(signalled) && fcntl(fd, F_GETFD) < 0, "a new import takes its descriptor");
	tap_eq(KHR(clReImportSemaphoreSyncFd)(signalled, NULL, STDOUT_FILENO), CL_INVALID_VALUE,
	       "but not another kind of file");
	tap_eq(semaphore_error(LIST(BINARY, ON(ocl.device), CL_SEMAPHORE_HANDLE_SYNC_FD_KHR,
				    STDOUT_FILENO)),
	       CL_INVALID_PROPERTY, "nor does a first one");
	tap_eq(semaphore_error(LIST(BINARY)), CL_INVALID_PROPERTY, "of two devices, one is named");
	tap_eq(KHR(clEnqueueSignalSemaphores)(queues[1], 1, &semaphore, NULL, 0, NULL, NULL),
	       CL_INVALID_COMMAND_QUEUE, "and the other cannot signal");

	signal_after(ocl.queue, semaphore, gate);
	OCL_CHECK(clSetUserEventStatus(gate, -1));
	tap_eq(export(&ocl, semaphore), CL_OUT_OF_RESOURCES, "a failed signal is not exported");
	OCL_CHECK(KHR(clReleaseSemaphore)(semaphore));
	OCL_CHECK(clFinish(ocl.queue));

	semaphore = exportable(&ocl);
	event = wait_for(ocl.queue, semaphore);
	OCL_CHECK(KHR(clReleaseSemaphore)(semaphore));
	tap_ok(clWaitForEvents(1, &event) && clFinish(ocl.queue),
	       "a wait that can have no signal any more fails");
}

/* Each queue signals the other and waits for its answer. One is filled before the other. */
static void test_turns(void)
{
	cl_semaphore_khr ping = make(&ocl, LIST(BINARY, ON(ocl.device)));
	cl_semaphore_khr pong = make(&ocl, LIST(BINARY, ON(ocl.device)));
	cl_command_queue one = ocl_queue(&ocl, 0), other = ocl_queue(&ocl, 0);
	cl_mem buffer = fixture_filled(&ocl, INTS, 1);
	cl_event last = NULL;

	for (int i = 0; i < 3; i++) {
		fixture_affine(one, affine, buffer, 2, 0, NULL);
		signal_after(one, ping, NULL);
		last = wait_for(one, pong);
	}
	for (int i = 0; i < 3; i++) {
		wait_for(other, ping);
		fixture_affine(other, affine, buffer, 1, 1, NULL);
		signal_after(other, pong, NULL);
	}
	for (int ms = 0; ms < PATIENCE_MS && fixture_status(last) > CL_COMPLETE; ms++)
		usleep(1000);
	tap_ok(fixture_status(last) == CL_COMPLETE && fixture_holds(one, buffer, 15),
	       "two queues take turns, though one has all its signals before the other's first wait");
}

/* Two more launches of the kernel "affine", with the arguments that it has. */
static void replay_twice(void)
{
	cl_command_buffer_khr buffer = KHR(clCreateCommandBuffer)(1, &ocl.queue, NULL, NULL);

	for (int i = 0; i < 2; i++)
		OCL_CHECK(KHR(clCommandNDRangeKernel)(buffer, NULL, NULL, affine, 1, NULL,
						      &(size_t){ INTS }, &(size_t){ 1 }, 0, NULL,
						      NULL, NULL));
	OCL_CHECK(KHR(clFinalizeCommandBuffer)(buffer));
	OCL_CHECK(KHR(clEnqueueCommandBuffer)(0, NULL, buffer, 0, NULL, NULL));
	OCL_CHECK(KHR(clReleaseCommandBuffer)(buffer));
}

/* Start work that goes on until let_go() is called with @flag, and then may fault. */
static cl_event hold(cl_kernel await, cl_command_queue queue, cl_mem flag, bool faults)
{
	cl_kernel store = sibling(await, "wild_store");
	const cl_ulong nowhere = 16;
	cl_event event;

	OCL_ARG(await, 0, flag);
	OCL_ARG(store, 0, flag);
	OCL_ARG(store, 1, nowhere);
	event = fixture_launch(queue, await, 1, NULL);
	return faults ? fixture_launch(queue, store, 1, NULL) : event;
}

/* Both callers hold the second device. */
static void let_go(const struct ocl *in, cl_mem flag)
{
	cl_command_queue queue =
		clCreateCommandQueueWithProperties(in->context, device_of(queues[1]), NULL, NULL);

	/* The fault may come before this has been seen to end. */
	clEnqueueWriteBuffer(queue, flag, CL_TRUE, 0, sizeof(cl_int), &(cl_int){ 1 }, 0, NULL,
			     NULL);
}

/* Another context's work, which ends only when told to, holds up a kernel of this one. */
static void test_sync_file(bool faults)
{
	cl_mem buffer = fixture_filled(&ocl, INTS, 1), flag;
	cl_kernel say = sibling(affine, "say");
	const cl_int number = faults;
	cl_event waited, launched;
	struct ocl producer;
	int after;

	ocl_open_device(&producer, device_of(queues[1]));
	flag = fixture_filled(&producer, 1, 0);
	hold(fixture_kernel(&producer, "await"), producer.queue, flag, faults);

	waited = wait_for(ocl.queue, imported(sync_file_of(&producer)));
	/* A launch that prints and a replay each have more jobs than one. */
	OCL_ARG(say, 0, number);
	fixture_launch(ocl.queue, say, 1, NULL);
	launched = fixture_affine(ocl.queue, affine, buffer, 2, 5, NULL);
	replay_twice();
	/* There is a sync_file only once the driver has the kernel, so the host does not hold it. */
	after = sync_file_of(&ocl);
	tap_ok(is_held(launched) && fixture_status(waited) > CL_COMPLETE && !sync_status(after, 0),
	       "the driver holds a kernel behind a sync_file");

	let_go(&producer, flag);
	if (faults) {
		tap_ok(sync_status(after, PATIENCE_MS) < 0,
		       "its failure reaches the next sync_file");
		tap_ok(clWaitForEvents(1, &launched) && fixture_status(waited) < 0,
		       "and the events");
		tap_ok(clFinish(ocl.queue) && fixture_holds(ocl.queue, buffer, 1),
		       "no kernel has run, and their context goes on");
	} else {
		tap_ok(sync_status(after, PATIENCE_MS) == 1 && fixture_holds(ocl.queue, buffer, 43),
		       "and runs it once that has signalled");
	}
	close(after);
}

/* This loses the context on its second device. */
static void test_lost_device(void)
{
	cl_mem buffer = fixture_filled(&ocl, INTS, 1), flag = fixture_filled(&ocl, 1, 0);
	int after;

	fixture_affine(ocl.queue, affine, buffer, 2, 5,
		       hold(sibling(affine, "await"), queues[1], flag, true));
	fixture_affine(ocl.queue, affine, buffer, 2, 5, NULL);
	after = sync_file_of(&ocl);
	let_go(&ocl, flag);
	tap_ok(sync_status(after, PATIENCE_MS) < 0,
	       "a fault on another device reaches a sync_file");
	clFinish(ocl.queue);
}

/* Another driver's dma-buf, and the ints in it. */
static int make_dma_buf(cl_int **ints, cl_int value)
{
	struct udmabuf_create create = { .memfd = memfd_create("test", MFD_ALLOW_SEALING),
					 .size = BYTES };
	int maker = open("/dev/udmabuf", O_RDWR), memfd = (int)create.memfd, fd;

	tap_require(maker >= 0 && !ftruncate(memfd, BYTES) &&
		    !fcntl(memfd, F_ADD_SEALS, F_SEAL_SHRINK));
	*ints = mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, memfd, 0);
	fd = ioctl(maker, UDMABUF_CREATE, &create);
	tap_require(fd >= 0 && *ints != MAP_FAILED);
	for (int i = 0; i < INTS; i++)
		(*ints)[i] = value;
	close(maker);
	close(memfd);
	return fd;
}

static cl_int buffer_error(const cl_properties *properties, cl_mem_flags flags, size_t size)
{
	cl_int error;

	return clCreateBufferWithProperties(ocl.context, properties, flags, size, NULL, &error) ?
		       0 :
		       error;
}

static cl_mem import(const cl_properties *properties)
{
	cl_int error;
	cl_mem buffer = clCreateBufferWithProperties(ocl.context, properties, 0, BYTES, NULL,
						     &error);

	OCL_CHECK(error);
	return buffer;
}

static cl_event acquire(cl_command_queue queue, cl_mem mem)
{
	cl_event event;

	OCL_CHECK(KHR(clEnqueueAcquireExternalMemObjects)(queue, 1, &mem, 0, NULL, &event));
	return event;
}

static void release(cl_command_queue queue, cl_mem mem, cl_event after)
{
	OCL_CHECK(KHR(clEnqueueReleaseExternalMemObjects)(queue, 1, &mem, !!after,
							  after ? &after : NULL, NULL));
	OCL_CHECK(clFinish(queue));
}

static void test_buffer(void)
{
	cl_int *ints;
	int fd = make_dma_buf(&ints, 3);
	cl_mem buffer = import(LIST(DMA_BUF, fd));
	cl_event event;

	tap_ok(fcntl(fd, F_GETFD) < 0, "an import takes the dma-buf's descriptor");
	event = acquire(ocl.queue, buffer);
	release(ocl.queue, buffer, fixture_affine(ocl.queue, affine, buffer, 2, 1, NULL));
	tap_ok(ints[0] == 7 && ints[INTS - 1] == 7 &&
		       event_type(event) == CL_COMMAND_ACQUIRE_EXTERNAL_MEM_OBJECTS_KHR,
	       "a kernel reads and writes it");

	ints[1] = 10;
	event = acquire(queues[0], buffer);
	event = fixture_affine(queues[1], affine, fixture_sub_buffer(buffer, 0, BYTES / 2), 1, 1,
			       event);
	release(queues[0], buffer, event);
	tap_ok(ints[0] == 8 && ints[1] == 11 && ints[INTS - 1] == 7,
	       "so does another device, through a sub-buffer, after the host");

	acquire(ocl.queue, buffer);
	OCL_CHECK(clFinish(ocl.queue));
	ints[0] = -1;
	release(ocl.queue, buffer, NULL);
	tap_eq(ints[0], -1, "what OpenCL has not written is not written back");

	acquire(ocl.queue, buffer);
	fixture_affine(ocl.queue, affine, buffer, 0, 20, NULL);
	acquire(ocl.queue, buffer);
	release(ocl.queue, buffer, NULL);
	tap_eq(ints[0], 20, "a second acquire undoes nothing");

	acquire(ocl.queue, buffer);
	fixture_affine(ocl.queue, affine, buffer, 0, 30, NULL);
	event = fixture_user_event(&ocl);
	OCL_CHECK(KHR(clEnqueueReleaseExternalMemObjects)(ocl.queue, 1, &buffer, 1, &event, NULL));
	OCL_CHECK(clSetUserEventStatus(event, -1));
	OCL_CHECK(clFinish(ocl.queue));
	acquire(ocl.queue, buffer);
	tap_ok(fixture_holds(ocl.queue, buffer, 20), "after a failed release, it is read again");
	release(ocl.queue, buffer, NULL);

	fixture_capture_begin();
	event = fixture_affine(ocl.queue, affine, buffer, 2, 1, NULL);
	clWaitForEvents(1, &event);
	tap_ok(strstr(fixture_capture_end(), "not acquired") &&
		       fixture_status(event) == CL_INVALID_OPERATION,
	       "a use without an acquire fails, and says why");
	OCL_CHECK(clReleaseMemObject(buffer));
}

/* The wait has ended before the next command is enqueued. This takes the descriptor over. */
static void test_late_command(int failed, cl_command_queue_properties order)
{
	cl_command_queue queue = ocl_queue(&ocl, order);
	cl_mem buffer = fixture_filled(&ocl, INTS, 1);
	cl_event event;

	fixture_capture_begin();
	event = wait_for(queue, imported(failed));
	clWaitForEvents(1, &event);
	tap_ok(strstr(fixture_capture_end(), "a wait for a semaphore has failed"),
	       "%s: a failed wait is reported", order ? "out of order" : "in order");
	OCL_CHECK(clEnqueueBarrierWithWaitList(queue, 0, NULL, NULL));
	event = fixture_affine(queue, affine, buffer, 2, 5, NULL);
	tap_ok(clWaitForEvents(1, &event) && fixture_holds(ocl.queue, buffer, 1),
	       "a later kernel fails too, but no other queue");
	tap_eq(clFinish(queue), CL_OUT_OF_RESOURCES, "clFinish() returns the error");
	fixture_affine(queue, affine, buffer, 2, 5, NULL);
	tap_ok(!clFinish(queue) && fixture_holds(queue, buffer, 7), "and then the queue goes on");
}

/* What the driver cancels behind a failed producer leaves every object as it was. */
static void test_failed_producer(void)
{
	cl_mem moved = fixture_filled(&ocl, INTS, 1), mapped = fixture_filled(&ocl, INTS, 1);
	cl_mem shared, flag;
	struct ocl producer;
	cl_int *ints, error;
	cl_event event;
	void *window;
	int failed;

	shared = import(LIST(DMA_BUF, make_dma_buf(&ints, 3)));
	fixture_affine(ocl.queue, affine, mapped, 0, 4, NULL);
	ocl_open_device(&producer, device_of(queues[1]));
	flag = fixture_filled(&producer, 1, 0);
	hold(fixture_kernel(&producer, "await"), producer.queue, flag, true);
	failed = sync_file_of(&producer);

	wait_for(ocl.queue, imported(dup(failed)));
	acquire(ocl.queue, shared);
	fixture_affine(ocl.queue, affine, shared, 2, 0, NULL);
	window = clEnqueueMapBuffer(ocl.queue, mapped, CL_FALSE, CL_MAP_WRITE, 0, BYTES, 0, NULL,
				    NULL, &error);
	OCL_CHECK(error);
	event = fixture_affine(ocl.queue, affine, moved, 2, 0, NULL);
	event = fixture_affine(queues[1], affine, moved, 2, 0, event);
	let_go(&producer, flag);
	tap_require(clFinish(ocl.queue) && clWaitForEvents(1, &event));

	acquire(ocl.queue, shared);
	tap_ok(fixture_holds(ocl.queue, shared, 3),
	       "after a cancelled acquire, the next one copies");
	release(ocl.queue, shared, NULL);
	OCL_CHECK(clEnqueueUnmapMemObject(ocl.queue, mapped, window, 0, NULL, NULL));
	tap_ok(fixture_holds(ocl.queue, mapped, 4), "a cancelled map has nothing to write back");
	event = fixture_affine(ocl.queue, affine, moved, 1, 1, NULL);
	tap_ok(!clWaitForEvents(1, &event) && fixture_holds(queues[1], moved, 2),
	       "a buffer outlives its cancelled kernels on two devices");

	test_late_command(dup(failed), 0);
	test_late_command(failed, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
}

static void test_image(void)
{
	const cl_image_format format = { CL_RGBA, CL_UNSIGNED_INT8 };
	const cl_image_desc desc = { .image_type = CL_MEM_OBJECT_IMAGE2D,
				     .image_width = 10,
				     .image_height = 4,
				     .image_row_pitch = 64 };
	const cl_uint4 colour = { { 1, 2, 3, 4 } };
	cl_int *ints, error, pixel;
	cl_mem image = clCreateImageWithProperties(ocl.context,
						   LIST(DMA_BUF, make_dma_buf(&ints, 9)), 0,
						   &format, &desc, NULL, &error);

	OCL_CHECK(error);
	ints[3 * 16 + 2] = 77;
	acquire(ocl.queue, image);
	OCL_CHECK(clEnqueueReadImage(ocl.queue, image, CL_TRUE, (size_t[]){ 2, 3, 0 },
				     (size_t[]){ 1, 1, 1 }, 0, 0, &pixel, 0, NULL, NULL));
	OCL_CHECK(clEnqueueFillImage(ocl.queue, image, &colour, (size_t[]){ 0, 1, 0 },
				     (size_t[]){ 10, 1, 1 }, 0, NULL, NULL));
	release(ocl.queue, image, NULL);
	tap_ok(pixel == 77 && ints[15] == 9 && ints[16] == 0x04030201 && ints[25] == 0x04030201 &&
		       ints[26] == 9,
	       "an image lies in it line by line, with its pitch");
}

static void test_refusals(void)
{
	cl_int *ints;
	int fd = make_dma_buf(&ints, 0);
	const cl_properties for_one[] = { DMA_BUF, fd, ON(ocl.device), 0 };
	cl_mem plain = fixture_filled(&ocl, 1, 0), buffer;
	cl_properties given[ARRAY_SIZE(for_one)];

	tap_eq(buffer_error(LIST(DMA_BUF, STDOUT_FILENO), 0, BYTES), CL_INVALID_PROPERTY,
	       "another kind of file is refused");
	tap_eq(buffer_error(LIST(DMA_BUF, fd), 0, BYTES + 1), CL_INVALID_BUFFER_SIZE,
	       "so is a buffer that is larger than its dma-buf");
	tap_eq(buffer_error(LIST(DMA_BUF, fd), CL_MEM_ALLOC_HOST_PTR, BYTES), CL_INVALID_VALUE,
	       "or has host memory");
	tap_eq(buffer_error(LIST(DMA_BUF, fd, DMA_BUF, fd), 0, BYTES), CL_INVALID_PROPERTY,
	       "or two descriptors");
	tap_eq(buffer_error(LIST(ON(ocl.device)), 0, BYTES), CL_INVALID_PROPERTY, "or none");
	tap_eq(buffer_error(LIST(DMA_BUF, fd, ON(8)), 0, BYTES), CL_INVALID_DEVICE, "or no device");

	buffer = import(for_one);
	OCL_CHECK(clGetMemObjectInfo(buffer, CL_MEM_PROPERTIES, sizeof(given), given, NULL));
	tap_ok(!memcmp(given, for_one, sizeof(given)),
	       "the descriptor is still good for an import");
	tap_eq(KHR(clEnqueueAcquireExternalMemObjects)(queues[1], 1, &buffer, 0, NULL, NULL),
	       CL_INVALID_COMMAND_QUEUE, "a device that is not listed cannot acquire it");
	tap_eq(KHR(clEnqueueAcquireExternalMemObjects)(ocl.queue, 1, &plain, 0, NULL, NULL),
	       CL_INVALID_MEM_OBJECT, "a plain buffer is not acquired");
	tap_eq(KHR(clEnqueueAcquireExternalMemObjects)(ocl.queue, 0, NULL, 0, NULL, NULL),
	       CL_SUCCESS, "an empty list is");
}

static void test_claims(bool shares)
{
	static const char *const names[] = { "cl_khr_semaphore", "cl_khr_external_semaphore",
					     "cl_khr_external_semaphore_sync_fd",
					     "cl_khr_external_memory",
					     "cl_khr_external_memory_dma_buf" };
	static const char source[] = "#ifdef cl_khr_semaphore\nkernel void shares(void) {}\n#endif";
	size_t of_device, of_platform;

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		tap_eq(!!extension_version(ocl.device, names[i]), shares, "%s is %s", names[i],
		       shares ? "offered" : "not offered");
	OCL_CHECK(clGetDeviceInfo(ocl.device, CL_DEVICE_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR, 0, NULL,
				  &of_device));
	OCL_CHECK(clGetPlatformInfo(ocl.platform,
				    CL_PLATFORM_EXTERNAL_MEMORY_IMPORT_HANDLE_TYPES_KHR, 0, NULL,
				    &of_platform));
	tap_ok(of_device == shares * sizeof(cl_uint) && of_platform == of_device,
	       "the lists of handles agree");
	tap_ok(!clCreateKernel(ocl_build(&ocl, source, NULL), "shares", NULL),
	       "they have no macros, so a kernel is the same on both back ends");
}

int main(void)
{
	bool shares;

	tap_require(fixture_open_all(&ocl, queues, ARRAY_SIZE(queues)) == ARRAY_SIZE(queues));
	OCL_CHECK(clGetDeviceInfo(ocl.device, CL_DEVICE_NAME, sizeof(ocl.name), ocl.name, NULL));
	shares = strstr(ocl.name, "/dev/accel");
	test_claims(shares);
	if (!shares) {
		tap_eq(semaphore_error(LIST(BINARY, ON(ocl.device))), CL_INVALID_DEVICE,
		       "a semaphore is refused");
		tap_eq(buffer_error(LIST(DMA_BUF, STDOUT_FILENO), 0, BYTES), CL_INVALID_DEVICE,
		       "so is a dma-buf");
		return tap_done();
	}

	affine = fixture_kernel(&ocl, "affine");
	test_order(false);
	test_order(true);
	test_states();
	test_turns();
	test_sync_file(false);
	test_sync_file(true);
	test_buffer();
	test_failed_producer();
	test_image();
	test_refusals();
	test_lost_device();
	return tap_done();
}
