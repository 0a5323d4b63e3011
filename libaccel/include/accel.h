/* SPDX-License-Identifier: MIT */
#ifndef ACCEL_H
#define ACCEL_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * DOC: Conventions
 *
 * A call that can fail returns a negative errno, changes nothing, and leaves a
 * sentence for accel_last_error(). Every call is thread-safe, on any object.
 * A child of fork() must not use the objects that it inherits. It may release
 * them, as exit handlers do, which leaves its parent's untouched.
 *
 * Objects may be released in any order: each keeps alive what it needs, and so
 * does each job. Releasing NULL does nothing.
 *
 * A structure that may grow is passed with its size. Fields are only appended,
 * and zero always keeps the old meaning, so zero what you do not set. A field
 * that the library does not know reads as zero, and gives -E2BIG if set.
 */

struct accel_device;
struct accel_context;
struct accel_buffer;
struct accel_image;
struct accel_kernel;
struct accel_queue;

/**
 * typedef accel_event - Stands for the end of one or more jobs. NULL is the zero event.
 *
 * Every call that starts a job takes a pointer to an event, with OpenCL's rule
 * for async_work_group_copy(). A zero event is replaced by a new one. A live
 * event is left unchanged, and now covers the new job too, whatever its queue
 * or device. A NULL pointer asks for no event.
 */
typedef struct accel_event_object * /* opaque */ accel_event;

/**
 * accel_last_error() - Say why this thread's last failed call failed, and what mends it.
 *
 * Return: One line with no newline, valid until the thread's next libaccel call.
 */
const char *accel_last_error(void);

/**
 * enum accel_backend - How devices are reached.
 * @ACCEL_BACKEND_DRM: Through the kernel's driver, at /dev/accel.
 * @ACCEL_BACKEND_EMBEDDED: As models inside this process.
 */
enum accel_backend {
	ACCEL_BACKEND_DRM,
	ACCEL_BACKEND_EMBEDDED,
};

/**
 * enum accel_dma - When a core's DMA unit makes a copy.
 * @ACCEL_DMA_ASYNC: Beside the core.
 * @ACCEL_DMA_DEFERRED: At its wait, and never sooner.
 * @ACCEL_DMA_BLOCKING: At once, while the core stands still.
 */
enum accel_dma {
	ACCEL_DMA_ASYNC,
	ACCEL_DMA_DEFERRED,
	ACCEL_DMA_BLOCKING,
};

#define ACCEL_NAME_SIZE 64

/**
 * struct accel_settings - The FERRY_* variables, parsed.
 * @scratchpad_bytes: FERRY_SCRATCHPAD, or 0 for the model's default.
 * @memory_bytes: FERRY_MEMORY, or 0 for the model's default.
 * @backend: FERRY_BACKEND, an &enum accel_backend; drm by default.
 * @devices: FERRY_DEVICES; by default one for each chip.
 * @cores: FERRY_CORES, or 0 for the model's default.
 * @dma: FERRY_DMA, an &enum accel_dma; async by default.
 * @dma_latency_ns: FERRY_DMA_LATENCY, or 0.
 * @dma_bandwidth_mbps: FERRY_DMA_BANDWIDTH in 10^6 bytes a second, or 0 for no limit.
 * @timeout_ms: FERRY_TIMEOUT, which is given in seconds; 10 s by default. With
 *	0 there is no watchdog.
 * @spmd: FERRY_SPMD, as 0 or 1.
 * @cpu: FERRY_CPU, the cores' LLVM CPU name, or empty for the best that the host runs.
 * @context_memory_bytes: FERRY_CONTEXT_MEMORY, rounded down to MiB, or 0 for no limit.
 *
 * FERRY_CHIP names a chip file, and FERRY_SET holds settings such as
 * "chip.cores=4;dma.latency=1us" that override it. They fill in those of the
 * chip's fields whose own variable is unset. FERRY_CHIP may list a chip for each
 * device, apart by commas. The fields then describe the first.
 */
struct accel_settings {
	uint64_t scratchpad_bytes;
	uint64_t memory_bytes;
	uint32_t backend;
	uint32_t devices;
	uint32_t cores;
	uint32_t dma;
	uint32_t dma_latency_ns;
	uint32_t dma_bandwidth_mbps;
	uint32_t timeout_ms;
	uint32_t spmd;
	char cpu[ACCEL_NAME_SIZE];
	uint64_t context_memory_bytes;
};

/**
 * accel_settings_get() - Parse the FERRY_* variables. An empty one counts as unset.
 * @settings: Takes the values.
 * @size: The size of @settings, from sizeof.
 *
 * Return: 0, or -EINVAL with a message that names the variable.
 */
int accel_settings_get(struct accel_settings *settings, size_t size);

/**
 * accel_settings_set() - Check a value, and put it in the environment.
 * @variable: One of the names in &struct accel_settings, such as "FERRY_CORES" or
 *	"FERRY_CHIP".
 * @value: The text, as a user typed it.
 *
 * This is setenv(), so it alone is not thread-safe. Embedded devices take
 * their settings when they are opened.
 *
 * Return: 0, -ENOENT for an unknown name, or -EINVAL with a message about the
 * value alone, before which the caller can put its own option's name.
 */
