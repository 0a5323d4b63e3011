/* SPDX-License-Identifier: GPL-2.0 */
#ifndef FERRY_QUERY_H
#define FERRY_QUERY_H

struct drm_device;
struct drm_file;

int ferry_query_ioctl(struct drm_device *drm, void *data, struct drm_file *file);

#endif /* FERRY_QUERY_H */
