// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <linux/sync_file.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "client.h"
#include "machine.h"

#define PACKETS_BYTES (64 * PAGE)

void give_up(const char *file, int line, const char *condition)
{
	dprintf(STDOUT_FILENO, "# %s:%d: not true: %s (errno %d)\n", file, line, condition, errno);
	_exit(1);
}

int try_ioctl(int fd, unsigned long request, void *args)
{
	while (ioctl(fd, request, args)) {
		if (errno != EINTR)
			return -errno;
	}
	return 0;
}

static struct iovec *find_map(struct client *client, const void *memory)
{
	struct iovec *map = client->maps;

	while (map->iov_base != memory)
		must(++map < client->maps + MAX_MAPS);
	return map;
}

static void *map(struct client *client, size_t size, int protection, uint64_t offset)
{
	void *memory = mmap(NULL, size, protection, MAP_SHARED, client->fd, (off_t)offset);

	must(memory != MAP_FAILED);
	*find_map(client, NULL) = (struct iovec){ memory, size };
	return memory;
}

static void unmap(struct client *client, const void *memory)
{
	struct iovec *map = find_map(client, memory);

	must(!munmap(map->iov_base, map->iov_len));
	map->iov_base = NULL;
}

void client_open(struct client *client, unsigned int device)
{
	*client = (struct client){ .fd = try_open_device(device) };
	must(client->fd >= 0);
	client->queue = queue_create(client, QUEUE_SLOTS);
	client->packets = host_buffer(client, PACKETS_BYTES);
}

/* A mapping keeps the file open, so this removes them all. */
void client_close(struct client *client)
{
	for (int i = 0; i < MAX_MAPS; i++) {
		if (client->maps[i].iov_base)
			unmap(client, client->maps[i].iov_base);
	}
	must(!close(client->fd));
	client->fd = -1;
}

static void query(struct client *client, uint32_t type, void *answer, uint32_t size)
{
	struct drm_ferry_query args = { .type = type, .size = size, .pointer = address_of(answer) };

	must(!try_ioctl(client->fd, DRM_IOCTL_FERRY_QUERY, &args) && args.size == size);
}

struct drm_ferry_limits query_limits(struct client *client)
{
	struct drm_ferry_limits limits = {};

	query(client, DRM_FERRY_QUERY_LIMITS, &limits, sizeof(limits));
	return limits;
}

struct drm_ferry_context_state query_state(struct client *client)
{
	struct drm_ferry_context_state state = {};

	query(client, DRM_FERRY_QUERY_CONTEXT, &state, sizeof(state));
	return state;
}

struct drm_ferry_usage query_usage(struct client *client)
{
	struct drm_ferry_usage usage = {};

	query(client, DRM_FERRY_QUERY_USAGE, &usage, sizeof(usage));
	return usage;
}

struct drm_ferry_bus query_bus(struct client *client)
{
	struct drm_ferry_bus bus = {};

	query(client, DRM_FERRY_QUERY_BUS, &bus, sizeof(bus));
	return bus;
}

bool is_synchronised(struct client *client)
{
	return query_bus(client).flags & DRM_FERRY_BUS_SYNCHRONISED;
}

uint64_t query_time(struct client *client)
{
	uint64_t now = 0;

	query(client, DRM_FERRY_QUERY_TIME, &now, sizeof(now));
	return now;
}

int try_buffer(struct client *client, uint32_t kind, const void *pointer, size_t size,
	       uint32_t flags, struct buffer *buffer)
{
	struct drm_ferry_buffer_create args = {
		.size = size,
		.pointer = address_of(pointer),
		.kind = kind,
		.flags = flags,
	};
	int ret = try_ioctl(client->fd, DRM_IOCTL_FERRY_BUFFER_CREATE, &args);

	*buffer = (struct buffer){ .handle = args.handle, .address = args.address, .size = size };
	if (!ret && kind == DRM_FERRY_BUFFER_HOST)
		buffer->words = map(client, size, PROT_READ | PROT_WRITE, args.mmap_offset);
	return ret;
}

struct buffer device_buffer(struct client *client, size_t size)
{
	struct buffer buffer;

	must(!try_buffer(client, DRM_FERRY_BUFFER_DEVICE, NULL, size, 0, &buffer));
	return buffer;
}

struct buffer host_buffer(struct client *client, size_t size)
{
	struct buffer buffer;

	must(!try_buffer(client, DRM_FERRY_BUFFER_HOST, NULL, size, 0, &buffer));
	return buffer;
}

struct buffer import_buffer(struct client *client, int dmabuf)
{
	struct drm_prime_handle prime = { .fd = dmabuf };
	struct drm_ferry_buffer_info info = {};

	must(!try_ioctl(client->fd, DRM_IOCTL_PRIME_FD_TO_HANDLE, &prime));
	info.handle = prime.handle;
	must(!try_ioctl(client->fd, DRM_IOCTL_FERRY_BUFFER_INFO, &info));
	return (struct buffer){ .handle = info.handle, .address = info.address, .size = info.size };
}

