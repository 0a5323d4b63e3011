/* SPDX-License-Identifier: MIT */
/*
 * The embedded back end: a driver for the model, inside the process. It writes the
 * same rings as the kernel's driver does. A bus address is a pointer.
 */
#ifndef ACCEL_EMBEDDED_H
#define ACCEL_EMBEDDED_H

#include "ferry_model.h"
#include "queue.h"
#include "ranges.h"

#define ADMIN_SLOTS 2
#define CONTEXT_QUEUES 64

/* One of the chip's queue numbers. */
struct queue_slot {
	struct embedded_queue *queue;
	/* Where its last user stopped. */
	uint64_t point;
};

enum watchdog_state {
	WATCHDOG_DUE,
	WATCHDOG_IDLE,
	WATCHDOG_BUSY,
};

struct chip {
	unsigned int index;
	unsigned int opens;
	struct ferry_model *model;
	struct ferry_chip_info info;
	struct ferry_chip_timing timing;
	uint32_t timeout_ms;

	/* Taken last. */
	pthread_mutex_t irq_lock;
	pthread_cond_t irq[FERRY_VECTOR_COUNT];

	/* One command at a time. */
	pthread_mutex_t admin_lock;
	uint64_t admin_point;
	struct ferry_command commands[ADMIN_SLOTS];
	struct ferry_completion results[ADMIN_SLOTS];

	/* The numbers in use, and the watchdog's state. Taken before @admin_lock. */
	pthread_mutex_t lock;
	bool *contexts;
	struct queue_slot *queues;
	pthread_t watchdog;
	pthread_cond_t watchdog_wake;
	_Atomic enum watchdog_state watchdog_state;
	bool closing;
};

struct embedded_context {
	struct chip *chip;
	uint32_t number;
	/* The queue that the watchdog blamed, or NULL. It is only compared. */
	struct embedded_queue *_Atomic hung;
	_Atomic uint64_t hung_point;

	/* The windows, the page table and the fault. Taken before the chip's @admin_lock. */
	pthread_mutex_t lock;
	struct ranges device_window;
	uint64_t device_bytes;
	struct ranges host_window;
	uint64_t *page_table;
	/* Unmapped, but not yet invalidated. */
	struct range_list stale;
	uint64_t stale_weight;
	uint32_t cause;
	uint64_t address;
};

struct embedded_queue {
	struct embedded_context *context;
	uint32_t number;
	bool long_running;
	/* The last point that was rung. */
	_Atomic uint64_t point;
	/* What the watchdog saw last, and for how long. */
	uint32_t done;
	uint32_t progress;
	unsigned int still_ticks;
	struct ferry_entry entries[QUEUE_SLOTS];
	struct ferry_completion completions[QUEUE_SLOTS];
};

static inline bool completion_reached(struct ferry_completion *completion, uint64_t point)
{
	return __atomic_load_n(&completion->point, __ATOMIC_ACQUIRE) >= point;
}

int chip_open(unsigned int index, const struct accel_settings *settings, struct chip **chip);
void chip_close(struct chip *chip);
int chip_command(struct chip *chip, const struct ferry_command *command);
/* Sleep until @completion holds @point or a later one. Return false at the deadline. */
bool chip_sleep(struct chip *chip, enum ferry_vector vector, struct ferry_completion *completion,
		uint64_t point, uint64_t deadline);

void *watchdog_run(void *data);
/* Have it look again soon, if it believes the chip to be in @state. */
void watchdog_wake_from(struct chip *chip, enum watchdog_state state);

int windows_init(struct embedded_context *context);
void windows_destroy(struct embedded_context *context);
int embedded_buffer_create(struct accel_buffer *buffer);
void embedded_buffer_destroy(struct accel_buffer *buffer);
int embedded_buffer_export(struct accel_buffer *buffer);

int embedded_queue_create(struct accel_queue *queue);
void embedded_queue_destroy(struct accel_queue *queue);
bool embedded_can_follow(struct accel_queue *queue, const struct fence *fence);
int embedded_submit(struct accel_queue *queue, struct job **jobs, unsigned int count);
bool embedded_ended(struct accel_queue *queue, uint64_t point, struct outcome *outcome);
int embedded_wait(struct accel_queue *queue, uint64_t point, uint64_t deadline);

#endif /* ACCEL_EMBEDDED_H */
