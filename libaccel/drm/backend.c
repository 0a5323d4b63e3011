// SPDX-License-Identifier: MIT
/* Finding the driver's devices, and opening contexts on them. */
#include <fcntl.h>
#include <libudev.h>
#include <stdio.h>
#include <unistd.h>

#include "ferry.h"

/* The kernel's accel class has this many minors. */
#define MAX_NODES 256

/* sysfs lists every device, but a container may have been given the nodes of only some. */
static bool is_ours(struct udev_device *device)
{
	struct udev_device *parent = udev_device_get_parent(device);
	const char *driver = parent ? udev_device_get_driver(parent) : NULL;
	const char *node = udev_device_get_devnode(device);

	return driver && !strcmp(driver, DRM_FERRY_NAME) && node &&
	       (!access(node, F_OK) || errno != ENOENT);
}

static int compare_nodes(const void *a, const void *b)
{
	return strverscmp(a, b);
}

/* Count the devices, and put the node of number @index in @path, if there is one. */
static int find_nodes(unsigned int index, char path[ACCEL_NAME_SIZE])
{
	char nodes[MAX_NODES][ACCEL_NAME_SIZE];
	struct udev *udev = udev_new();
	struct udev_enumerate *scan = udev_enumerate_new(udev);
	struct udev_list_entry *entry;
	unsigned int count = 0;

	udev_enumerate_add_match_subsystem(scan, "accel");
	udev_enumerate_scan_devices(scan);
	for (entry = udev_enumerate_get_list_entry(scan); entry && count < MAX_NODES;
	     entry = udev_list_entry_get_next(entry)) {
		struct udev_device *device =
			udev_device_new_from_syspath(udev, udev_list_entry_get_name(entry));

		if (device && is_ours(device))
			snprintf(nodes[count++], ACCEL_NAME_SIZE, "%s",
				 udev_device_get_devnode(device));
		udev_device_unref(device);
	}
	udev_enumerate_unref(scan);
	udev_unref(udev);

	if (!count && lacks_descriptors())
		return fail(-EMFILE, NO_DESCRIPTORS);
	if (!count)
		return fail(
			-ENODEV,
			"no Ferry device in /dev/accel; load the driver (modprobe ferry), or use the model: ferry run [--vm] -- PROGRAM");
	qsort(nodes, count, ACCEL_NAME_SIZE, compare_nodes);
	if (index < count)
		memcpy(path, nodes[index], ACCEL_NAME_SIZE);
	return (int)count;
}

static int device_count(const struct accel_settings *settings)
{
	return find_nodes(MAX_NODES, NULL);
}

static int open_node(const char *path, int mode)
{
	int fd = open(path, mode | O_CLOEXEC);

	if (fd >= 0)
		return fd;
	if (errno == EMFILE)
		return fail(-EMFILE, "cannot open %s: " NO_DESCRIPTORS, path);
	if (errno == EACCES)
		return fail(-EACCES, "no permission to open %s; join the render group", path);
	if (errno == ENOSPC)
		return fail(-ENOSPC, "all contexts of %s are in use; release one", path);
	return fail(errno == ENOENT ? -ENODEV : -errno, "cannot open %s: %s", path,
		    strerror(errno));
}

static int query(int fd, uint32_t type, void *answer, uint32_t size)
{
	struct drm_ferry_query args = { .type = type, .size = size, .pointer = (uintptr_t)answer };

	return drmIoctl(fd, DRM_IOCTL_FERRY_QUERY, &args) ? fail_driver("query the driver") : 0;
}

static int check_version(int fd)
{
	drmVersion *version = drmGetVersion(fd);
	int major;

	if (!version)
		return fail_driver("read the driver's version");
	major = version->version_major;
	drmFreeVersion(version);
	if (major != DRM_FERRY_MAJOR)
		return fail(-ENODEV, "the driver has interface %d, not %d; install a matching pair",
			    major, DRM_FERRY_MAJOR);
	return 0;
}

