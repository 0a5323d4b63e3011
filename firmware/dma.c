// SPDX-License-Identifier: MIT
/*
 * The model's DMA unit. Moving the bytes and keeping time are separate matters.
 *
 * The core itself moves them: at the start on the blocking platform, and
 * otherwise at the wait. The async platform makes small copies at any wait,
 * and offers large ones to a mover while the host has a CPU to spare.
 *
 * With a latency or a bandwidth, each copy is given a time at which it is
 * ready, and a wait does not return before. So a copy overlaps the computing
 * between its start and its wait, even on a host with one CPU.
 */
#include "dma.h"

#include <string.h>

#include "arch.h"
#include "arena.h"
#include "core.h"
#include "descriptor.h"
#include "mover.h"

#define DMA_SLOTS 1024

/* Below this, waking another CPU and sharing its cache costs more than the copy. */
#define OFFER_BYTES (64UL << 10)

/* Up to this, keeping track of a copy's event costs more than making it. */
#define SMALL_BYTES 512
#define SMALL_SLOTS 64

/* The end of a stall is spun, as the host may wake a sleeper this late. */
#define SLEEP_MARGIN_NS 200000

#define NS_PER_US 1000
#define NS_PER_S 1000000000

/**
 * struct transfer - A copy in flight.
 * @move: Its bytes' state.
 * @event: Its event.
 * @epoch: The fences that came before it.
 * @start_ns: When it was offered to the mover, if the launch is traced.
 * @ready_ns: When it has landed, if the unit is timed.
 */
struct transfer {
	struct move move;
	__u64 event;
	__u64 epoch;
	__u64 start_ns;
	__u64 ready_ns;
};

/* It has been prefetched, so the cache misses of a tile's rows overlap. */
struct small_copy {
	char *dst;
	unsigned int bytes;
	const char *src;
};

/**
 * struct dma_unit - One core's DMA unit.
 * @trace: The core's tracer.
 * @has_mover: Whether @mover runs.
 * @count: The copies in flight, but for the small ones.
 * @small_count: The small ones.
 * @epoch: The fences so far.
 * @idle_ns: When the last copy has had its share of the bandwidth.
 * @idle_fraction: The rest of that time, in 1/bandwidth of a nanosecond.
 * @ready_ns: When the last copy lands.
 * @small: The small copies, oldest first. No fence stands before or among them.
 * @slots: First the copies in flight, oldest first; then free transfers.
 * @transfers: The storage, which does not move, as the mover points into it.
 * @mover: The thread beside the core.
 */
struct dma_unit {
	struct tracer *trace;
	bool has_mover;
	unsigned int count;
	unsigned int small_count;
	__u64 epoch;
	__u64 idle_ns;
	__u64 idle_fraction;
	__u64 ready_ns;
	struct small_copy small[SMALL_SLOTS];
	struct transfer *slots[DMA_SLOTS];
	struct transfer transfers[DMA_SLOTS];
	struct mover mover;
};

/* Cores with a host CPU each, and another for a mover. */
static unsigned int paired_cores;

static bool is_timed(void)
{
	return chip.dma_latency_ns || chip.dma_bandwidth_mbps;
}

struct dma_unit *dma_create(unsigned int core, struct tracer *trace)
{
	struct dma_unit *unit = arena_alloc(sizeof(*unit));
	cpu_set_t cpus;

	if (!sched_getaffinity(0, sizeof(cpus), &cpus))
		paired_cores = CPU_COUNT(&cpus) / 2;

	unit->trace = trace;
	for (unsigned int i = 0; i < DMA_SLOTS; i++)
		unit->slots[i] = &unit->transfers[i];
	unit->has_mover = chip.dma_mode == FERRY_DMA_ASYNC && core < paired_cores;
	if (unit->has_mover)
		mover_init(&unit->mover);
	return unit;
}

/* Copies take turns for the bandwidth, but their latencies overlap. */
static __u64 schedule(struct dma_unit *unit, __u64 bytes)
{
	__u64 begin_ns = MAX(ferry_time_ns(), unit->idle_ns);

	unit->idle_ns = begin_ns;
	if (chip.dma_bandwidth_mbps) {
		__u64 scaled = bytes * NS_PER_US + unit->idle_fraction;

		unit->idle_ns += scaled / chip.dma_bandwidth_mbps;
		unit->idle_fraction = scaled % chip.dma_bandwidth_mbps;
	}
	unit->ready_ns = unit->idle_ns + chip.dma_latency_ns;
	if (unit->trace->on)
		trace_copy(unit->trace, begin_ns, unit->ready_ns, bytes);
	return unit->ready_ns;
}

static void stall_until(__u64 ready_ns)
{
	for (__u64 now = ferry_time_ns(); now < ready_ns; now = ferry_time_ns()) {
		if (ready_ns - now > 2UL * SLEEP_MARGIN_NS) {
			__u64 wake_ns = ready_ns - SLEEP_MARGIN_NS;
			struct timespec wake = { (time_t)(wake_ns / NS_PER_S),
						 (long)(wake_ns % NS_PER_S) };

			clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &wake, NULL);
		}
		arch_relax();
	}
}

static bool is_worth_offering(const struct dma_unit *unit, __u64 bytes)
{
	/* The mover knows no fences, so it gets nothing that waits behind one. */
	return bytes >= OFFER_BYTES && unit->has_mover && launch.cores <= paired_cores &&
	       unit->slots[0]->epoch == unit->epoch;
}

