/* SPDX-License-Identifier: GPL-2.0 */
#ifndef FERRY_QUEUE_IOCTL_H
#define FERRY_QUEUE_IOCTL_H

struct drm_device;
struct drm_file;
struct ferry_context;

void ferry_queue_destroy_all(struct ferry_context *ctx);
int ferry_queue_create_ioctl(struct drm_device *drm, void *data, struct drm_file *file);
int ferry_queue_destroy_ioctl(struct drm_device *drm, void *data, struct drm_file *file);

#endif /* FERRY_QUEUE_IOCTL_H */
