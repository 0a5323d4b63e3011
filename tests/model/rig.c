// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "rig.h"

#define PATIENCE_NS 120000000000ULL
#define NAP_US 20

struct rig rig;

static void require(bool holds, const char *what)
{
	if (holds)
		return;
	printf("Bail out! %s\n", what);
	fflush(stdout);
	abort();
}

#define AWAIT(condition)                                                          \
	do {                                                                      \
		uint64_t give_up = ferry_time_ns() + PATIENCE_NS;                 \
		while (!(condition)) {                                            \
			require(ferry_time_ns() < give_up, "never: " #condition); \
			usleep(NAP_US);                                           \
		}                                                                 \
	} while (0)

static uint8_t *on_bus(uint64_t address, size_t size)
{
	if (address > sizeof(rig.bus) || size > sizeof(rig.bus) - address)
		return NULL;
	return (uint8_t *)&rig.bus + address;
}

static bool bus_read(void *opaque, uint64_t address, void *data, size_t size)
{
	const uint8_t *bytes = on_bus(address, size);

	if (bytes)
		memcpy(data, bytes, size);
	return bytes;
}

static bool bus_write(void *opaque, uint64_t address, const void *data, size_t size)
{
	uint8_t *bytes = on_bus(address, size);
	uint64_t word;

	if (!bytes)
		return false;
	if (address < RIG_ADDRESS(admin_completions))
		rig.stray_writes++;

	if (size == sizeof(word) && address % sizeof(word) == 0) {
		memcpy(&word, data, sizeof(word));
		__atomic_store_n((uint64_t *)bytes, word, __ATOMIC_RELEASE);
	} else {
		memcpy(bytes, data, size);
	}
	return true;
}

static void bus_interrupt(void *opaque, enum ferry_vector vector)
{
	rig.interrupts[vector]++;
}

static void bus_mistake(void *opaque, enum ferry_mistake mistake, uint64_t value)
{
	rig.mistakes[mistake]++;
}

uint32_t rig_read(uint64_t offset)
{
	return ferry_model_read(rig.model, offset);
}

void rig_write(uint64_t offset, uint32_t value)
{
	ferry_model_write(rig.model, offset, value);
}

void rig_await(uint64_t offset, uint32_t value)
{
	AWAIT(rig_read(offset) == value);
}

void rig_await_count(atomic_uint *counter, unsigned int count)
{
	AWAIT(*counter >= count);
}

static void make_chip(void)
{
	const struct ferry_model_config config = {
		.cores = 2,
		.memory_bytes = RIG_MEMORY_BYTES,
		.firmware = "/proc/self/exe", /* never run: the cores are scripted */
	};
	const struct ferry_bus bus = {
		.read = bus_read,
		.write = bus_write,
		.interrupt = bus_interrupt,
		.mistake = bus_mistake,
	};
	uint32_t words[sizeof(rig.info) / sizeof(uint32_t)];
	char *error = NULL;

	rig.model = ferry_model_create(&config, &bus, &error);
	require(rig.model, error);
	for (size_t i = 0; i < sizeof(rig.info) / sizeof(*words); i++)
		words[i] = rig_read(FERRY_REG_INFO + i * sizeof(*words));
	memcpy(&rig.info, words, sizeof(rig.info));
}

static void map_pages(void)
{
	rig.bus.root[0] = RIG_ADDRESS(middle) | FERRY_PTE_VALID;
	for (uint64_t i = 0; i < RIG_TABLES; i++)
		rig.bus.middle[i] = (RIG_ADDRESS(pages) + i * FERRY_PAGE_SIZE) | FERRY_PTE_VALID;
	for (uint64_t i = 0; i < RIG_PACKET_BYTES / FERRY_PAGE_SIZE; i++)
		rig.bus.pages[i] = (RIG_ADDRESS(packets) + i * FERRY_PAGE_SIZE) | FERRY_PTE_VALID;
	for (uint64_t i = 0; i < RIG_DATA_PAGES; i++)
		RIG_DATA_WORD(i) = (RIG_ADDRESS(data) + i * FERRY_PAGE_SIZE) | FERRY_PTE_VALID |
				   FERRY_PTE_WRITE;
}

void rig_start(void)
{
	if (!rig.model)
		make_chip();
	ferry_model_reset(rig.model);
	require(!rig.live_cores, "cores outlived a reset");

	memset(&rig.bus, 0, RIG_ADDRESS(data));
	memset(rig.points, 0, sizeof(rig.points));
	rig.admin_point = 0;
	rig.stray_writes = 0;
	for (unsigned int i = 0; i < FERRY_VECTOR_COUNT; i++)
		rig.interrupts[i] = 0;
	for (unsigned int i = 0; i <= FERRY_MISTAKE_FAULT; i++)
		rig.mistakes[i] = 0;
	map_pages();

	rig_write(FERRY_REG_ADMIN_RING_LO, RIG_ADDRESS(commands));
	rig_write(FERRY_REG_ADMIN_COMPLETIONS_LO, RIG_ADDRESS(admin_completions));
	rig_write(FERRY_REG_ADMIN_SLOTS, RIG_SLOTS);
	rig_write(FERRY_REG_CONTROL, FERRY_CONTROL_ENABLE);
}

void rig_stop(void)
{
	ferry_model_destroy(rig.model);
	rig.model = NULL;
}

void rig_post_command(const struct ferry_command *command)
{
	rig.admin_point++;
	rig.bus.commands[FERRY_SLOT(rig.admin_point, RIG_SLOTS)] = *command;
	rig_write(FERRY_REG_ADMIN_DOORBELL, rig.admin_point);
}

enum ferry_cause rig_await_command(void)
{
	rig_await_count(&rig.interrupts[FERRY_VECTOR_ADMIN], rig.admin_point);
	return rig.bus.admin_completions[FERRY_SLOT(rig.admin_point, RIG_SLOTS)].cause;
}

void rig_add_queue(uint32_t context, uint32_t queue)
{
	require(!RIG_COMMAND(CREATE_QUEUE, .context = context, .queue = queue,
			     .address = RIG_ADDRESS(entries[queue]), .size = RIG_SLOTS,
			     .completions = RIG_ADDRESS(completions[queue]),
			     .point = rig.points[queue]),
		"no queue");
}

void rig_add_context(uint32_t context, uint64_t bytes)
{
	require(!RIG_COMMAND(CREATE_CONTEXT, .context = context, .address = RIG_ADDRESS(root)) &&
			!RIG_COMMAND(ALLOC, .context = context, .address = rig.info.device_window,
				     .size = bytes),
		"no context");
	rig_add_queue(context, context);
}

uint64_t rig_submit(uint32_t queue, struct ferry_entry entry)
{
	uint64_t point = ++rig.points[queue];

	rig.bus.entries[queue][FERRY_SLOT(point, RIG_SLOTS)] = entry;
	rig_write(FERRY_REG_QUEUE(queue) + FERRY_QUEUE_DOORBELL, point);
	return point;
}

uint64_t rig_submit_packets(uint32_t queue, const void *packets, size_t size)
{
	size_t offset = queue * RIG_PACKET_BYTES / RIG_QUEUES;

	memcpy(&rig.bus.packets[offset], packets, size);
	return rig_submit(queue, (struct ferry_entry){ .packets = RIG_PACKETS + offset,
						       .packets_bytes = size });
}

struct ferry_completion rig_finish(uint32_t queue)
{
	rig_await(FERRY_REG_QUEUE(queue) + FERRY_QUEUE_DONE, rig.points[queue]);
	return rig.bus.completions[queue][FERRY_SLOT(rig.points[queue], RIG_SLOTS)];
}

struct ferry_completion rig_run(uint32_t queue, const void *packets, size_t size)
{
	rig_submit_packets(queue, packets, size);
	return rig_finish(queue);
}

struct ferry_copy rig_copy(uint64_t dst, uint64_t src, uint64_t bytes)
{
	return (struct ferry_copy){
		{ FERRY_PACKET_COPY, sizeof(struct ferry_copy) },
		{ .src = src, .dst = dst, .line_bytes = bytes, .lines = 1, .planes = 1 },
	};
}

struct ferry_launch rig_launch(uint64_t groups)
{
	return (struct ferry_launch){
		.header = { FERRY_PACKET_LAUNCH, sizeof(struct ferry_launch) },
		.image = { rig.info.device_window, FERRY_PAGE_SIZE },
		.groups = { groups, 1, 1 },
		.local_size = { 1, 1, 1 },
		.dimensions = 1,
	};
}