int accel_settings_set(const char *variable, const char *value);

/**
 * accel_parse_size() - Parse a size such as 65536, 64k, 64 KiB or 1.5G.
 * @text: The text. Case and surrounding blanks are ignored, and K, M, G and T
 *	are powers of 1024 whether or not B or iB follows.
 * @bytes: Takes the size.
 *
 * Return: 0 or -EINVAL.
 */
int accel_parse_size(const char *text, uint64_t *bytes);

/**
 * struct accel_device_info - What a device has, and its limits.
 * @name: The product's name.
 * @path: Its node, such as /dev/accel/accel0, or "embedded:0".
 * @triple: The cores' instruction set, as an LLVM triple.
 * @cpu: Their LLVM CPU name.
 * @memory_bytes: Device memory, shared by all contexts.
 * @max_buffer_bytes: The largest device buffer.
 * @backend: An &enum accel_backend.
 * @cores: The number of cores.
 * @scratchpad_bytes: Each core's scratchpad.
 * @copy_engines: The number of copy engines.
 * @dma: An &enum accel_dma.
 * @dma_latency_ns: The least time that a core's copy takes, or 0.
 * @dma_bandwidth_mbps: Each DMA unit's rate in 10^6 bytes a second, or 0 for no limit.
 * @timeout_ms: How long a job may run with no progress, or 0 for ever.
 * @max_contexts: Contexts on the device.
 * @max_queues: Queues in a context.
 * @max_jobs_in_flight: Jobs that a queue hands to the device at a time. libaccel
 *	holds further ones back until there is room.
 * @max_args_bytes: A launch's arguments. For a kernel, a pointer counts as 8
 *	bytes and padding between arguments does not count.
 * @max_group_size: Work-items in a group.
 * @max_pattern_bytes: A fill's pattern.
 * @context_memory_bytes: The device memory that one context may have, or 0 for all of it.
 * @chip: The name of the chip file that describes it, or empty.
 * @clock_hz: The cores' clock. If it is 0 there is no chip time, and the fields
 *	from here to @lanes do not apply.
 * @cache_bytes: Each core's cache of device memory, or 0 for none.
 * @burst_bytes: The least that an access to device memory moves, and a cache line.
 * @memory_latency_ns: What a core's own access waits, if it misses.
 * @memory_bandwidth_mbps: The rate that all cores share, or 0 for no limit.
 * @dma_setup_ns: What starting a copy costs a core.
 * @lanes: The elements that a core works on at once.
 * @pointer_bits: The size of the cores' pointers, and of their size_t: 32 or 64.
 * @reserved: Zero.
 * @host_line_bytes: While a job writes part of a host buffer, the CPU must not
 *	write the rest of an aligned block of this size. It is a cache line where
 *	the device's bus is not coherent, and 1 elsewhere. It does not concern
 *	accel_host(), nor bytes outside the buffer.
 */
struct accel_device_info {
	char name[ACCEL_NAME_SIZE];
	char path[ACCEL_NAME_SIZE];
	char triple[ACCEL_NAME_SIZE];
	char cpu[ACCEL_NAME_SIZE];
	uint64_t memory_bytes;
	uint64_t max_buffer_bytes;
	uint32_t backend;
	uint32_t cores;
	uint32_t scratchpad_bytes;
	uint32_t copy_engines;
	uint32_t dma;
	uint32_t dma_latency_ns;
	uint32_t dma_bandwidth_mbps;
	uint32_t timeout_ms;
	uint32_t max_contexts;
	uint32_t max_queues;
	uint32_t max_jobs_in_flight;
	uint32_t max_args_bytes;
	uint32_t max_group_size;
	uint32_t max_pattern_bytes;
	uint64_t context_memory_bytes;
	char chip[ACCEL_NAME_SIZE];
	uint64_t clock_hz;
	uint32_t cache_bytes;
	uint32_t burst_bytes;
	uint32_t memory_latency_ns;
	uint32_t memory_bandwidth_mbps;
	uint32_t dma_setup_ns;
	uint32_t lanes;
	uint32_t pointer_bits;
	uint32_t reserved;
	uint64_t host_line_bytes;
};

/**
 * accel_device_count() - Count the devices of the back end that FERRY_BACKEND names.
 *
 * Return: At least 1; -ENODEV if there is none; or -EINVAL for a bad setting.
 */
int accel_device_count(void);

/**
 * accel_device_open() - Open a device.
 * @index: From 0 to below accel_device_count().
 * @device: Takes the device. Opening an embedded device again gives the same chip.
 *
 * Return: 0, -ENODEV, -EACCES, or -EINVAL for a bad setting.
 */
int accel_device_open(unsigned int index, struct accel_device **device);

/**
 * accel_device_close() - Release a device.
 * @device: The device.
 */
void accel_device_close(struct accel_device *device);

/**
 * accel_device_get_info() - Describe a device.
 * @device: The device.
 * @info: Takes the description.
 * @size: The size of @info, from sizeof.
 *
 * Return: 0 or -EINVAL.
 */
int accel_device_get_info(struct accel_device *device, struct accel_device_info *info, size_t size);

