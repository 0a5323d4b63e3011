/* SPDX-License-Identifier: MIT */
/* The drm back end: the kernel's driver, at /dev/accel. An open file is a context. */
#ifndef ACCEL_DRM_FERRY_H
#define ACCEL_DRM_FERRY_H

#include <xf86drm.h>

#include "ferry_drm.h"
#include "queue.h"

struct drm_context {
	int fd;
	/* A dma-buf has one handle in a file however often it is imported, so count its users. */
	pthread_mutex_t lock;
	LIST_HEAD(, shared_handle) shared;
};

static inline int device_fd(const struct accel_device *device)
{
	return (int)(intptr_t)device->priv;
}

static inline int context_fd(const struct accel_context *context)
{
	return ((struct drm_context *)context->priv)->fd;
}

/* Leave a message for errno, which arose in trying to @action, and return it negated. */
static inline int fail_driver(const char *action)
{
	if (errno == ENODEV)
		return fail(-ENODEV, "cannot %s: the device is gone", action);
	return fail(-errno, "cannot %s: %s", action, strerror(errno));
}

int drm_buffer_create(struct accel_buffer *buffer);
void drm_buffer_destroy(struct accel_buffer *buffer);
int drm_buffer_export(struct accel_buffer *buffer);

int drm_queue_create(struct accel_queue *owner);
void drm_queue_destroy(struct accel_queue *owner);
bool drm_can_follow(struct accel_queue *queue, const struct fence *fence);
int drm_submit(struct accel_queue *owner, struct job **jobs, unsigned int count);
bool drm_ended(struct accel_queue *owner, uint64_t point, struct outcome *outcome);
int drm_wait(struct accel_queue *queue, uint64_t point, uint64_t deadline);
int drm_export_fence(struct fence *fence);

/* Refuse to share a buffer that has a job which can never be a kernel fence. */
int drm_check_users(struct accel_buffer *buffer);
int drm_attach_fences(struct accel_buffer *buffer, int dmabuf);

#endif /* ACCEL_DRM_FERRY_H */