int export_buffer(struct client *client, struct buffer buffer)
{
	struct drm_prime_handle prime = { .handle = buffer.handle, .flags = DRM_RDWR };

	must(!try_ioctl(client->fd, DRM_IOCTL_PRIME_HANDLE_TO_FD, &prime));
	return prime.fd;
}

int try_close_handle(struct client *client, uint32_t handle)
{
	return try_ioctl(client->fd, DRM_IOCTL_GEM_CLOSE, &(struct drm_gem_close){ handle, 0 });
}

void buffer_close(struct client *client, struct buffer buffer)
{
	if (buffer.words)
		unmap(client, buffer.words);
	must(!try_close_handle(client, buffer.handle));
}

struct queue queue_create(struct client *client, uint32_t slots)
{
	struct drm_ferry_queue_create args = { .slots = slots };
	size_t size = slots * sizeof(struct drm_ferry_status);

	must(!try_ioctl(client->fd, DRM_IOCTL_FERRY_QUEUE_CREATE, &args));
	return (struct queue){ args.queue, slots, args.mmap_offset,
			       map(client, size, PROT_READ, args.mmap_offset) };
}

void queue_destroy(struct client *client, struct queue queue)
{
	struct drm_ferry_queue_destroy args = { .queue = queue.id };

	must(!try_ioctl(client->fd, DRM_IOCTL_FERRY_QUEUE_DESTROY, &args));
	unmap(client, queue.status);
}

struct drm_ferry_job packet_job(struct client *client, const void *packet, size_t size)
{
	size_t at = client->packets_used + size > PACKETS_BYTES ? 0 : client->packets_used;

	memcpy((char *)client->packets.words + at, packet, size);
	client->packets_used = at + size;
	return (struct drm_ferry_job){ .packets = client->packets.address + at,
				       .packets_bytes = size };
}

struct drm_ferry_job copy_job(struct client *client, uint64_t dst, uint64_t src, size_t size)
{
	const struct ferry_copy copy = {
		.header = { FERRY_PACKET_COPY, sizeof(copy) },
		.descriptor = { .src = src,
				.dst = dst,
				.line_bytes = size,
				.lines = 1,
				.planes = 1 },
	};

	return packet_job(client, &copy, sizeof(copy));
}

struct ferry_copy slow_copy(struct client *client, uint64_t dst, uint64_t size)
{
	const uint64_t lines = 1 << 11;

	return (struct ferry_copy){
		.header = { FERRY_PACKET_COPY, sizeof(struct ferry_copy) },
		.descriptor = { .src = host_buffer(client, 8 * MIB).address,
				.dst = dst,
				.line_bytes = 1,
				.lines = lines,
				.planes = size / lines,
				.src_line_pitch = PAGE / 2,
				.src_plane_pitch = 3,
				.dst_line_pitch = 1,
				.dst_plane_pitch = lines },
	};
}

struct drm_ferry_job fill_job(struct client *client, uint64_t dst, uint32_t word, size_t size)
{
	struct ferry_fill fill = {
		.header = { FERRY_PACKET_FILL, sizeof(fill) },
		.descriptor = { .dst = dst, .line_bytes = size, .lines = 1, .planes = 1 },
		.pattern_bytes = sizeof(word),
	};

	memcpy(fill.pattern, &word, sizeof(word));
	return packet_job(client, &fill, sizeof(fill));
}

static void load_image(struct client *client)
{
	struct buffer staging = host_buffer(client, sizeof(test_image));
	struct queue queue = queue_create(client, 1);
	struct drm_ferry_job job;

	client->image = device_buffer(client, sizeof(test_image));
	memcpy(staging.words, test_image, sizeof(test_image));
	job = copy_job(client, client->image.address, staging.address, sizeof(test_image));
	must(!finish(client, queue, submit(client, queue, job)).error);
	queue_destroy(client, queue);
	buffer_close(client, staging);
}

struct drm_ferry_job launch_job(struct client *client, uint64_t entry, uint64_t groups,
				struct test_args args)
{
	struct {
		struct ferry_launch launch;
		struct test_args args;
	} packet = { .args = args };

	if (!client->image.handle)
		load_image(client);
	packet.launch = (struct ferry_launch){
		.header = { FERRY_PACKET_LAUNCH, sizeof(packet) },
		.image = { client->image.address, client->image.size },
		.image_id = 1,
		.entry = entry,
		.groups = { groups, 1, 1 },
		.local_size = { 1, 1, 1 },
		.dimensions = 1,
		.scratchpad_bytes = PAGE,
	};
	return packet_job(client, &packet, sizeof(packet));
}

int try_submit(struct client *client, struct queue queue, const struct drm_ferry_job *jobs,
	       uint32_t count, uint64_t *point)
{
	struct drm_ferry_submit args = { .jobs = array_of(jobs, count), .queue = queue.id };
	int ret = try_ioctl(client->fd, DRM_IOCTL_FERRY_SUBMIT, &args);

	if (point)
		*point = args.point;
	return ret;
}