/**
 * accel_device_get_time() - Read the clock that stamps the device's jobs.
 * @device: The device.
 * @ns: Takes the time in nanoseconds.
 *
 * Return: 0, or -ENODEV if the device is gone.
 */
int accel_device_get_time(struct accel_device *device, uint64_t *ns);

/**
 * accel_context_create() - Make a context: private memory, and the unit of failure.
 * @device: The device.
 * @context: Takes the context.
 *
 * Any fault fails all of a context's unfinished jobs, and no other context's.
 * The guilty job ends with -EIO or -ETIMEDOUT, and the rest with -ECANCELED.
 * After that the context starts no job: release it and make a new one.
 *
 * Return: 0, -ENOSPC past the device's limit, -ENOMEM or -ENODEV.
 */
int accel_context_create(struct accel_device *device, struct accel_context **context);

/**
 * accel_context_destroy() - Release a context.
 * @context: The context.
 */
void accel_context_destroy(struct accel_context *context);

#define ACCEL_MESSAGE_SIZE 256

/**
 * struct accel_fault - Why a context failed.
 * @address: The address at fault, where the cause has one.
 * @error: 0 if the context is healthy, -EIO for a fault, -ETIMEDOUT for the
 *	watchdog, -ECANCELED if the device was reset, or -ENODEV if it is gone.
 * @cause: The chip's own code, an &enum ferry_cause of ferry_hw.h.
 * @guilty: 1 if the context's own job was to blame, 0 if the device was.
 * @reserved: Zero.
 * @message: The cause in words, with the address, and with the name of the
 *	guilty launch if it had one. Where that stood follows, as far as it fits.
 */
struct accel_fault {
	uint64_t address;
	int32_t error;
	uint32_t cause;
	uint32_t guilty;
	uint32_t reserved;
	char message[ACCEL_MESSAGE_SIZE];
};

/**
 * accel_context_get_fault() - Ask whether a context has failed, and why.
 * @context: The context.
 * @fault: Takes the answer.
 * @size: The size of @fault, from sizeof.
 *
 * Return: 0, whether or not it has failed, or -EINVAL.
 */
int accel_context_get_fault(struct accel_context *context, struct accel_fault *fault, size_t size);

/**
 * accel_context_get_report() - Say in full why a context has failed.
 * @context: The context.
 *
 * The first line gives the cause. If a launch was to blame, indented lines
 * follow: the work-group, the source line and its callers, and the nearest
 * buffer; or after a timeout, where each core stood. The wording may change.
 *
 * Return: Text that lasts as long as the context; empty if it has not failed.
 */
const char *accel_context_get_report(struct accel_context *context);

/* Host memory that the program can map, and that copies reach but kernels do not. */
#define ACCEL_BUFFER_HOST (1U << 0)
/* The device only reads it. For accel_buffer_from_pointer(). */
#define ACCEL_BUFFER_READ_ONLY (1U << 1)

/**
 * accel_buffer_create() - Allocate zeroed memory, on the device by default.
 * @context: The context.
 * @size: At least 1.
 * @flags: 0 or ACCEL_BUFFER_HOST.
 * @buffer: Takes the buffer, which starts on a page.
 *
 * Return: 0, -EINVAL, or -ENOMEM, after which the context goes on working.
 */
int accel_buffer_create(struct accel_context *context, uint64_t size, uint32_t flags,
			struct accel_buffer **buffer);

/**
 * accel_buffer_from_pointer() - Pin the program's own memory as a host buffer.
 * @context: The context.
 * @pointer: Of any alignment. It must stay mapped while jobs use the buffer.
 * @size: At least 1.
 * @flags: 0 or ACCEL_BUFFER_READ_ONLY.
 * @buffer: Takes the buffer.
 *
 * This saves pinning the memory again for each copy. For one copy, or past the
 * limit on pinned memory, use accel_host().
 *
 * Return: 0, -EINVAL, -EFAULT, or -ENOMEM past RLIMIT_MEMLOCK.
 */
int accel_buffer_from_pointer(struct accel_context *context, void *pointer, uint64_t size,
			      uint32_t flags, struct accel_buffer **buffer);

/**
 * accel_buffer_import() - Use a dma-buf as a host buffer. Jobs obey its implicit fences.
 * @context: The context.
 * @fd: The dma-buf, which remains the caller's to close.
 * @buffer: Takes the buffer.
 *
 * Return: 0, -EBADF or -EINVAL; or -EOPNOTSUPP on the embedded back end, and for a
 * dma-buf that cannot be kept in step with the bus's bounce buffers or caches.
 */
int accel_buffer_import(struct accel_context *context, int fd, struct accel_buffer **buffer);

/**
 * accel_buffer_export() - Share an ACCEL_BUFFER_HOST buffer as a dma-buf.
 * @buffer: The buffer.
 *
 * Its jobs become the dma-buf's implicit fences, those that have been started
 * too. So the call first waits until any that libaccel holds back has been handed
 * to the driver. A later job is a fence from the time that it is handed over.
 *
 * Return: A close-on-exec descriptor; -EINVAL for another kind of buffer; -EBUSY
 * while a job that is long-running, or waits for one, uses it; or
 * -EOPNOTSUPP on the embedded back end.
 */
