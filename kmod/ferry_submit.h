/* SPDX-License-Identifier: GPL-2.0 */
#ifndef FERRY_SUBMIT_H
#define FERRY_SUBMIT_H

struct drm_device;
struct drm_file;

int ferry_submit_ioctl(struct drm_device *drm, void *data, struct drm_file *file);

#endif /* FERRY_SUBMIT_H */
