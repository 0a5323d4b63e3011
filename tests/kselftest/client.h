/* SPDX-License-Identifier: MIT */
#ifndef KSELFTEST_CLIENT_H
#define KSELFTEST_CLIENT_H

/*
 * A client of the driver on bare ioctls. Calls named try_* return 0 or a negative
 * errno. The others fail the test if they do not succeed.
 */

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/uio.h>
#include <unistd.h>

#include "ferry_drm.h"
#include "kernels.h"
#include "test_image.h"

/* The chip's page, and the host's, which may be larger. */
#define PAGE 4096UL
#define HOST_PAGE ((size_t)getpagesize())
#define MIB (1UL << 20)
#define MS 1000000LL
#define PATIENCE_MS 60000
#define QUEUE_SLOTS 1024
#define MAX_MAPS 64
/* SYNC_IOC_SET_DEADLINE, which Debian 12's headers lack: a time and padding. */
#define SET_DEADLINE _IOW(SYNC_IOC_MAGIC, 5, uint64_t[2])

#define must(condition) ((condition) ? (void)0 : give_up(__FILE__, __LINE__, #condition))
#define address_of(pointer) ((uint64_t)(uintptr_t)(pointer))
#define array_of(first, n) ((struct drm_ferry_array){ address_of(first), (n), sizeof((first)[0]) })

struct buffer {
	uint32_t handle;
	uint64_t address;
	size_t size;
	/* Only for a host buffer. */
	uint32_t *words;
};

struct queue {
	uint32_t id;
	uint32_t slots;
	uint64_t mmap_offset;
	const struct drm_ferry_status *status;
};

/* A context with a queue, and room for packets, which is used round and round. */
struct client {
	int fd;
	struct queue queue;
	struct buffer packets;
	size_t packets_used;
	struct buffer image;
	struct iovec maps[MAX_MAPS];
};

/* A job of its own context that runs until it is opened. */
struct gate {
	struct client client;
	struct buffer flag;
	uint64_t point;
};

__attribute__((noreturn)) void give_up(const char *file, int line, const char *condition);
int try_ioctl(int fd, unsigned long request, void *args);

void client_open(struct client *client, unsigned int device);
void client_close(struct client *client);
struct drm_ferry_limits query_limits(struct client *client);
struct drm_ferry_context_state query_state(struct client *client);
struct drm_ferry_usage query_usage(struct client *client);
struct drm_ferry_bus query_bus(struct client *client);
bool is_synchronised(struct client *client);
uint64_t query_time(struct client *client);

int try_buffer(struct client *client, uint32_t kind, const void *pointer, size_t size,
	       uint32_t flags, struct buffer *buffer);
struct buffer device_buffer(struct client *client, size_t size);
struct buffer host_buffer(struct client *client, size_t size);
struct buffer import_buffer(struct client *client, int dmabuf);
int export_buffer(struct client *client, struct buffer buffer);
int try_close_handle(struct client *client, uint32_t handle);
void buffer_close(struct client *client, struct buffer buffer);

struct queue queue_create(struct client *client, uint32_t slots);
void queue_destroy(struct client *client, struct queue queue);

/* A job of one packet. Its room follows that of the job made before it. */
struct drm_ferry_job packet_job(struct client *client, const void *packet, size_t size);
struct drm_ferry_job copy_job(struct client *client, uint64_t dst, uint64_t src, size_t size);
struct drm_ferry_job fill_job(struct client *client, uint64_t dst, uint32_t word, size_t size);
struct drm_ferry_job launch_job(struct client *client, uint64_t entry, uint64_t groups,
				struct test_args args);
/* A copy from a new host buffer in lines of one byte each. @size is in whole MiB, up to 2048. */
struct ferry_copy slow_copy(struct client *client, uint64_t dst, uint64_t size);

int try_submit(struct client *client, struct queue queue, const struct drm_ferry_job *jobs,
	       uint32_t count, uint64_t *point);
uint64_t submit(struct client *client, struct queue queue, struct drm_ferry_job job);
uint64_t submit_after(struct client *client, struct queue queue, struct drm_ferry_job job,
		      struct drm_ferry_sync sync);
struct drm_ferry_sync point_of(struct queue queue, uint64_t point);
int try_wait(struct client *client, struct drm_ferry_sync sync, int64_t timeout_ms);
bool has_ended(struct queue queue, uint64_t point);
struct drm_ferry_status finish(struct client *client, struct queue queue, uint64_t point);
/* Submit to the client's own queue, wait, and return the job's error. */
int run(struct client *client, struct drm_ferry_job job);
/* Whether data goes to the device, through a kernel and back, and is right. */
bool computes(struct client *client);
bool all_words_are(const uint32_t *words, size_t size, uint32_t word);

uint32_t syncobj_create(struct client *client);
int export_point(struct client *client, struct drm_ferry_sync sync);
/* Put a sync_file in a new syncobj, and close it. */
struct drm_ferry_sync import_fence(struct client *client, int sync_file);
/* Wait, close the sync_file, and return 1 or its fence's error; 0 if the time ran out. */
int fence_result(int sync_file);
bool is_readable(int fd, int timeout_ms);

void gate_create(struct gate *gate, unsigned int device);
int gate_fence(struct gate *gate);
void gate_open(struct gate *gate);

#endif /* KSELFTEST_CLIENT_H */