int accel_buffer_export(struct accel_buffer *buffer);

/**
 * accel_buffer_map() - Get a pointer to a host buffer. It is coherent with the device.
 * @buffer: The buffer.
 * @pointer: Takes the pointer, which is valid until the buffer is released.
 *
 * Return: 0, -ENOMEM, or -EINVAL for device memory.
 */
int accel_buffer_map(struct accel_buffer *buffer, void **pointer);

/**
 * accel_buffer_salvage() - Read device memory of a context that has failed.
 * @buffer: A device buffer.
 * @offset: The first byte to read.
 * @to: Where the bytes go.
 * @size: How many they are.
 *
 * A failed context starts no copy. This reads a buffer as the context's jobs
 * left it, such as the print log of the launch that faulted.
 *
 * Return: 0; -EINVAL; -EFAULT; -EBUSY if the context has not failed; -ENODATA if
 * the memory was lost to a reset or a suspend; -ENOMEM; or -ENODEV.
 */
int accel_buffer_salvage(struct accel_buffer *buffer, uint64_t offset, void *to, uint64_t size);

/**
 * accel_buffer_address() - Get a buffer's address in its context.
 * @buffer: The buffer.
 *
 * Return: The address. For device memory, it is the pointer that kernels use.
 */
uint64_t accel_buffer_address(const struct accel_buffer *buffer);

/**
 * accel_buffer_size() - Get a buffer's size.
 * @buffer: The buffer.
 *
 * Return: The size in bytes.
 */
uint64_t accel_buffer_size(const struct accel_buffer *buffer);

/**
 * accel_buffer_destroy() - Release a buffer. Its memory outlasts the jobs that name it.
 * @buffer: The buffer.
 */
void accel_buffer_destroy(struct accel_buffer *buffer);

/**
 * accel_image_create() - Put a kernel image on the device, and wait until it is there.
 * @context: The context.
 * @data: The image: what "ferry compile" wrote, or any file in the format of
 *	ferry_core.h. It is copied.
 * @size: Its size.
 * @image: Takes the image.
 *
 * Its kernels share one set of the source's program-scope and static variables.
 * Those get their initial values now, and last until the image is gone.
 *
 * Return: 0; -EINVAL if this device's cores could not load or run it, after
 * which the context goes on working; -EFAULT; -ENOMEM; or -ECANCELED if the
 * context has failed.
 */
int accel_image_create(struct accel_context *context, const void *data, size_t size,
		       struct accel_image **image);

/**
 * accel_image_destroy() - Release an image. It outlasts its kernels and launches.
 * @image: The image.
 */
void accel_image_destroy(struct accel_image *image);

/**
 * accel_image_kernel_name() - List an image's kernels.
 * @image: The image.
 * @index: From 0 upwards.
 *
 * Return: A name that is valid until @image is released, or NULL after the last.
 */
const char *accel_image_kernel_name(const struct accel_image *image, unsigned int index);

/**
 * accel_kernel_create() - Find a kernel in an image, with none of its arguments set.
 * @image: An image from "ferry compile".
 * @name: The kernel's name in the source.
 * @kernel: Takes the kernel.
 *
 * A kernel keeps its arguments from one launch to the next. Making one does not
 * involve the device and is cheap, so threads that launch with different
 * arguments should each make their own.
 *
 * Return: 0; -ENOENT, with a message that lists the kernels there are; -ENOSPC
 * if its arguments take more than the device's max_args_bytes; -EINVAL or -ENOMEM.
 */
int accel_kernel_create(struct accel_image *image, const char *name, struct accel_kernel **kernel);

/**
 * accel_kernel_destroy() - Release a kernel, and its hold on buffers. Its launches go on.
 * @kernel: The kernel.
 */
void accel_kernel_destroy(struct accel_kernel *kernel);

/**
 * struct accel_kernel_info - What a kernel needs. The pointers last as long as the kernel.
 * @name: Its name.
 * @formats: The table that gives a meaning to its printf records, or NULL if it
 *	does not call printf().
 * @scratchpad_bytes: What a group needs, with the local arguments that are set.
 * @local_size: The only local size that it runs with, or zeros if it takes any.
 * @arg_count: The number of its arguments.
 * @format_bytes: The size of @formats.
 * @flags: The ACCEL_LAUNCH_* flags that its launches get.
 */
struct accel_kernel_info {
	const char *name;
	const char *formats;
	uint64_t scratchpad_bytes;
	uint32_t local_size[3];
	uint32_t arg_count;
	uint32_t format_bytes;
	uint32_t flags;
};

/**
 * accel_kernel_get_info() - Describe a kernel.
 * @kernel: The kernel.
 * @info: Takes the description.
 * @size: The size of @info, from sizeof.
 *
 * Return: 0 or -EINVAL.
 */
int accel_kernel_get_info(struct accel_kernel *kernel, struct accel_kernel_info *info, size_t size);

