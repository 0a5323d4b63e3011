/* SPDX-License-Identifier: GPL-2.0 */
#ifndef FERRY_DEBUG_H
#define FERRY_DEBUG_H

struct drm_file;
struct drm_printer;
struct ferry_context;
struct ferry_device;
struct work_struct;

void ferry_debug_init(struct ferry_device *fdev);
void ferry_debug_show_fdinfo(struct drm_printer *p, struct drm_file *file);
void ferry_debug_dump(struct ferry_context *ctx);
void ferry_debug_dump_work(struct work_struct *work);

#endif /* FERRY_DEBUG_H */
