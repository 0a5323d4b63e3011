/* SPDX-License-Identifier: GPL-2.0 */
#ifndef FERRY_REMAINS_H
#define FERRY_REMAINS_H

struct drm_device;
struct drm_file;

int ferry_remains_read_ioctl(struct drm_device *drm, void *data, struct drm_file *file);

#endif /* FERRY_REMAINS_H */