/**
 * enum accel_arg_kind - What a kernel's argument is, and so which call sets it.
 * @ACCEL_ARG_VALUE: A scalar, vector or structure: accel_kernel_set_value().
 * @ACCEL_ARG_BUFFER: A global or constant pointer: accel_kernel_set_buffer().
 * @ACCEL_ARG_LOCAL: A local pointer: accel_kernel_set_local().
 * @ACCEL_ARG_PICTURE: An OpenCL image, such as image2d_t. The OpenCL device sets
 *	it with accel_kernel_set_value(), in the layout of its built-in library.
 * @ACCEL_ARG_SAMPLER: A sampler_t, likewise.
 */
enum accel_arg_kind {
	ACCEL_ARG_VALUE,
	ACCEL_ARG_BUFFER,
	ACCEL_ARG_LOCAL,
	ACCEL_ARG_PICTURE,
	ACCEL_ARG_SAMPLER,
};

/**
 * struct accel_arg_info - One argument of a kernel.
 * @name: Its name in the source. It lasts as long as the kernel.
 * @kind: An &enum accel_arg_kind.
 * @bytes: The size that accel_kernel_set_value() takes, or 0 for a pointer.
 */
struct accel_arg_info {
	const char *name;
	uint32_t kind;
	uint32_t bytes;
};

/**
 * accel_kernel_get_arg_info() - Describe an argument.
 * @kernel: The kernel.
 * @index: From 0 to below its arg_count.
 * @info: Takes the description.
 * @size: The size of @info, from sizeof.
 *
 * Return: 0 or -EINVAL.
 */
int accel_kernel_get_arg_info(struct accel_kernel *kernel, unsigned int index,
			      struct accel_arg_info *info, size_t size);

/**
 * accel_kernel_set_value() - Set an argument that is passed by value.
 * @kernel: The kernel.
 * @index: The argument's position, from 0.
 * @value: Its bytes. They are copied at once.
 * @size: The size of its type in OpenCL C, where a long has 8 bytes and a
 *	vector of three is as large as one of four.
 *
 * Return: 0, or -EINVAL for a wrong index, kind or size.
 */
int accel_kernel_set_value(struct accel_kernel *kernel, unsigned int index, const void *value,
			   size_t size);

/**
 * accel_kernel_set_buffer() - Set a global or constant pointer.
 * @kernel: The kernel.
 * @index: The argument's position, from 0.
 * @buffer: Device memory of the image's context, or NULL for a null pointer.
 *	The kernel keeps it alive until this argument is set again, and each
 *	launch does until it ends.
 * @offset: Where in @buffer it points, in bytes. It must be aligned for the type.
 *
 * Return: 0, or -EINVAL for a wrong index, kind, buffer or offset.
 */
int accel_kernel_set_buffer(struct accel_kernel *kernel, unsigned int index,
			    struct accel_buffer *buffer, uint64_t offset);

/**
 * accel_kernel_set_local() - Give a local pointer its part of each group's scratchpad.
 * @kernel: The kernel.
 * @index: The argument's position, from 0.
 * @bytes: At least 1. Whether all of them fit is checked at the launch.
 *
 * Return: 0, or -EINVAL for a wrong index, kind or size.
 */
int accel_kernel_set_local(struct accel_kernel *kernel, unsigned int index, uint64_t bytes);

/**
 * accel_queue_create() - Make a queue. Its jobs run in order, beside other queues'.
 * @context: The context.
 * @queue: Takes the queue.
 *
 * Return: 0, -ENOSPC past the device's limit, or -ENOMEM.
 */
int accel_queue_create(struct accel_context *context, struct accel_queue **queue);

/* Its launches give way to other queues', between work-groups. */
#define ACCEL_QUEUE_LOW_PRIORITY (1U << 0)
/* Other queues' launches give way to its own. The drm back end wants CAP_SYS_NICE. */
#define ACCEL_QUEUE_HIGH_PRIORITY (1U << 1)
/* Its jobs have no time limit, so a kernel may run until it is told to stop. */
#define ACCEL_QUEUE_LONG_RUNNING (1U << 2)

/**
 * accel_queue_create_with_flags() - Make a queue that has a priority, or is long-running.
 * @context: The context.
 * @flags: ACCEL_QUEUE_LONG_RUNNING, and at most one of ACCEL_QUEUE_LOW_PRIORITY
 *	and ACCEL_QUEUE_HIGH_PRIORITY.
 * @queue: Takes the queue.
 *
 * A long-running queue's events work like any others, but they never become the
 * kernel's fences: accel_event_export() gives no sync_file for them, and the
 * queue's jobs cannot use a dma-buf. Nothing ends a job of it that hangs, short
 * of the end of the process, and the system cannot suspend while one runs.
 *
 * A context runs one launch at a time. So while the kernel runs, launches of the
 * context's other queues wait, unless a higher priority lets them pass between
 * its groups. One that waits with a shared fence runs out of time, and fails the
 * context.
 *
 * Return: As accel_queue_create(); -EINVAL; -EPERM; or -EOPNOTSUPP if the driver
 * or the chip is too old for @flags.
 */
int accel_queue_create_with_flags(struct accel_context *context, uint32_t flags,
				  struct accel_queue **queue);

/**
 * accel_queue_destroy() - Wait for a queue's jobs, and release it. Its events stay valid.
 * @queue: The queue.
 */