static int device_open(struct accel_device *device, unsigned int index,
		       const struct accel_settings *settings)
{
	int count = find_nodes(index, device->info.path);
	struct drm_ferry_limits limits = {};
	struct ferry_chip_timing timing = {};
	struct ferry_chip_info chip = {};
	struct drm_ferry_bus bus = {};
	int fd, error;

	if (count < 0)
		return count;
	if (index >= (unsigned int)count)
		return fail(-ENODEV, "there is no device %u, as there are %d", index, count);
	/* A file that is for neither reading nor writing takes none of the chip's contexts. */
	fd = open_node(device->info.path, O_ACCMODE);
	if (fd < 0)
		return fd;

	error = check_version(fd);
	error = error ?: query(fd, DRM_FERRY_QUERY_CHIP, &chip, sizeof(chip));
	error = error ?: query(fd, DRM_FERRY_QUERY_LIMITS, &limits, sizeof(limits));
	if (error) {
		close(fd);
		return error;
	}
	/* An older driver refuses this, and its chip then has no clock. */
	query(fd, DRM_FERRY_QUERY_TIMING, &timing, sizeof(timing));
	device->priv = to_pointer(fd);
	device_describe_chip(device, &chip, &timing, limits.context_memory_mib * BYTES_PER_MIB);
	/* Likewise, and its bus is then coherent. */
	if (!query(fd, DRM_FERRY_QUERY_BUS, &bus, sizeof(bus)))
		device->info.host_line_bytes = bus.line_bytes;
	device->info.timeout_ms = limits.timeout_ms;
	device->info.max_contexts = limits.contexts;
	device->info.max_queues = limits.context_queues;
	return 0;
}

static void device_close(struct accel_device *device)
{
	close(device_fd(device));
}

static int device_time(struct accel_device *device, uint64_t *ns)
{
	return query(device_fd(device), DRM_FERRY_QUERY_TIME, ns, sizeof(*ns));
}

static int context_create(struct accel_context *owner)
{
	struct drm_context *context;
	uint64_t now;
	int fd;

	/* After an unplug, the node's name may belong to another device. */
	fd = device_time(owner->device, &now) ?: open_node(owner->device->info.path, O_RDWR);
	if (fd < 0)
		return fd;
	context = malloc(sizeof(*context));
	if (!context) {
		close(fd);
		return fail_no_memory();
	}
	*context = (struct drm_context){ .fd = fd, .lock = PTHREAD_MUTEX_INITIALIZER };
	owner->priv = context;
	return 0;
}

static void context_destroy(struct accel_context *context)
{
	close(context_fd(context));
	free(context->priv);
}

static void context_fault(struct accel_context *context, struct accel_fault *fault)
{
	struct drm_ferry_context_state state = {};

	fault->error = query(context_fd(context), DRM_FERRY_QUERY_CONTEXT, &state, sizeof(state));
	if (fault->error || state.state == DRM_FERRY_STATE_OK)
		return;
	if (state.state == DRM_FERRY_STATE_FAULT)
		fault->error = -EIO;
	else
		fault->error = state.state == DRM_FERRY_STATE_TIMEOUT ? -ETIMEDOUT : -ECANCELED;
	fault->guilty = fault->error != -ECANCELED;
	fault->cause = state.cause;
	fault->address = state.address;
}

static int read_remains(struct accel_context *context, struct accel_buffer *buffer, uint64_t offset,
			void *to, uint64_t size)
{
	struct drm_ferry_read args = {
		.handle = buffer ? buffer->handle : DRM_FERRY_READ_CRASH,
		.offset = offset,
		.size = size,
		.pointer = (uintptr_t)to,
	};

	if (!drmIoctl(context_fd(context), DRM_IOCTL_FERRY_READ, &args))
		return 0;
	/* A driver that lacks the call gives EINVAL. */
	if (errno == ENODATA || errno == EINVAL)
		return fail(-ENODATA, "the device has not kept the failed context's memory");
	return fail_driver("read the failed context's memory");
}

const struct backend drm_backend = {
	.device_count = device_count,
	.device_open = device_open,
	.device_close = device_close,
	.device_time = device_time,
	.context_create = context_create,
	.context_destroy = context_destroy,
	.context_fault = context_fault,
	.read_remains = read_remains,
	.buffer_create = drm_buffer_create,
	.buffer_destroy = drm_buffer_destroy,
	.buffer_export = drm_buffer_export,
	.queue_create = drm_queue_create,
	.queue_destroy = drm_queue_destroy,
	.can_follow = drm_can_follow,
	.submit = drm_submit,
	.ended = drm_ended,
	.wait = drm_wait,
	.export_fence = drm_export_fence,
};
