/* SPDX-License-Identifier: MIT */
#ifndef FERRY_MODEL_H
#define FERRY_MODEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "ferry_hw.h"

/**
 * DOC: The model
 *
 * The chip of ferry_hw.h as a library: register accesses go in, and bus
 * accesses and interrupts come out. All calls are thread-safe. Register
 * accesses never block on the bus, and never call back except to report a
 * mistake. A model does not survive fork().
 */

#define FERRY_MODEL_DEFAULT_SCRATCHPAD (256U << 10)
#define FERRY_MODEL_MIN_SCRATCHPAD (1U << 10)
#define FERRY_MODEL_MAX_SCRATCHPAD (64U << 20)
#define FERRY_MODEL_DEFAULT_MEMORY (4ULL << 30)
#define FERRY_MODEL_MIN_MEMORY (1ULL << 20)
#define FERRY_MODEL_MAX_MEMORY (64ULL << 30)
#define FERRY_MODEL_MAX_DMA_LATENCY 1000000000

/**
 * struct ferry_model_config - The chip to model. Zero picks each default.
 * @chip: A chip file, or the name of one that comes with Ferry.
 * @settings: SECTION.KEY=VALUE, apart by semicolons. These override @chip, and
 *	the fields below override both.
 * @cores: By default, one for each CPU that this process may use.
 * @scratchpad_bytes: Each core's scratchpad.
 * @memory_bytes: Device memory, rounded down to pages. The host provides it
 *	only as it is allocated.
 * @dma_mode: An &enum ferry_dma_mode. To override with 0, use @settings.
 * @dma_latency_ns: See &struct ferry_chip_info.
 * @dma_bandwidth_mbps: See &struct ferry_chip_info.
 * @cpu: The LLVM CPU name to report: x86-64, nehalem, haswell or
 *	skylake-avx512. By default, the last of these that the host can run.
 * @firmware: The firmware's path. By default, ferry-firmware beside this library.
 */
struct ferry_model_config {
	const char *chip;
	const char *settings;
	uint32_t cores;
	uint64_t scratchpad_bytes;
	uint64_t memory_bytes;
	uint32_t dma_mode;
	uint32_t dma_latency_ns;
	uint32_t dma_bandwidth_mbps;
	const char *cpu;
	const char *firmware;
};

/**
 * enum ferry_mistake - What a driver can do wrong, and the value reported with it.
 * @FERRY_MISTAKE_READ: It read no register: the offset.
 * @FERRY_MISTAKE_WRITE: It wrote no writable register, or wrote during a
 *	reset: the offset.
 * @FERRY_MISTAKE_ADMIN_RING: It broke the admin queue: the ring's bus address.
 * @FERRY_MISTAKE_COMMAND: An admin command failed: its opcode.
 * @FERRY_MISTAKE_DOORBELL: It rang an absent queue, or overran one: the queue.
 * @FERRY_MISTAKE_FAULT: A context failed: the &enum ferry_cause.
 */
enum ferry_mistake {
	FERRY_MISTAKE_READ,
	FERRY_MISTAKE_WRITE,
	FERRY_MISTAKE_ADMIN_RING,
	FERRY_MISTAKE_COMMAND,
	FERRY_MISTAKE_DOORBELL,
	FERRY_MISTAKE_FAULT,
};

/**
 * struct ferry_bus - What the chip is plugged into.
 * @opaque: The first argument of each function.
 * @read: Read host memory. Returns false for a bus error.
 * @write: Write host memory. Returns false for a bus error. An aligned write
 *	of 8 bytes must be one access, which is seen after all earlier writes.
 * @interrupt: Raise a vector.
 * @mistake: Optional. Log a mistake. It must not block or call the model.
 * @thread_start: Optional. Called first on each of the model's threads.
 * @thread_end: Optional. Called last on each of them.
 *
 * @read, @write and @interrupt run on the model's threads, several at a time
 * and with all signals blocked. They may block, and may access registers.
 */
struct ferry_bus {
	void *opaque;
	bool (*read)(void *opaque, uint64_t address, void *data, size_t size);
	bool (*write)(void *opaque, uint64_t address, const void *data, size_t size);
	void (*interrupt)(void *opaque, enum ferry_vector vector);
	void (*mistake)(void *opaque, enum ferry_mistake mistake, uint64_t value);
	void (*thread_start)(void *opaque);
	void (*thread_end)(void *opaque);
};