void accel_queue_destroy(struct accel_queue *queue);

/**
 * accel_queue_finish() - Wait for every job that a queue has been given so far.
 * @queue: The queue.
 *
 * Return: 0, or the error of the first job that failed since the last such call.
 */
int accel_queue_finish(struct accel_queue *queue);

/**
 * accel_queue_depend() - Make a queue's next job start after some events.
 * @queue: The queue.
 * @count: The number of events.
 * @events: Events of any queue or device, or imported ones, as they stand now.
 *	They are not released, and zero events are skipped.
 *
 * This does not block. If one of the events fails, that job does not run and
 * ends with -ECANCELED; the jobs after it are only held up.
 *
 * Return: 0, -EINVAL or -ENOMEM.
 */
int accel_queue_depend(struct accel_queue *queue, size_t count, const accel_event *events);

/**
 * accel_batch_begin() - Collect a queue's next jobs, to hand them over together.
 * @queue: The queue.
 *
 * A batch shares system calls and interrupts. Batches nest. Whatever needs a
 * collected job to run, such as a wait or a dependency, hands it over early.
 */
void accel_batch_begin(struct accel_queue *queue);

/**
 * accel_batch_end() - End a batch. The outermost end hands its jobs over.
 * @queue: The queue.
 *
 * Return: 0, or -EINVAL if no batch is open.
 */
int accel_batch_end(struct accel_queue *queue);

/**
 * struct accel_place - One end of a copy. Make it with accel_at() or accel_host().
 * @buffer: A buffer of the queue's context, or NULL for plain host memory.
 * @offset: The offset in the buffer, or the host address.
 */
struct accel_place {
	struct accel_buffer *buffer;
	uint64_t offset;
};

/**
 * accel_at() - Name a place in a buffer.
 * @buffer: The buffer.
 * @offset: The offset in bytes.
 *
 * Return: The place.
 */
static inline struct accel_place accel_at(struct accel_buffer *buffer, uint64_t offset)
{
	struct accel_place place = { buffer, offset };

	return place;
}

/**
 * accel_host() - Name a place in the program's own memory.
 * @pointer: Of any alignment. Leave the memory alone until the job has ended.
 *
 * libaccel pins the memory for the job. Past RLIMIT_MEMLOCK it stages the data
 * in pipelined chunks instead, so there is no limit on size.
 *
 * Return: The place.
 */
static inline struct accel_place accel_host(const void *pointer)
{
	return accel_at(NULL, (uintptr_t)pointer);
}

/**
 * struct accel_shape - A strided, 2D or 3D transfer. If any count is 0, nothing moves.
 * @line_bytes: The bytes in a line. A strided copy has a line for each element.
 * @lines: The lines in a plane.
 * @planes: The planes.
 * @src_line_pitch: The bytes from one source line's start to the next.
 * @src_plane_pitch: The bytes from one source plane's start to the next.
 * @dst_line_pitch: As @src_line_pitch, for the destination.
 * @dst_plane_pitch: As @src_plane_pitch, for the destination.
 *
 * Where the bytes written overlap each other or the source, their value is
 * undefined. A shape that writes more bytes than it spans is refused.
 */
struct accel_shape {
	uint64_t line_bytes;
	uint64_t lines;
	uint64_t planes;
	uint64_t src_line_pitch;
	uint64_t src_plane_pitch;
	uint64_t dst_line_pitch;
	uint64_t dst_plane_pitch;
};

/**
 * accel_async_copy() - Start a copy on a copy engine.
 * @queue: The queue.
 * @dst: Where to write.
 * @src: Where to read.
 * @size: The bytes to copy.
 * @event: The event to make or extend; see &typedef accel_event.
 *
 * Return: 0; -EINVAL for a range outside its buffer, or another context's
 * buffer; -EFAULT for unmapped host memory; -EACCES for a read-only
 * destination; -ENOMEM; or -ECANCELED if the context is known to have failed.
 */
int accel_async_copy(struct accel_queue *queue, struct accel_place dst, struct accel_place src,
		     uint64_t size, accel_event *event);

/**
 * accel_async_copy_3d() - Start a strided, 2D or 3D copy, as one descriptor.
 * @queue: The queue.
 * @dst: The first byte to write.
 * @src: The first byte to read.
 * @shape: The shape.
 * @event: The event to make or extend.
 *
 * Return: As accel_async_copy().
 */
int accel_async_copy_3d(struct accel_queue *queue, struct accel_place dst, struct accel_place src,
			const struct accel_shape *shape, accel_event *event);

/**
 * accel_async_fill() - Start filling memory with a pattern.
 * @queue: The queue.
 * @dst: Where to write.
 * @pattern: The bytes to repeat. They are copied at once.
 * @pattern_bytes: From 1 to the device's max_pattern_bytes.
 * @size: The bytes to write.
 * @event: The event to make or extend.
 *
 * Return: As accel_async_copy().
 */
int accel_async_fill(struct accel_queue *queue, struct accel_place dst, const void *pattern,
		     size_t pattern_bytes, uint64_t size, accel_event *event);

