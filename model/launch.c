// SPDX-License-Identifier: MIT
/*
 * LAUNCH packets, and the model's side of the mailbox. A kernel can write all
 * of the mailbox at any time, so each value is read once and then checked.
 */
#include <string.h>

#include "chip.h"
#include "cores.h"

/* How soon a launcher notices progress, a kill, the death of its cores or the end of a hold. */
#define POLL_NS (FERRY_SPARE_MS * NS_PER_MS)

#define READ_ONCE(field) __atomic_load_n(&(field), __ATOMIC_RELAXED)

static bool is_allocated(const struct context *context, const struct ferry_buffer_ref *ref)
{
	uint64_t size;

	return !ref->size || (memory_find(context, ref->address, &size) && ref->size <= size);
}

static bool count_groups(const struct ferry_launch *launch, int64_t *groups)
{
	*groups = 0;
	if (!launch->groups[0] || !launch->groups[1] || !launch->groups[2])
		return true;
	return !__builtin_mul_overflow(launch->groups[0], launch->groups[1], groups) &&
	       !__builtin_mul_overflow(*groups, launch->groups[2], groups);
}

/* Finds the local size, and tells whether the last groups' sizes fit it. */
static bool read_local_size(const struct ferry_launch *launch, uint32_t local[3])
{
	for (int d = 0; d < 3; d++) {
		uint32_t last = launch->local_size[d] >> FERRY_LAST_SIZE_SHIFT;

		local[d] = launch->local_size[d];
		if (!(launch->flags & FERRY_LAUNCH_NON_UNIFORM(d)))
			continue;
		local[d] &= FERRY_LOCAL_SIZE_MASK;
		if (!last || last >= local[d])
			return false;
	}
	return local[0] && local[1] && local[2];
}

struct fault launch_check(const struct context *context, struct job *job)
{
	const struct ferry_launch *launch = &job->packet.launch;
	const struct ferry_buffer_ref *refs[] = { &launch->image, &launch->print, &launch->findings,
						  &launch->trace };
	uint32_t flags = FERRY_LAUNCH_FLAGS |
			 (context->model->timing.clock_hz ? FERRY_LAUNCH_COUNT : 0);
	uint32_t local[3], items;

	if ((launch->flags & ~flags) || launch->dimensions < 1 || launch->dimensions > 3 ||
	    !launch->image.size || !read_local_size(launch, local) ||
	    !count_groups(launch, &job->groups))
		return FAULT(BAD_PACKET, job->packet_address);

	if (__builtin_mul_overflow(local[0], local[1], &items) ||
	    __builtin_mul_overflow(items, local[2], &items) ||
	    items > context->model->timing.group_size ||
	    launch->scratchpad_bytes > context->model->info.scratchpad_bytes)
		return FAULT(BAD_LAUNCH, job->packet_address);

	for (size_t i = 0; i < sizeof(refs) / sizeof(refs[0]); i++)
		if (!is_allocated(context, refs[i]))
			return FAULT(PAGE_FAULT, refs[i]->address);

	job->rest.groups = 0;
	job->reprieves = job->groups;
	return NO_FAULT;
}

/* A kernel may lie about its own fault, but may not pose as the driver or the bus. */
static struct fault reported_fault(struct ferry_mailbox *mailbox)
{
	uint32_t cause = READ_ONCE(mailbox->cause);

	switch (cause) {
	case FERRY_CAUSE_NONE:
		return NO_FAULT;
	case FERRY_CAUSE_NO_MEMORY:
	case FERRY_CAUSE_BAD_DESCRIPTOR:
	case FERRY_CAUSE_BAD_IMAGE:
	case FERRY_CAUSE_BAD_LAUNCH:
	case FERRY_CAUSE_CORE_ACCESS:
	case FERRY_CAUSE_STACK_OVERFLOW:
	case FERRY_CAUSE_ILLEGAL_INSTRUCTION:
	case FERRY_CAUSE_SYSTEM_CALL:
	case FERRY_CAUSE_DIVERGENT_BARRIER:
		return (struct fault){ cause, READ_ONCE(mailbox->address) };
	default:
		return FAULT(CORE_LOST, 0);
	}
}

static uint32_t groups_finished(struct ferry_mailbox *mailbox, uint32_t cores)
{
	uint32_t sum = 0;

	for (uint32_t i = 0; i < cores; i++)
		sum += READ_ONCE(mailbox->progress[i].groups);
	return sum;
}

