/* SPDX-License-Identifier: MIT */
#ifndef FERRY_VARIANT_H
#define FERRY_VARIANT_H

#include "program.h"

/**
 * struct ferry_variant - The launches that one compilation of a kernel serves.
 * @kernel: The kernel.
 * @local_size: Their local size, or zeros for any. Only loops mode has one.
 * @non_uniform: The dimensions in which they may have smaller groups too.
 * @small_buffers: Whether they have only small buffers.
 * @known: What ferry_known_list() gives for them, or NULL for any formats and samplers.
 */
struct ferry_variant {
	const pocl_kernel_metadata_t *kernel;
	size_t local_size[3];
	unsigned int non_uniform;
	bool small_buffers;
	GBytes *known;
};

guint ferry_variant_hash(const void *variant);
gboolean ferry_variant_equal(const void *first, const void *second);

/* A table for &ferry_program.histories. */
GHashTable *ferry_history_table_new(void);

/**
 * ferry_variant_generalise() - Make a variant serve more launches, if that saves compiling.
 * @program: Its program, whose lock is held.
 * @variant: One for loops mode, which a launch needs and which has no image yet.
 */
void ferry_variant_generalise(struct ferry_program *program, struct ferry_variant *variant);

#endif /* FERRY_VARIANT_H */