uint64_t submit(struct client *client, struct queue queue, struct drm_ferry_job job)
{
	uint64_t point;

	must(!try_submit(client, queue, &job, 1, &point));
	return point;
}

uint64_t submit_after(struct client *client, struct queue queue, struct drm_ferry_job job,
		      struct drm_ferry_sync sync)
{
	job.in_syncs = array_of(&sync, 1);
	return submit(client, queue, job);
}

struct drm_ferry_sync point_of(struct queue queue, uint64_t point)
{
	return (struct drm_ferry_sync){ queue.id, DRM_FERRY_SYNC_QUEUE, point };
}

int try_wait(struct client *client, struct drm_ferry_sync sync, int64_t timeout_ms)
{
	struct drm_ferry_wait args = {
		.points = array_of(&sync, 1),
		.deadline_ns = timeout_ms ? now_ns() + timeout_ms * MS : 0,
	};

	return try_ioctl(client->fd, DRM_IOCTL_FERRY_WAIT, &args);
}

bool has_ended(struct queue queue, uint64_t point)
{
	const struct drm_ferry_status *record = &queue.status[FERRY_SLOT(point, queue.slots)];

	return __atomic_load_n(&record->point, __ATOMIC_ACQUIRE) == point;
}

struct drm_ferry_status finish(struct client *client, struct queue queue, uint64_t point)
{
	must(!try_wait(client, point_of(queue, point), PATIENCE_MS));
	must(has_ended(queue, point));
	return queue.status[FERRY_SLOT(point, queue.slots)];
}

int run(struct client *client, struct drm_ferry_job job)
{
	return finish(client, client->queue, submit(client, client->queue, job)).error;
}

bool all_words_are(const uint32_t *words, size_t size, uint32_t word)
{
	for (size_t i = 0; i < size / sizeof(word); i++) {
		if (words[i] != word)
			return false;
	}
	return true;
}

bool computes(struct client *client)
{
	const uint32_t count = 64, seed = (uint32_t)now_ns();
	struct buffer host = host_buffer(client, PAGE), device = device_buffer(client, PAGE);
	struct test_args args = { device.address, device.address, device.address, count, 0 };
	bool right;

	for (uint32_t i = 0; i < count; i++)
		host.words[i] = seed + i;
	submit(client, client->queue, copy_job(client, device.address, host.address, PAGE));
	submit(client, client->queue, launch_job(client, TEST_ENTRY_ADD, count, args));
	right = !run(client, copy_job(client, host.address, device.address, PAGE));
	for (uint32_t i = 0; i < count; i++)
		right = right && host.words[i] == 2 * (seed + i);

	buffer_close(client, host);
	buffer_close(client, device);
	return right;
}

uint32_t syncobj_create(struct client *client)
{
	struct drm_syncobj_create args = {};

	must(!try_ioctl(client->fd, DRM_IOCTL_SYNCOBJ_CREATE, &args));
	return args.handle;
}

int export_point(struct client *client, struct drm_ferry_sync sync)
{
	struct drm_ferry_export args = { .point = sync };

	must(!try_ioctl(client->fd, DRM_IOCTL_FERRY_EXPORT, &args));
	return args.fd;
}

struct drm_ferry_sync import_fence(struct client *client, int sync_file)
{
	struct drm_syncobj_handle args = {
		.handle = syncobj_create(client),
		.flags = DRM_SYNCOBJ_FD_TO_HANDLE_FLAGS_IMPORT_SYNC_FILE,
		.fd = sync_file,
	};

	must(!try_ioctl(client->fd, DRM_IOCTL_SYNCOBJ_FD_TO_HANDLE, &args) && !close(sync_file));
	return (struct drm_ferry_sync){ .handle = args.handle };
}

bool is_readable(int fd, int timeout_ms)
{
	return poll(&(struct pollfd){ .fd = fd, .events = POLLIN }, 1, timeout_ms) == 1;
}

int fence_result(int sync_file)
{
	struct sync_file_info info = {};

	is_readable(sync_file, PATIENCE_MS);
	must(!try_ioctl(sync_file, SYNC_IOC_FILE_INFO, &info) && !close(sync_file));
	return info.status;
}

void gate_create(struct gate *gate, unsigned int device)
{
	struct client *client = &gate->client;

	client_open(client, device);
	gate->flag = device_buffer(client, PAGE);
	gate->point = submit(client, client->queue,
			     launch_job(client, TEST_ENTRY_AWAIT, 1,
					(struct test_args){ .a = gate->flag.address }));
}

int gate_fence(struct gate *gate)
{
	return export_point(&gate->client, point_of(gate->client.queue, gate->point));
}

void gate_open(struct gate *gate)
{
	struct client *client = &gate->client;
	struct queue queue = queue_create(client, 1);

	finish(client, queue, submit(client, queue, fill_job(client, gate->flag.address, 1, 4)));
	must(!finish(client, client->queue, gate->point).error);
	queue_destroy(client, queue);
}