/**
 * ferry_bus_copy() - Move the bytes of a bus access.
 * @to: Where they go.
 * @from: Where they are, which does not overlap that.
 * @size: How many they are.
 *
 * A large access is mostly a piece of a copy that no cache holds, which
 * memcpy() cannot tell from its size. Prefetching both sides makes up for that.
 */
static inline void ferry_bus_copy(void *to, const void *from, size_t size)
{
	const size_t large = 256 << 10, ahead = 2048, line = 64;
	size_t done = 0;

	for (; size >= large && done + ahead < size; done += line) {
		__builtin_prefetch((const char *)from + done + ahead, 0, 2);
		__builtin_prefetch((char *)to + done + ahead, 1, 2);
		memcpy((char *)to + done, (const char *)from + done, line);
	}
	memcpy((char *)to + done, (const char *)from + done, size - done);
}

/**
 * enum ferry_injection - The faults that the chip can fake. Each has a count.
 * @FERRY_INJECT_DROP_IRQ: Lose that many completion interrupts. Each still disarms.
 * @FERRY_INJECT_DOUBLE_IRQ: Raise that many completion interrupts twice.
 * @FERRY_INJECT_SPURIOUS_IRQ: Raise both vectors that many times, for no reason.
 * @FERRY_INJECT_CORRUPT_COMPLETION: Write garbage, the point too, in place of
 *	that many entries' completions.
 * @FERRY_INJECT_DEAD_ADMIN: Run no admin command until that many resets are over.
 * @FERRY_INJECT_FAIL_RESET: That many resets through ``CONTROL`` never end.
 * @FERRY_INJECT_SLOW_CLEAR: That many steps in clearing device memory are slow.
 * @FERRY_INJECT_COUNT: The number of kinds.
 */
enum ferry_injection {
	FERRY_INJECT_DROP_IRQ,
	FERRY_INJECT_DOUBLE_IRQ,
	FERRY_INJECT_SPURIOUS_IRQ,
	FERRY_INJECT_CORRUPT_COMPLETION,
	FERRY_INJECT_DEAD_ADMIN,
	FERRY_INJECT_FAIL_RESET,
	FERRY_INJECT_SLOW_CLEAR,
	FERRY_INJECT_COUNT,
};

struct ferry_model;

#pragma GCC visibility push(default)

/**
 * ferry_model_create() - Make a chip, in its reset state.
 * @config: What it has.
 * @bus: Its bus. The structure is copied.
 * @error: On failure, takes a message that names the cause. Pass it to free().
 *
 * Return: The chip, or NULL.
 */
struct ferry_model *ferry_model_create(const struct ferry_model_config *config,
				       const struct ferry_bus *bus, char **error);

/**
 * ferry_model_destroy() - Reset a chip and free it, with its threads and processes.
 * @model: The chip.
 */
void ferry_model_destroy(struct ferry_model *model);

/**
 * ferry_model_info() - Find what a chip has, as its ``INFO`` registers tell it.
 * @model: The chip.
 *
 * Return: The description, which lasts as long as the chip.
 */
const struct ferry_chip_info *ferry_model_info(const struct ferry_model *model);

/**
 * ferry_model_reset() - Pull the reset line, and wait until the chip is quiet.
 * @model: The chip. Its calls to the bus must be able to return meanwhile.
 */
void ferry_model_reset(struct ferry_model *model);

/**
 * ferry_model_read() - Read a register.
 * @model: The chip.
 * @offset: Any offset.
 *
 * Return: The register's value.
 */
uint32_t ferry_model_read(struct ferry_model *model, uint64_t offset);

/**
 * ferry_model_write() - Write a register.
 * @model: The chip.
 * @offset: Any offset.
 * @value: Any value.
 */
void ferry_model_write(struct ferry_model *model, uint64_t offset, uint32_t value);

/**
 * ferry_model_inject() - Set how many more times a fault is faked.
 * @model: The chip.
 * @kind: The fault.
 * @count: The new count. A reset leaves it alone.
 */
void ferry_model_inject(struct ferry_model *model, enum ferry_injection kind, uint32_t count);

/**
 * ferry_model_injections_left() - Read what is left of such a count.
 * @model: The chip.
 * @kind: The fault.
 *
 * Return: The count.
 */
uint32_t ferry_model_injections_left(struct ferry_model *model, enum ferry_injection kind);

#pragma GCC visibility pop

#endif /* FERRY_MODEL_H */
