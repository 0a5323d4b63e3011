// SPDX-License-Identifier: MIT
/*
 * The model's DMA unit: which copies are in flight, and which of them a wait needs.
 *
 * The core itself moves the bytes: at the start on the blocking platform, and otherwise at the
 * wait. The async platform makes small copies at any wait, and offers others to a mover.
 */
#include "dma.h"

#include "arena.h"
#include "core.h"
#include "descriptor.h"
#include "mover.h"
#include "pace.h"
#include "small.h"

#define DMA_SLOTS 1024

/**
 * struct transfer - A copy in flight.
 * @move: Its bytes' state.
 * @event: Its event.
 * @epoch: The fences that came before it.
 * @start_ns: When it was offered to the mover, if the launch is traced.
 * @ready_ns: When it has landed, if the unit is paced.
 */
struct transfer {
	struct move move;
	__u64 event;
	__u64 epoch;
	__u64 start_ns;
	__u64 ready_ns;
};

/**
 * struct dma_unit - One core's DMA unit.
 * @trace: The core's tracer.
 * @mover: The mover that it may offer copies to, or NULL.
 * @count: The copies in flight, but for the small ones.
 * @epoch: The fences so far.
 * @pace: When its copies are due.
 * @small: The small copies. No fence stands before or among them.
 * @slots: First the copies in flight, oldest first; then free transfers.
 * @transfers: The storage, which does not move, as the mover points into it.
 */
struct dma_unit {
	struct tracer *trace;
	struct mover *mover;
	unsigned int count;
	__u64 epoch;
	struct pace pace;
	struct small_copies small;
	struct transfer *slots[DMA_SLOTS];
	struct transfer transfers[DMA_SLOTS];
};

struct dma_unit *dma_create(unsigned int core, struct tracer *trace)
{
	struct dma_unit *unit = arena_alloc(sizeof(*unit));

	unit->trace = trace;
	for (unsigned int i = 0; i < DMA_SLOTS; i++)
		unit->slots[i] = &unit->transfers[i];
	if (chip.dma_mode == FERRY_DMA_ASYNC)
		unit->mover = mover_get(core);
	return unit;
}

static bool is_worth_offering(const struct dma_unit *unit, __u64 bytes)
{
	/* The mover knows no fences, so it gets nothing that waits behind one. */
	return unit->mover && platform_mover_helps(bytes, launch.cores) &&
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
	transfer->ready_ns = is_paced() ? pace_copy(&unit->pace, unit->trace, bytes) : 0;

	if (chip.dma_mode == FERRY_DMA_BLOCKING) {
		dma_wait(unit, event);
	} else if (is_worth_offering(unit, bytes)) {
		transfer->start_ns = platform_time_ns();
		mover_offer(unit->mover, &transfer->move);
	} else if (range_holds(device_window(), descriptor->src, 1)) {
		descriptor_prefetch(descriptor, descriptor_src(descriptor));
	} else {
		descriptor_prefetch(descriptor, descriptor_dst(descriptor));
	}
}

static bool is_small(const struct dma_unit *unit, const struct ferry_descriptor *descriptor)
{
	return descriptor_is_plain(descriptor) && descriptor->line_bytes <= SMALL_BYTES &&
	       chip.dma_mode == FERRY_DMA_ASYNC && !is_paced() &&
	       (!unit->count || unit->slots[0]->epoch == unit->epoch);
}

/* The core stood still since @begin_ns, and moved @bytes itself. */
static void trace_moving(struct dma_unit *unit, __u64 begin_ns, __u64 bytes)
{
	__u64 end_ns = platform_time_ns();

	trace_stall(unit->trace, begin_ns, end_ns, 0);
	if (bytes)
		trace_copy(unit->trace, begin_ns, end_ns, bytes);
}

static void land_small(struct dma_unit *unit)
{
	bool traced = unit->trace->on && unit->small.count;
	__u64 begin_ns = traced ? platform_time_ns() : 0, bytes = small_land(&unit->small);

	if (traced)
		trace_moving(unit, begin_ns, bytes);
}

void dma_start(struct dma_unit *unit, const struct ferry_descriptor *descriptor, __u64 event)
{
	if (unlikely(unit->small.count == SMALL_SLOTS))
		land_small(unit);
	if (is_small(unit, descriptor))
		small_add(&unit->small, to_pointer(descriptor->dst), to_pointer(descriptor->src),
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
	if (!unit->trace->on || is_paced())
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
	if (!is_paced())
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
		begin_ns = platform_time_ns();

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
		pace_stall_until(landing.ready_ns);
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
	pace_fence(&unit->pace);
}
