/* SPDX-License-Identifier: MIT */
#ifndef FERRY_MODEL_CHIP_H
#define FERRY_MODEL_CHIP_H

/*
 * Threads and locks
 *
 * The admin thread alone makes and destroys contexts and queues. A queue moves
 * forward in small steps, each taken by one worker: a copy engine, or its
 * context's launcher. The worker owns the queue's job for that step.
 *
 * ferry_model.lock protects everything that is not marked otherwise. Register
 * accesses take it, so it is never held across the bus. context.map_lock may
 * be: only the model's own threads wait for it. It is taken first.
 */

#include <pthread.h>
#include <stdatomic.h>
#include <sys/queue.h>

#include "ferry_model.h"
#include "ferry_signal.h"

#define CHIP_CONTEXTS 256
#define CHIP_QUEUES ((FERRY_REGISTERS_SIZE - FERRY_REG_QUEUES) / FERRY_QUEUE_STRIDE)
#define CHIP_ENGINES 2
#define CHIP_PRIORITIES (FERRY_PRIORITY_HIGH - FERRY_PRIORITY_LOW + 1)

#define NS_PER_US 1000ULL
#define NS_PER_MS 1000000ULL
#define NS_PER_S 1000000000ULL

struct fault {
	enum ferry_cause cause;
	uint64_t address;
};

#define NO_FAULT ((struct fault){ FERRY_CAUSE_NONE, 0 })
#define FAULT(name, at) ((struct fault){ FERRY_CAUSE_##name, (at) })

TAILQ_HEAD(queue_list, queue);

/* Workers of one kind, and the queues that wait for one of them. */
struct pool {
	struct queue_list ready;
	pthread_cond_t wake;
	atomic_bool has_work; /* read without the lock, while spinning */
	bool spinning;
	unsigned int busy;
	bool stop;
};

struct worker {
	struct ferry_model *model;
	struct pool *pool;
	void (*run_locked)(struct worker *worker);
	pthread_t thread;
	bool started;
	struct context *context; /* launchers only */
	unsigned int engine; /* copy engines only, as is the buffer */
	uint8_t *buffer;
};

enum step {
	STEP_ENTRY,
	STEP_WAIT,
	STEP_PACKET,
	STEP_COPY,
	STEP_LAUNCH,
	STEP_END,
};

union packet {
	struct ferry_packet header;
	struct ferry_copy copy;
	struct ferry_fill fill;
	struct ferry_launch launch;
	uint8_t bytes[sizeof(struct ferry_launch) + FERRY_MAX_ARGS_BYTES];
};

/* The entry that a queue is at. */
struct job {
	enum step step;
	bool failed;
	struct ferry_entry entry;
	struct ferry_completion completion;
	uint32_t fetched; /* bytes of packets */
	uint64_t packet_address;
	union packet packet;
	uint64_t plane, line, byte; /* where a copy has got to */
	uint64_t src_last, dst_last; /* and the last bytes that it touches */
	int64_t groups; /* of a launch */
	int64_t reprieves; /* how often it may still report progress */
	struct ferry_rest rest; /* what is left of it after a yield */
};

struct queue {
	struct context *context;
	uint32_t number;
	uint32_t slots;
	uint64_t entries, completions;
	unsigned int rank; /* its priority, counted from 0 for the lowest */

	/*
	 * A driver may reuse a slot as soon as it sees the completion, so a
	 * point is "ended" before that is written, and "done" afterwards.
	 */
	uint64_t rung, ended, done;
	uint64_t awaited; /* by the admin thread */
	enum ferry_queue_state state;
	atomic_uint progress;
	bool launched_last;
	bool claims_cores; /* it counts in ferry_model.claims */

	struct queue *blocker; /* whose point it waits for */
	struct queue_list blocked;
	TAILQ_ENTRY(queue) link; /* in a pool, or in the blocker's list */
	TAILQ_ENTRY(queue) sibling;

	struct job job;
};

/* A context's device memory. Only the admin thread changes it, the tree under map_lock. */
struct memory {
	int fd;
	uint64_t offset; /* of the window, in the file */
	uint8_t *area, *window; /* what is reserved, and the aligned mapping in it */
	_Atomic uint64_t reach; /* the end of what was ever allocated, which the launcher reads */
	uint64_t used;
	void *allocations; /* a tsearch() tree */
};

/* A context's use of the cores. */
struct turn {
	struct queue *queue; /* whose launch is in the mailbox, or NULL */
	struct ferry_mailbox *mailbox;
	LIST_ENTRY(context) link; /* in ferry_model.launching, meanwhile */
	bool held, yielding;
	uint64_t since_ns; /* when the launch began, or was last held or released */
	uint64_t spared_until_ns;
};

struct context {
	struct ferry_model *model;
	uint64_t root;
	struct queue_list queues;
	struct fault fault;
	atomic_bool failed; /* may be read without the lock */
	bool wants_stops; /* it outlives its kill, so the cores should say where they stood */
	bool stopped; /* the admin thread's own: it has no launcher any more */
	struct ferry_crash *crash; /* with its stops, or NULL; it never changes once set */
	uint64_t cores_ns, copy_ns;
	struct turn turn;

	/* Held for reading while an address is in use, and for writing to change one. */
	pthread_rwlock_t map_lock;
	struct memory memory;

