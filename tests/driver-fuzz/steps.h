/* SPDX-License-Identifier: MIT */
#ifndef DRIVER_FUZZ_STEPS_H
#define DRIVER_FUZZ_STEPS_H

/* The things that a worker can do. Each is given one of the process's contexts. */

#include "world.h"

/* contexts.c */
void step_open(struct context *context);
void step_close(struct context *context);
void step_query(struct context *context);
void step_observe(struct context *context);

/* buffers.c */
void step_buffer_create(struct context *context);
void step_large_buffer(struct context *context);
void step_buffer_close(struct context *context);
void step_read_remains(struct context *context);
void step_buffer_export(struct context *context);
void step_buffer_import(struct context *context);
void step_foreign_dmabuf(struct context *context);

/* mappings.c */
void step_map(struct context *context);
void step_reshape(struct context *context);
void step_touch(struct context *context);

/* jobs.c */
void step_queue_create(struct context *context);
void step_queue_destroy(struct context *context);
void step_submit(struct context *context);

/* fences.c */
void step_wait(struct context *context);
void step_point_export(struct context *context);
void step_syncobj_create(struct context *context);
void step_syncobj_change(struct context *context);
void step_syncobj_share(struct context *context);
void step_sync_file(struct context *context);
void step_dmabuf_fences(struct context *context);
/* A point that has usually been submitted, of a queue or of a syncobj. */
struct drm_ferry_sync any_point(struct context *context);

/* post.c */
void step_send(struct context *context);
void step_receive(struct context *context);

#endif /* DRIVER_FUZZ_STEPS_H */