static __attribute__((noinline)) void enqueue(struct dma_unit *unit,
					      const struct ferry_descriptor *descriptor,
					      __u64 event)
{
	__u64 bytes = descriptor_bytes(descriptor);
	struct transfer *transfer;

	if (unlikely(unit->count == DMA_SLOTS))
		dma_wait(unit, unit->slots[0]->event);

	transfer = unit->slots[unit->count++];
	transfer->move.descriptor = *descriptor;
	__atomic_store_n(&transfer->move.state, MOVE_KEPT, __ATOMIC_RELAXED);
	transfer->event = event;
	transfer->epoch = unit->epoch;
	transfer->ready_ns = is_timed() ? schedule(unit, bytes) : 0;

	if (chip.dma_mode == FERRY_DMA_BLOCKING) {
		dma_wait(unit, event);
	} else if (is_worth_offering(unit, bytes)) {
		transfer->start_ns = ferry_time_ns();
		mover_offer(&unit->mover, &transfer->move);
	} else if (range_holds(device_window(), descriptor->src, 1)) {
		descriptor_prefetch(descriptor, descriptor_src(descriptor));
	} else {
		descriptor_prefetch(descriptor, descriptor_dst(descriptor));
	}
}

static bool is_small(const struct dma_unit *unit, const struct ferry_descriptor *descriptor)
{
	return descriptor_is_plain(descriptor) && descriptor->line_bytes <= SMALL_BYTES &&
	       chip.dma_mode == FERRY_DMA_ASYNC && !is_timed() &&
	       (!unit->count || unit->slots[0]->epoch == unit->epoch);
}

/* The core stood still since @begin_ns, and moved @bytes itself. */
static void trace_moving(struct dma_unit *unit, __u64 begin_ns, __u64 bytes)
{
	__u64 end_ns = ferry_time_ns();

	trace_stall(unit->trace, begin_ns, end_ns, 0);
	if (bytes)
		trace_copy(unit->trace, begin_ns, end_ns, bytes);
}

static void land_small(struct dma_unit *unit)
{
	bool traced = unit->trace->on && unit->small_count;
	__u64 begin_ns = traced ? ferry_time_ns() : 0, bytes = 0;

	for (unsigned int i = 0; i < unit->small_count; i++) {
		memcpy(unit->small[i].dst, unit->small[i].src, unit->small[i].bytes);
		bytes += unit->small[i].bytes;
	}
	unit->small_count = 0;
	if (traced)
		trace_moving(unit, begin_ns, bytes);
}

static void enqueue_small(struct dma_unit *unit, char *dst, const char *src, unsigned int bytes)
{
	for (unsigned int at = 0; at < bytes; at += FERRY_CACHE_LINE) {
		__builtin_prefetch(src + at, 0, 2);
		__builtin_prefetch(dst + at, 1, 2);
	}
	unit->small[unit->small_count++] = (struct small_copy){ dst, bytes, src };
}

void dma_start(struct dma_unit *unit, const struct ferry_descriptor *descriptor, __u64 event)
{
	if (unlikely(unit->small_count == SMALL_SLOTS))
		land_small(unit);
	if (is_small(unit, descriptor))
		enqueue_small(unit, to_pointer(descriptor->dst), to_pointer(descriptor->src),
			      descriptor->line_bytes);
	else
		enqueue(unit, descriptor, event);
}

/* What one wait has done. */
struct landing {
	__u64 ready_ns;
	__u64 bytes_by_core;
};

static void land(struct dma_unit *unit, struct transfer *transfer, struct landing *landing)
{
	struct move *move = &transfer->move;

	mover_finish(move);
	landing->ready_ns = transfer->ready_ns;
	if (!unit->trace->on || is_timed())
		return;
	if (move->state == MOVE_DONE)
		trace_copy(unit->trace, transfer->start_ns, move->end_ns,
			   descriptor_bytes(&move->descriptor));
	else
		landing->bytes_by_core += descriptor_bytes(&move->descriptor);
}

static void trace_wait(struct dma_unit *unit, __u64 begin_ns, const struct landing *landing)
{
	/* On a chip that is modelled, only the time until the copy is due would be a stall. */
	if (!is_timed())
		trace_moving(unit, begin_ns, landing->bytes_by_core);
	else if (landing->ready_ns > begin_ns)
		trace_stall(unit->trace, begin_ns, landing->ready_ns,
			    MIN(landing->ready_ns - begin_ns, chip.dma_latency_ns));
}

static __attribute__((noinline)) void land_event(struct dma_unit *unit, __u64 event)
{
	struct landing landing = { 0 };
	unsigned int end = unit->count, kept = 0;
	__u64 begin_ns = 0, epoch;

	while (end && event != DMA_ALL_EVENTS && unit->slots[end - 1]->event != event)
		end--;
	if (!end)
		return;
	if (unit->trace->on)
		begin_ns = ferry_time_ns();

	/* The event's last copy also needs all those that a fence put before it. */
	epoch = unit->slots[end - 1]->epoch;
	for (unsigned int i = 0; i < unit->count; i++) {
		struct transfer *transfer = unit->slots[i];

		if (event == DMA_ALL_EVENTS || transfer->event == event ||
		    transfer->epoch < epoch) {
			land(unit, transfer, &landing);
		} else {
			unit->slots[i] = unit->slots[kept];
			unit->slots[kept++] = transfer;
		}
	}
	unit->count = kept;

	if (landing.ready_ns)
		stall_until(landing.ready_ns);
	if (unit->trace->on)
		trace_wait(unit, begin_ns, &landing);
}

void dma_wait(struct dma_unit *unit, __u64 event)
{
	land_small(unit);
	if (unit->count)
		land_event(unit, event);
}

void dma_fence(struct dma_unit *unit)
{
	land_small(unit);
	unit->epoch++;
	unit->idle_ns = unit->ready_ns;
}