/**
 * accel_async_fill_3d() - Start a strided, 2D or 3D fill.
 * @queue: The queue.
 * @dst: The first byte to write.
 * @pattern: The bytes to repeat. They start afresh on each line.
 * @pattern_bytes: From 1 to the device's max_pattern_bytes.
 * @shape: The shape. Its source pitches are ignored.
 * @event: The event to make or extend.
 *
 * Return: As accel_async_copy().
 */
int accel_async_fill_3d(struct accel_queue *queue, struct accel_place dst, const void *pattern,
			size_t pattern_bytes, const struct accel_shape *shape, accel_event *event);

/* The entry point runs once for each work-item, and not once for each group. */
#define ACCEL_LAUNCH_SPMD (1U << 0)
/* Floating-point arithmetic takes denormal numbers as zero, and gives none. */
#define ACCEL_LAUNCH_FLUSH_DENORMALS (1U << 1)

/**
 * struct accel_launch - A kernel to run. All of it is copied when the job is started.
 * @image: The image that holds the kernel.
 * @name: The kernel's name, for fault messages and traces, or NULL.
 * @args: The argument block, as ferry_core.h lays it out.
 * @buffers: Device buffers to keep alive until the launch ends. May be NULL.
 * @print: A device buffer that takes printf records, or NULL.
 * @findings: A device buffer that takes the checker's records, or NULL.
 * @entry: The entry point's offset in the loaded image.
 * @groups: The work-groups in each dimension. If any is 0, nothing runs.
 * @global_offset: The first global id in each dimension.
 * @stack_bytes: The stack that one call of the entry point needs.
 * @local_size: A group's work-items in each dimension.
 * @dimensions: From 1 to 3. The arrays' further elements are ignored.
 * @args_bytes: The size of @args.
 * @buffer_count: The length of @buffers.
 * @scratchpad_bytes: The scratchpad that a group needs.
 * @flags: ACCEL_LAUNCH_*.
 * @last_size: The work-items of the last groups in each dimension, if those are
 *	fewer than @local_size; otherwise 0.
 * @reserved: Zero.
 */
struct accel_launch {
	struct accel_image *image;
	const char *name;
	const void *args;
	struct accel_buffer *const *buffers;
	struct accel_buffer *print;
	struct accel_buffer *findings;
	uint64_t entry;
	uint64_t groups[3];
	uint64_t global_offset[3];
	uint64_t stack_bytes;
	uint32_t local_size[3];
	uint32_t dimensions;
	uint32_t args_bytes;
	uint32_t buffer_count;
	uint32_t scratchpad_bytes;
	uint32_t flags;
	uint32_t last_size[3];
	uint32_t reserved;
};

/**
 * accel_async_launch() - Start a kernel. The job ends when its groups' copies have landed.
 * @queue: The queue.
 * @launch: The kernel.
 * @size: The size of @launch, from sizeof.
 * @event: The event to make or extend.
 *
 * This is for entry points that are written by hand. For a kernel from
 * "ferry compile", use accel_async_launch_kernel().
 *
 * Return: 0; -EINVAL; -ENOSPC if it needs more scratchpad than a core has;
 * -ENOMEM; or -ECANCELED if the context is known to have failed.
 */
int accel_async_launch(struct accel_queue *queue, const struct accel_launch *launch, size_t size,
		       accel_event *event);

/* Run a kernel that calls printf() with no print buffer. Those calls print nothing. */
#define ACCEL_GRID_DISCARD_PRINTF (1U << 0)

/**
 * struct accel_grid - The work-items to run a kernel on.
 * @groups: The work-groups in each dimension. If any is 0, nothing runs.
 * @global_offset: The first global id in each dimension.
 * @print: A device buffer that takes printf records, or NULL. It starts with a
 *	&struct ferry_log of ferry_core.h, which the caller has zeroed.
 * @findings: Likewise for the checker's records.
 * @local_size: A group's work-items in each dimension. Zeros stand for the size
 *	that the kernel was compiled for, if it has one.
 * @dimensions: From 1 to 3. The arrays' further elements are ignored.
 * @flags: ACCEL_GRID_*.
 * @reserved: Zero.
 * @last_size: For non-uniform work-groups, the work-items of the last groups in
 *	each dimension; otherwise 0. "ferry compile" allows them with -cl-std=CL3.0,
 *	in kernels that run with any local size.
 * @reserved2: Zero.
 */
struct accel_grid {
	uint64_t groups[3];
	uint64_t global_offset[3];
	struct accel_buffer *print;
	struct accel_buffer *findings;
	uint32_t local_size[3];
	uint32_t dimensions;
	uint32_t flags;
	uint32_t reserved;
	uint32_t last_size[3];
	uint32_t reserved2;
};

