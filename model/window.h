/* SPDX-License-Identifier: MIT */
#ifndef FERRY_MODEL_WINDOW_H
#define FERRY_MODEL_WINDOW_H

#include "chip.h"

/* Bytes that lie together: in device memory if there is a pointer, or else on the bus. */
struct span {
	uint64_t address;
	uint64_t size;
	uint8_t *pointer;
	uint64_t bus_address;
};

/* One walk over a context's addresses. It is good while map_lock stays held. */
struct walk {
	const struct context *context;
	bool writes;
	uint64_t last; /* nothing beyond this address will be asked for */
	struct span span;
	uint64_t first_page, pages;
	uint64_t words[FERRY_TABLE_WORDS]; /* for those pages */
};

void walk_start(struct walk *walk, const struct context *context, uint64_t last, bool writes);
struct fault walk_find(struct walk *walk, uint64_t address, struct span *span);
struct fault span_read(const struct walk *walk, const struct span *span, void *data, size_t size);
struct fault span_write(const struct walk *walk, const struct span *span, const void *data,
			size_t size);
struct fault window_read(const struct context *context, uint64_t address, void *data, size_t size);

#endif /* FERRY_MODEL_WINDOW_H */
