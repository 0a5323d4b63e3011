/* SPDX-License-Identifier: GPL-2.0 */
#ifndef FERRY_WAIT_H
#define FERRY_WAIT_H

struct drm_device;
struct drm_file;

int ferry_wait_ioctl(struct drm_device *drm, void *data, struct drm_file *file);
int ferry_export_ioctl(struct drm_device *drm, void *data, struct drm_file *file);

#endif /* FERRY_WAIT_H */