/**
 * accel_async_launch_kernel() - Start a kernel, with its arguments as they are now.
 * @queue: A queue of the image's context.
 * @kernel: The kernel. It may be changed, launched again or released at once.
 * @grid: The work-items.
 * @size: The size of @grid, from sizeof.
 * @event: The event to make or extend.
 *
 * The job runs after the queue's earlier jobs. Sharing a buffer with another
 * queue's job does not order the two: accel_queue_depend() does.
 *
 * libaccel does not turn printf records into text. So that no output is lost
 * unnoticed, a kernel that calls printf() is refused unless @grid has a print
 * buffer or ACCEL_GRID_DISCARD_PRINTF.
 *
 * Return: 0; -EINVAL for an argument that is not set, sizes of groups that the
 * kernel was not compiled for, or a bad grid; -ENOSPC if it needs more
 * scratchpad or stack than a core has; -ENOMEM; or -ECANCELED if the context is
 * known to have failed.
 */
int accel_async_launch_kernel(struct accel_queue *queue, struct accel_kernel *kernel,
			      const struct accel_grid *grid, size_t size, accel_event *event);

/**
 * accel_async_marker() - Start an empty job, which ends after the queue's earlier ones.
 * @queue: The queue.
 * @event: The event to make or extend.
 *
 * Return: 0, -ENOMEM, or -ECANCELED if the context is known to have failed.
 */
int accel_async_marker(struct accel_queue *queue, accel_event *event);

/**
 * accel_wait_group_events() - Wait for events, and release them.
 * @count: The number of events.
 * @events: The events. Each is set to zero, even if it failed. Zero events are
 *	skipped, and one that is listed twice is released once.
 *
 * Return: 0, or the error of the first that failed.
 */
int accel_wait_group_events(size_t count, accel_event *events);

#define ACCEL_FOREVER UINT64_MAX

/**
 * accel_wait_all() - Wait for events, and keep them.
 * @count: The number of events.
 * @events: The events. Zero events are skipped.
 * @timeout_ns: How long to wait, or ACCEL_FOREVER.
 *
 * Return: 0; -ETIME if the time ran out; or, once all have ended, the error of
 * the first that failed.
 */
int accel_wait_all(size_t count, const accel_event *events, uint64_t timeout_ns);

/**
 * accel_wait_any() - Wait until one of some events has ended, and keep them all.
 * @count: The number of events.
 * @events: The events. Zero events are skipped, and at least one must be live.
 * @timeout_ns: How long to wait, or ACCEL_FOREVER.
 *
 * Return: The index of one that has ended, well or not; -ETIME; -EINVAL or -ENOMEM.
 */
int accel_wait_any(size_t count, const accel_event *events, uint64_t timeout_ns);

/**
 * accel_event_retain() - Take another reference to an event.
 * @event: The event.
 *
 * Return: @event.
 */
accel_event accel_event_retain(accel_event event);

/**
 * accel_event_release() - Drop a reference to an event without waiting. Its jobs go on.
 * @event: The event.
 */
void accel_event_release(accel_event event);

#define ACCEL_PENDING 1

/**
 * accel_event_status() - Look at an event. This reads memory, and does not ask the driver.
 * @event: The event.
 *
 * Return: ACCEL_PENDING, 0 if all its jobs succeeded, or the error of one that failed.
 */
int accel_event_status(accel_event event);

/**
 * accel_event_get_times() - Read when an event's jobs ran, on their device's clock.
 * @event: The event.
 * @start_ns: Takes the earliest start.
 * @end_ns: Takes the latest end.
 *
 * On a chip with a clock, the launch of a kernel from "ferry compile --chip"
 * takes its time on that chip. The device's clock is put forward to match.
 *
 * Return: 0, -EBUSY if it is pending, or -ENODATA if none of its jobs ran here.
 */
int accel_event_get_times(accel_event event, uint64_t *start_ns, uint64_t *end_ns);

/**
 * typedef accel_callback - Hears that an event has ended.
 * @status: 0, or the error of a job that failed.
 * @data: What was given to accel_event_add_callback().
 */
typedef void (*accel_callback)(int status, void *data);

/**
 * accel_event_add_callback() - Call a function once, when an event as it stands now has ended.
 * @event: The event. It may be released meanwhile.
 * @callback: The function. It runs on a thread of libaccel's, with no lock held,
 *	and never inside this call. It may make any libaccel call, but callbacks
 *	run one at a time, so one that blocks holds up the rest.
 * @data: Its argument.
 *
 * Return: 0, -EINVAL or -ENOMEM.
 */
int accel_event_add_callback(accel_event event, accel_callback callback, void *data);

/**
 * accel_event_export() - Get a descriptor that polls readable once an event has ended.
 * @event: The event, as it stands now. It is not released.
 *
 * On the drm back end this is a sync_file, so the call first waits until any
 * job that libaccel holds back has been handed to the driver. An event that is,
 * or still waits for, a long-running queue's of this process gives another kind
 * of descriptor.
 *
 * Return: A close-on-exec descriptor, -EINVAL, -EMFILE or -ENOMEM.
 */
int accel_event_export(accel_event event);

/**
 * accel_event_import() - Make or extend an event from a descriptor.
 * @fd: Any driver's sync_file, or any process's result of accel_event_export().
 *	It remains the caller's to close.
 * @event: The event to make or extend.
 *
 * Return: 0, -EBADF, -EINVAL for another kind of file, -EMFILE or -ENOMEM.
 */
int accel_event_import(int fd, accel_event *event);

#ifdef __cplusplus
}
#endif

#endif /* ACCEL_H */
