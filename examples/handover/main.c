// SPDX-License-Identifier: MIT
/*
 * Two processes share a dma-buf. One fills it with a kernel, and sends it to the other with a
 * sync_file, without waiting for that kernel. The other enqueues its own kernel behind the
 * sync_file, without waiting either: the driver keeps the order.
 */
#include <err.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <accel.h>

#include "ocl.h"

#include <CL/cl_ext.h>

#define COUNT 65536UL
#define BYTES (COUNT * sizeof(cl_uint))

/* The loader does not export an extension's functions. */
#define EXTENSION(ocl, name) \
	((name##_fn)clGetExtensionFunctionAddressForPlatform((ocl)->platform, #name))

static const char source[] =
#include "handover.cl.h"
	;

/* What goes from one process to the other. */
struct files {
	int dma_buf;
	int sync_file;
};

static cl_kernel open_device(struct ocl *ocl, const char *kernel)
{
	char extensions[4096];

	ocl_open(ocl);
	OCL_CHECK(clGetDeviceInfo(ocl->device, CL_DEVICE_EXTENSIONS, sizeof(extensions), extensions,
				  NULL));
	if (!strstr(extensions, "cl_khr_external_memory_dma_buf") ||
	    !strstr(extensions, "cl_khr_external_semaphore_sync_fd"))
		errx(EXIT_FAILURE, "%s has no dma-bufs or sync_files; use 'ferry run --vm'",
		     ocl->name);
	return ocl_kernel(ocl_build(ocl, source, NULL), kernel);
}

/* OpenCL only imports. Any driver's dma-buf would do, such as a camera's. */
static int make_dma_buf(void)
{
	struct accel_context *context;
	struct accel_device *device;
	struct accel_buffer *buffer;
	int fd;

	if (accel_device_open(0, &device) || accel_context_create(device, &context) ||
	    accel_buffer_create(context, BYTES, ACCEL_BUFFER_HOST, &buffer))
		errx(EXIT_FAILURE, "%s", accel_last_error());
	fd = accel_buffer_export(buffer);
	if (fd < 0)
		errx(EXIT_FAILURE, "%s", accel_last_error());
	accel_buffer_destroy(buffer);
	accel_context_destroy(context);
	accel_device_close(device);
	return fd;
}

/* This takes the descriptor over. */
static cl_mem import(const struct ocl *ocl, int dma_buf, cl_mem_flags flags)
{
	const cl_mem_properties properties[] = { CL_EXTERNAL_MEMORY_HANDLE_DMA_BUF_KHR, dma_buf,
						 0 };
	cl_int error;
	cl_mem buffer = clCreateBufferWithProperties(ocl->context, properties, flags, BYTES, NULL,
						     &error);

	ocl_check(error, "clCreateBufferWithProperties");
	return buffer;
}

static cl_semaphore_khr make_semaphore(const struct ocl *ocl, cl_semaphore_properties_khr name,
				       cl_semaphore_properties_khr value)
{
	/* The value may be a list, which needs a 0 of its own. */
	const cl_semaphore_properties_khr properties[] = {
		CL_SEMAPHORE_TYPE_KHR, CL_SEMAPHORE_TYPE_BINARY_KHR, name, value, 0, 0
	};
	cl_int error;
	cl_semaphore_khr semaphore = EXTENSION(ocl, clCreateSemaphoreWithPropertiesKHR)(
		ocl->context, properties, &error);

	ocl_check(error, "clCreateSemaphoreWithPropertiesKHR");
	return semaphore;
}

/* A dma-buf belongs to OpenCL from an acquire to a release. */
static void enqueue_kernel(const struct ocl *ocl, cl_kernel kernel, cl_mem shared, size_t items)
{
	OCL_ARG(kernel, 0, shared);
	OCL_CHECK(EXTENSION(ocl, clEnqueueAcquireExternalMemObjectsKHR)(ocl->queue, 1, &shared, 0,
									NULL, NULL));
	OCL_CHECK(clEnqueueNDRangeKernel(ocl->queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL));
	OCL_CHECK(EXTENSION(ocl, clEnqueueReleaseExternalMemObjectsKHR)(ocl->queue, 1, &shared, 0,
									NULL, NULL));
}

/* Send the descriptors through a socket, or receive them. */
static void pass(int socket, struct files *files, bool sending)
{
	union {
		struct cmsghdr header;
		char room[CMSG_SPACE(sizeof(*files))];
	} control = { .header = { CMSG_LEN(sizeof(*files)), SOL_SOCKET, SCM_RIGHTS } };
	struct msghdr message = { .msg_iov = &(struct iovec){ &(char){ 0 }, 1 },
				  .msg_iovlen = 1,
				  .msg_control = &control,
				  .msg_controllen = sizeof(control) };

	memcpy(CMSG_DATA(&control.header), files, sizeof(*files));
	if ((sending ? sendmsg(socket, &message, MSG_NOSIGNAL) : recvmsg(socket, &message, 0)) != 1)
		errx(EXIT_FAILURE, "the other process has gone");
	memcpy(files, CMSG_DATA(&control.header), sizeof(*files));
}

static void produce(int socket)
{
	struct ocl ocl;
	cl_kernel kernel = open_device(&ocl, "produce");
	cl_semaphore_khr done = make_semaphore(&ocl, CL_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR,
					       CL_SEMAPHORE_HANDLE_SYNC_FD_KHR);
	struct files files = { .dma_buf = make_dma_buf() };

	enqueue_kernel(&ocl, kernel, import(&ocl, dup(files.dma_buf), CL_MEM_WRITE_ONLY), COUNT);
	OCL_CHECK(EXTENSION(&ocl, clEnqueueSignalSemaphoresKHR)(ocl.queue, 1, &done, NULL, 0, NULL,
								NULL));
	OCL_CHECK(EXTENSION(&ocl, clGetSemaphoreHandleForTypeKHR)(done, ocl.device,
								  CL_SEMAPHORE_HANDLE_SYNC_FD_KHR,
								  sizeof(int), &files.sync_file,
								  NULL));
	pass(socket, &files, true);

	/* A process takes its unfinished work with it when it ends. */
	OCL_CHECK(clFinish(ocl.queue));
}

static bool consume(int socket)
{
	static cl_uint odd[COUNT - 1];
	struct files files = { 0 };
	struct ocl ocl;
	cl_kernel kernel = open_device(&ocl, "consume");
	cl_mem result = ocl_buffer(&ocl, sizeof(odd), NULL);
	cl_semaphore_khr ready;
	size_t right = 0;

	pass(socket, &files, false);
	ready = make_semaphore(&ocl, CL_SEMAPHORE_HANDLE_SYNC_FD_KHR, files.sync_file);
	OCL_CHECK(EXTENSION(&ocl, clEnqueueWaitSemaphoresKHR)(ocl.queue, 1, &ready, NULL, 0, NULL,
							      NULL));
	OCL_ARG(kernel, 1, result);
	enqueue_kernel(&ocl, kernel, import(&ocl, files.dma_buf, CL_MEM_READ_ONLY), COUNT - 1);

	/* Only now does the host wait. If the producer's work has failed, so does this read. */
	OCL_CHECK(clEnqueueReadBuffer(ocl.queue, result, CL_TRUE, 0, sizeof(odd), odd, 0, NULL,
				      NULL));
	for (size_t i = 0; i < COUNT - 1; i++)
		right += odd[i] == 2 * i + 1;
	printf("%zu of %lu results are right\n", right, COUNT - 1);
	return right == COUNT - 1;
}

int main(void)
{
	int sockets[2], status;
	pid_t consumer;

	if (socketpair(AF_UNIX, SOCK_STREAM, 0, sockets))
		err(EXIT_FAILURE, "socketpair");
	consumer = fork();
	if (consumer < 0)
		err(EXIT_FAILURE, "fork");
	close(sockets[!consumer]);
	if (!consumer)
		return consume(sockets[0]) ? EXIT_SUCCESS : EXIT_FAILURE;

	produce(sockets[1]);
	return waitpid(consumer, &status, 0) == consumer && !status ? EXIT_SUCCESS : EXIT_FAILURE;
}
