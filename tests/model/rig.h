/* SPDX-License-Identifier: MIT */
#ifndef FERRY_RIG_H
#define FERRY_RIG_H

/*
 * The least driver that can run the chip, over a small bus memory and with
 * scripted cores. It ends the program if the chip stops answering.
 */
#include <stdatomic.h>

#include "ferry_signal.h"
#include "ferry_model.h"

#define RIG_SLOTS 16
#define RIG_QUEUES 4
#define RIG_MEMORY_BYTES (8U << 20)
#define RIG_DATA_PAGES 1280
#define RIG_DATA_BYTES (RIG_DATA_PAGES * FERRY_PAGE_SIZE)
#define RIG_PACKET_BYTES (4 * FERRY_PAGE_SIZE)
#define RIG_TABLES 3

/* Where each context's host window shows the packets, read-only, and the data. */
#define RIG_PACKETS FERRY_HOST_WINDOW
#define RIG_DATA (RIG_PACKETS + RIG_PACKET_BYTES)

/* All that is on the bus. A field's bus address is its offset. */
struct rig_bus {
	uint64_t root[FERRY_TABLE_WORDS];
	uint64_t middle[FERRY_TABLE_WORDS];
	uint64_t pages[RIG_TABLES * FERRY_TABLE_WORDS];
	uint8_t packets[RIG_PACKET_BYTES];
	struct ferry_command commands[RIG_SLOTS];
	struct ferry_entry entries[RIG_QUEUES][RIG_SLOTS];
	struct ferry_completion admin_completions[RIG_SLOTS];
	struct ferry_completion completions[RIG_QUEUES][RIG_SLOTS];
	_Alignas(FERRY_PAGE_SIZE) uint8_t data[RIG_DATA_BYTES];
};

#define RIG_ADDRESS(field) offsetof(struct rig_bus, field)
#define RIG_DATA_WORD(page) (rig.bus.pages[RIG_PACKET_BYTES / FERRY_PAGE_SIZE + (page)])

struct rig {
	struct rig_bus bus;
	struct ferry_model *model;
	struct ferry_chip_info info;
	uint64_t admin_point, points[RIG_QUEUES];
	atomic_uint interrupts[FERRY_VECTOR_COUNT];
	atomic_uint mistakes[FERRY_MISTAKE_FAULT + 1];
	/* Writes to anything but the completion rings and the data. */
	atomic_uint stray_writes;
	/* Plays the cores for one launch. Returns how their process died, if it did. */
	enum ferry_cause (*cores)(struct ferry_mailbox *mailbox);
	atomic_int live_cores;
};

extern struct rig rig;

/* Make the chip on first use; reset it, and start its admin queue. */
void rig_start(void);
void rig_stop(void);

uint32_t rig_read(uint64_t offset);
void rig_write(uint64_t offset, uint32_t value);
void rig_await(uint64_t offset, uint32_t value);
void rig_await_count(atomic_uint *counter, unsigned int count);

void rig_post_command(const struct ferry_command *command);
enum ferry_cause rig_await_command(void);
#define RIG_COMMAND(name, ...)                                                                   \
	(rig_post_command(&(struct ferry_command){ .opcode = FERRY_ADMIN_##name, __VA_ARGS__ }), \
	 rig_await_command())

/* Make a context with @bytes of device memory at the start of its window, and a queue. */
void rig_add_context(uint32_t context, uint64_t bytes);
void rig_add_queue(uint32_t context, uint32_t queue);

uint64_t rig_submit(uint32_t queue, struct ferry_entry entry);
/* Each queue has its own share of the packet pages, which this reuses. */
uint64_t rig_submit_packets(uint32_t queue, const void *packets, size_t size);
/* Wait for all that the queue was given, and return the last completion. */
struct ferry_completion rig_finish(uint32_t queue);
struct ferry_completion rig_run(uint32_t queue, const void *packets, size_t size);

struct ferry_copy rig_copy(uint64_t dst, uint64_t src, uint64_t bytes);
struct ferry_launch rig_launch(uint64_t groups);

#endif /* FERRY_RIG_H */
