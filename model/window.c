// SPDX-License-Identifier: MIT
/* From context addresses to device memory or, through the page table, to the bus. */
#include <string.h>
#include <sys/param.h>

#include "window.h"

void walk_start(struct walk *walk, const struct context *context, uint64_t last, bool writes)
{
	walk->context = context;
	walk->writes = writes;
	walk->last = last;
	walk->span = (struct span){};
	walk->first_page = 0;
	walk->pages = 0;
}

static bool read_words(const struct walk *walk, uint64_t table, uint64_t index, uint64_t *words,
		       size_t count)
{
	const struct ferry_bus *bus = &walk->context->model->bus;

	return bus->read(bus->opaque, table + index * sizeof(*words), words,
			 count * sizeof(*words));
}

/* Read, in one access, all of the last-level table that the walk may still need. */
static struct fault load_table(struct walk *walk, uint64_t address)
{
	uint64_t table = walk->context->root;
	uint64_t index = FERRY_TABLE_INDEX(address, 0);

	for (unsigned int level = FERRY_TABLE_LEVELS - 1; level; level--) {
		uint64_t word;

		if (!read_words(walk, table, FERRY_TABLE_INDEX(address, level), &word, 1))
			return FAULT(BUS_ERROR, address);
		if (!(word & FERRY_PTE_VALID))
			return FAULT(PAGE_FAULT, address);
		table = word & FERRY_PTE_ADDRESS;
	}

	walk->first_page = address >> FERRY_PAGE_SHIFT;
	walk->pages = MIN(FERRY_TABLE_WORDS - index,
			  (walk->last >> FERRY_PAGE_SHIFT) - walk->first_page + 1);
	if (!read_words(walk, table, index, walk->words, walk->pages))
		return FAULT(BUS_ERROR, address);
	return NO_FAULT;
}

static struct fault translate(struct walk *walk, uint64_t address)
{
	uint64_t rights = FERRY_PTE_VALID | (walk->writes ? FERRY_PTE_WRITE : 0);
	uint64_t page = address >> FERRY_PAGE_SHIFT;
	uint64_t count = 0, bus_address;
	const uint64_t *word;

	if (page - walk->first_page >= walk->pages) {
		struct fault fault = load_table(walk, address);

		if (fault.cause)
			return fault;
	}

	/* Pages that follow each other on the bus move in one access. */
	word = &walk->words[page - walk->first_page];
	bus_address = *word & FERRY_PTE_ADDRESS;
	while (page + count < walk->first_page + walk->pages &&
	       (word[count] & (FERRY_PTE_ADDRESS | rights)) ==
		       ((bus_address + count * FERRY_PAGE_SIZE) | rights))
		count++;
	if (!count)
		return FAULT(PAGE_FAULT, address);

	walk->span = (struct span){
		.address = page << FERRY_PAGE_SHIFT,
		.size = count * FERRY_PAGE_SIZE,
		.bus_address = bus_address,
	};
	return NO_FAULT;
}

/* Find the span that starts at an address. */
struct fault walk_find(struct walk *walk, uint64_t address, struct span *span)
{
	uint64_t offset;

	if (address - walk->span.address >= walk->span.size) {
		if (address - FERRY_HOST_WINDOW < FERRY_HOST_WINDOW_BYTES) {
			struct fault fault = translate(walk, address);

			if (fault.cause)
				return fault;
		} else {
			walk->span.address = address;
			walk->span.pointer = memory_find(walk->context, address, &walk->span.size);
			if (!walk->span.pointer)
				return FAULT(PAGE_FAULT, address);
		}
	}

	offset = address - walk->span.address;
	*span = (struct span){
		.address = address,
		.size = walk->span.size - offset,
		.pointer = walk->span.pointer ? walk->span.pointer + offset : NULL,
		.bus_address = walk->span.bus_address + offset,
	};
	return NO_FAULT;
}

struct fault span_read(const struct walk *walk, const struct span *span, void *data, size_t size)
{
	const struct ferry_bus *bus = &walk->context->model->bus;

	if (span->pointer)
		memmove(data, span->pointer, size);
	else if (!bus->read(bus->opaque, span->bus_address, data, size))
		return FAULT(BUS_ERROR, span->address);
	return NO_FAULT;
}

struct fault span_write(const struct walk *walk, const struct span *span, const void *data,
			size_t size)
{
	const struct ferry_bus *bus = &walk->context->model->bus;

	if (span->pointer)
		memmove(span->pointer, data, size);
	else if (!bus->write(bus->opaque, span->bus_address, data, size))
		return FAULT(BUS_ERROR, span->address);
	return NO_FAULT;
}

struct fault window_read(const struct context *context, uint64_t address, void *data, size_t size)
{
	struct fault fault = NO_FAULT;
	struct walk walk;
	struct span span;

	walk_start(&walk, context, address + size - 1, false);
	for (size_t done = 0; done < size && !fault.cause; done += span.size) {
		fault = walk_find(&walk, address + done, &span);
		if (fault.cause)
			break;
		span.size = MIN(span.size, size - done);
		fault = span_read(&walk, &span, (uint8_t *)data + done, span.size);
	}
	return fault;
}