static struct fault await_cores(struct queue *queue, struct ferry_mailbox *mailbox)
{
	const struct timespec poll = { .tv_nsec = POLL_NS };
	struct context *context = queue->context;
	uint32_t before = context->launches_posted - 1;

	while (!cores_wait(context->cores, &mailbox->done, before, &poll)) {
		uint32_t finished = groups_finished(mailbox, context->model->info.cores);
		enum ferry_cause death = cores_death(context->cores);

		if (atomic_load(&context->failed))
			return FAULT(KILLED, 0);
		if (death && ferry_signal_read(&mailbox->done) == before)
			return (struct fault){ death, 0 };

		/* No more reprieves from the watchdog than the launch has groups. */
		if (finished != context->groups_seen && queue->job.reprieves > 0) {
			queue->job.reprieves--;
			atomic_fetch_add(&queue->progress, 1);
		}
		context->groups_seen = finished;

		pthread_mutex_lock(&context->model->lock);
		priority_review_locked(context);
		pthread_mutex_unlock(&context->model->lock);
	}
	return reported_fault(mailbox);
}

static void stop_cores_locked(struct context *context)
{
	pthread_mutex_unlock(&context->model->lock);
	if (context->cores)
		cores_stop(context->cores);
	context->cores = NULL;
	pthread_mutex_lock(&context->model->lock);
}

/* On first use, so that a context that only copies costs no process. */
static bool start_cores_locked(struct context *context)
{
	struct ferry_model *model = context->model;
	struct ferry_chip_info chip = model->info;

	/* Chip time is worked out afterwards, so the cores need not stand still for their copies. */
	if (model->timing.clock_hz) {
		chip.dma_latency_ns = 0;
		chip.dma_bandwidth_mbps = 0;
	}
	if (!context->cores) {
		pthread_mutex_unlock(&model->lock);
		context->cores = cores_start(model->firmware, &chip, context->memory.fd);
		pthread_mutex_lock(&model->lock);
	}
	return context->cores;
}

static void post_launch(struct queue *queue, struct ferry_mailbox *mailbox)
{
	const union packet *packet = &queue->job.packet;

	mailbox->launch = packet->launch;
	memcpy(mailbox->args, &packet->bytes[sizeof(packet->launch)],
	       packet->header.bytes - sizeof(packet->launch));
	if (queue->job.rest.groups)
		mailbox->rest = queue->job.rest;
	else
		mailbox->rest.groups = 0;
	mailbox->memory_bytes = queue->context->memory.reach;
	queue->context->launches_posted++;
	mailbox->posted_ns = ferry_time_ns();
	cores_post(queue->context->cores, &mailbox->request);
}

/* Run what is left of the launch, until it ends or yields. */
static struct fault take_turn_locked(struct queue *queue)
{
	struct context *context = queue->context;
	struct ferry_mailbox *mailbox = cores_mailbox(context->cores);
	struct job *job = &queue->job;
	uint64_t before = job->rest.groups ?: (uint64_t)job->groups;
	struct fault fault;

	priority_enter_locked(queue, mailbox);
	pthread_mutex_unlock(&context->model->lock);
	post_launch(queue, mailbox);
	fault = await_cores(queue, mailbox);
	pthread_mutex_lock(&context->model->lock);

	job->rest.groups = 0;
	if (priority_leave_locked(context))
		job->rest = mailbox->rest;
	/* Each turn must get further, or a kernel could take turns for ever. */
	if (job->rest.groups >= before)
		job->rest.groups = 0;
	if (job->rest.groups)
		atomic_fetch_add(&queue->progress, 1);
	return fault;
}

/* A launch that has yielded stays its queue's step. */
struct fault launch_run_locked(struct queue *queue)
{
	struct context *context = queue->context;
	struct job *job = &queue->job;
	struct fault fault = NO_FAULT;

	job->completion.flags |= FERRY_COMPLETION_CORES;
	if (job->groups)
		fault = start_cores_locked(context) ? take_turn_locked(queue) : FAULT(CORE_LOST, 0);

	if (fault.cause) {
		remains_save_crash_locked(context, &job->packet.launch, fault.cause);
		stop_cores_locked(context);
	}
	if (!job->rest.groups)
		job_packet_ended(queue);
	return fault;
}

/* The cores die with this thread, so it lives as long as their context. */
void launcher_run_locked(struct worker *worker)
{
	queues_run_locked(worker);
	stop_cores_locked(worker->context);
}