	struct pool launches;
	struct worker launcher;

	/* The launcher's own. */
	struct cores *cores;
	uint32_t launches_posted, groups_seen;
};

struct registers {
	uint32_t status;
	uint32_t irq_arm, irq_delay;
	uint32_t admin_ring[2], admin_completions[2], admin_slots, admin_progress;
};

struct admin {
	uint64_t commands, completions;
	uint32_t slots;
	uint64_t rung, ended;
	uint64_t resets_asked, resets_done;
	struct pool pool; /* only to sleep on: it holds no queue */
	struct worker worker;
	uint64_t memory_used; /* the admin thread's own */
};

struct irq {
	uint64_t deadline; /* of a lazy interrupt, or 0 */
	struct pool pool; /* only to sleep on */
	struct worker worker;
};

struct ferry_model {
	struct ferry_bus bus;
	struct ferry_chip_info info;
	struct ferry_chip_timing timing;
	char *firmware;

	pthread_mutex_t lock;
	pthread_cond_t settled; /* an awaited point is done, or a reset is over */
	struct registers regs;
	uint32_t inject[FERRY_INJECT_COUNT];
	struct admin admin;
	struct irq irq;
	struct pool copies;
	struct worker engines[CHIP_ENGINES];
	unsigned int claims[CHIP_PRIORITIES]; /* by rank, the queues that want the cores */
	LIST_HEAD(, context) launching;
	struct context *contexts[CHIP_CONTEXTS];
	struct queue *queues[CHIP_QUEUES];
};

/* chip.c */
void chip_mistake(struct ferry_model *model, enum ferry_mistake mistake, uint64_t value);
bool chip_injects_locked(struct ferry_model *model, enum ferry_injection kind);

/* config.c */
bool config_apply(struct ferry_model *model, const struct ferry_model_config *config, char **error);

/* worker.c */
void pool_init(struct pool *pool);
void pool_wake_locked(struct pool *pool);
void pool_sleep_locked(struct worker *worker);
bool worker_start(struct worker *worker, struct ferry_model *model, struct pool *pool,
		  void (*run_locked)(struct worker *worker), const char *name);
void worker_join(struct worker *worker);

/* ring.c */
bool ring_is_valid(uint64_t address, uint64_t completions, uint64_t slots);
bool ring_advance(uint64_t *rung, uint64_t ended, uint32_t slots, uint32_t doorbell);
bool ring_complete(struct ferry_model *model, uint64_t completions, uint32_t slots, uint64_t point,
		   const struct ferry_completion *completion);

/* admin.c */
void admin_enable_locked(struct ferry_model *model);
void admin_ring_locked(struct ferry_model *model, uint32_t doorbell);
void admin_reset_locked(struct ferry_model *model);
void admin_run_locked(struct worker *worker);

/* irq.c */
void irq_entry_ended_locked(struct ferry_model *model, bool lazy);
void irq_run_locked(struct worker *worker);

/* context.c */
enum ferry_cause context_create(struct ferry_model *model, uint32_t number, uint64_t root);
bool context_fail_locked(struct context *context, struct fault fault);
void context_kill(struct context *context, bool wants_stops);
void context_stop(struct context *context, bool wants_stops);
void context_destroy(struct ferry_model *model, uint32_t number);

/* queue.c */
enum ferry_cause queue_create(struct context *context, const struct ferry_command *command);
enum ferry_cause queue_destroy(struct queue *queue, bool force);
bool queue_ring_locked(struct queue *queue, uint32_t doorbell);
void queue_unblock_locked(struct queue *queue);
void queue_await_locked(struct queue *queue);
void queues_run_locked(struct worker *worker);

/* priority.c */
void priority_claim_locked(struct queue *queue, bool claims);
void priority_enter_locked(struct queue *queue, struct ferry_mailbox *mailbox);
void priority_review_locked(struct context *context);
bool priority_leave_locked(struct context *context);
uint64_t priority_cores_ns_locked(const struct context *context, uint64_t now);

/* job.c */
struct fault job_fetch_entry(struct queue *queue);
struct fault job_fetch_packet(struct queue *queue);
void job_packet_ended(struct queue *queue);

/* memory.c */
bool memory_init(struct context *context);
void memory_release(struct context *context);
enum ferry_cause memory_alloc(struct context *context, uint64_t address, uint64_t size);
enum ferry_cause memory_free(struct context *context, uint64_t address, uint64_t size);
uint8_t *memory_find(const struct context *context, uint64_t address, uint64_t *size);

/* remains.c */
void remains_save_crash_locked(struct context *context, const struct ferry_launch *launch,
			       enum ferry_cause cause);
enum ferry_cause remains_read_memory(struct context *context, const struct ferry_command *command);
enum ferry_cause remains_read_crash(struct context *context, const struct ferry_command *command);

/* copy.c */
#define ENGINE_BUFFER_BYTES (64U << 10)
struct fault copy_prepare(struct job *job);
struct fault copy_step(struct queue *queue, struct worker *engine);

/* launch.c */
struct fault launch_check(const struct context *context, struct job *job);
struct fault launch_run_locked(struct queue *queue);
void launcher_run_locked(struct worker *worker);

#endif /* FERRY_MODEL_CHIP_H */
