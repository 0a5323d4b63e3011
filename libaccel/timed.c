// SPDX-License-Identifier: MIT
/*
 * Launches in chip time. Such a launch has a second job behind it, whose fence is the one that the
 * program gets. That job stays with the queue's feeder thread, which empties the cores' ring into
 * the replay until the launch has ended. Later jobs wait meanwhile, so a queue needs only one ring.
 *
 * The fence's times are then the launch's start and its end in chip time. If that end lies ahead,
 * the device's clock is put forward to it, so that later jobs still come after the launch.
 */
#include "timed.h"

#include "image.h"
#include "trace.h"

#define MAX_RING_BYTES (1U << 20)
/* A ring takes at most this part of a small device's memory. */
#define RING_SHARE 32

/* How often the ring is looked at, unless it was half full or the launch ends sooner. */
#define POLL_NS (10 * NS_PER_MS)

/* How often it is emptied within the device's timeout, however far behind the replay is. */
#define TURNS_PER_TIMEOUT 8

/* The groups of a traced launch whose footprint is measured. */
#define SAMPLES 8

/**
 * struct timer - A queue's ring. It is one allocation, and only the feeder thread reads it.
 * @header: The last copy of the ring's header.
 * @bytes: The room for steps.
 * @copy: Takes what is read of them.
 */
struct timer {
	struct ferry_count_ring header;
	uint64_t bytes;
	char copy[];
};

/**
 * struct side - A queue that is made for a moment, since the launch holds up its own.
 * @context: Its context. It takes turns with images on the queue that is set aside for them.
 * @queue: The queue.
 */
struct side {
	struct accel_context *context;
	struct accel_queue *queue;
};

static int side_open(struct side *side, struct accel_context *context)
{
	*side = (struct side){ .context = context };
	pthread_mutex_lock(&context->image_lock);
	return queue_new(context, 0, &side->queue);
}

static int side_close(struct side *side, int error)
{
	error = error ?: accel_queue_finish(side->queue);
	accel_queue_destroy(side->queue);
	pthread_mutex_unlock(&side->context->image_lock);
	return error;
}

static int make_ring(struct accel_queue *queue, struct side *side)
{
	const struct accel_device *device = queue->device;
	uint64_t bytes = MIN(MAX_RING_BYTES, device->info.max_buffer_bytes / RING_SHARE);
	struct timer *timer = calloc(1, sizeof(*timer) + bytes);
	struct accel_buffer *ring = NULL;
	int error;

	if (!timer)
		return fail_no_memory();
	timer->bytes = bytes - sizeof(timer->header);
	timer->header.burst_bytes = device->timing.burst_bytes;
	timer->header.cache_bytes = device->timing.cache_bytes;
	timer->header.samples = queue->tracer ? SAMPLES : 0;

	error = accel_buffer_create(queue->context, bytes, 0, &ring);
	error = error ?:
			accel_async_copy(side->queue, accel_at(ring, 0), accel_host(&timer->header),
					 sizeof(timer->header), NULL);
	error = error ?: accel_queue_finish(side->queue);
	if (error) {
		accel_buffer_destroy(ring);
		free(timer);
		return error;
	}
	queue->count_ring = ring;
	queue->timer = timer;
	return 0;
}

/* The first part lies before the ring's end, and the second wraps round. */
static int start_reading(struct accel_queue *queue, struct side *side, uint64_t bytes)
{
	const size_t header = sizeof(struct ferry_count_ring);
	struct timer *timer = queue->timer;
	uint64_t at = timer->header.read % timer->bytes, first = MIN(bytes, timer->bytes - at);
	int error;

	error = accel_async_copy(side->queue, accel_host(timer->copy),
				 accel_at(queue->count_ring, header + at), first, NULL);
	if (!error && first < bytes)
		error = accel_async_copy(side->queue, accel_host(timer->copy + first),
					 accel_at(queue->count_ring, header), bytes - first, NULL);
	timer->header.read += bytes;
	return error ?:
		       accel_async_fill(side->queue,
					accel_at(queue->count_ring,
						 offsetof(struct ferry_count_ring, read)),
					&timer->header.read, sizeof(__u64), sizeof(__u64), NULL);
}

/* Move what the ring holds to the timer's copy, and give its size. */
static int read_ring(struct accel_queue *queue, uint64_t *bytes)
{
	struct ferry_count_ring *header = &queue->timer->header;
	struct side side;
	int error = side_open(&side, queue->context);

	error = error ?:
			accel_async_copy(side.queue, accel_host(&header->written),
					 accel_at(queue->count_ring, 0), sizeof(header->written),
					 NULL);
	error = error ?: accel_queue_finish(side.queue);
	*bytes = (uint32_t)(header->written - header->read);
	/* A kernel has overwritten the header. Emptying the ring lets the launch end. */
	if (*bytes > queue->timer->bytes) {
		header->read = header->written - 1;
		*bytes = 1;
	}
	if (!error && *bytes)
		error = start_reading(queue, &side, *bytes);
	return side_close(&side, error);
}

/*
 * Returns false if the replay had to stop early. The cores stand still once the ring is full, and
 * the watchdog would take that for a hang.
 */
static bool catch_up(const struct accel_device *device, struct timing_launch *replay)
{
	uint64_t turn_ns = (uint64_t)device->info.timeout_ms * NS_PER_MS / TURNS_PER_TIMEOUT;
	uint64_t deadline = deadline_after(turn_ns ?: ACCEL_FOREVER);

	while (timing_advance(replay)) {
		if (now_ns() > deadline)
			return false;
	}
	return true;
}

/* Returns when the launch has ended, and all its steps are in the replay, which may be NULL. */
static int drain(struct accel_queue *queue, struct fence *launch, struct timing_launch *replay)
{
	int status, error = 0;
	bool is_behind = false;
	uint64_t bytes = 0;

	do {
		status = fence_wait(launch, is_behind ? 0 : deadline_after(POLL_NS));
		if (status < 0)
			return status;
		/* It may have failed only for the moment, and the launch cannot end without it. */
		error = read_ring(queue, &bytes) ?: error;
		is_behind = bytes > queue->timer->bytes / 2;
		if (!error && replay) {
			timing_feed(replay, queue->timer->copy, bytes);
			is_behind |= !catch_up(queue->device, replay);
		}
	} while (status == ACCEL_PENDING);
	return error;
}

static void raise_to(_Atomic uint64_t *value, uint64_t least)
{
	uint64_t old = *value;

	while (old < least && !atomic_compare_exchange_weak(value, &old, least))
		;
}

/* The chip has one set of cores, so a launch starts no sooner than the one before it has ended. */
static void stamp(struct accel_queue *queue, struct fence *fence, uint64_t start_ns, uint64_t ns)
{
	struct accel_device *device = queue->device;
	uint64_t busy_ns = device->busy_until_ns, now_ns;

	do {
		fence->start_ns = MAX(start_ns, busy_ns);
		fence->end_ns = fence->start_ns + ns;
	} while (!atomic_compare_exchange_weak(&device->busy_until_ns, &busy_ns, fence->end_ns));

	/* Jobs that have ended by now keep the times that they had. */
	context_reap(queue->context);
	if (!queue->backend->device_time(device, &now_ns) && now_ns < fence->end_ns)
		raise_to(&device->skew_ns, fence->end_ns - now_ns);
}

static struct timing_grid grid_of(const struct ferry_launch *packet)
{
	struct timing_grid grid;

	for (int d = 0; d < 3; d++) {
		grid.groups[d] = packet->groups[d];
		grid.local_size[d] = packet->local_size[d] & FERRY_LOCAL_SIZE_MASK;
		grid.last_size[d] = packet->local_size[d] >> FERRY_LAST_SIZE_SHIFT;
	}
	return grid;
}

static int collect(struct accel_queue *queue, struct job *job)
{
	const struct timing_grid grid = grid_of(job->packets);
	const struct counted_kernel *kernel = job->counted;
	struct timing_run runs[1 + TRACE_SWEEP_VALUES];
	struct timing_launch *replay;
	unsigned int count = 1;
	int error, verdict;

	runs[0] = (struct timing_run){ .info = queue->device->chip,
				       .timing = queue->device->timing };
	if (queue->tracer)
		count = trace_timed_begin(job, runs);
	replay = timing_begin(&kernel->table, &grid, runs, count);
	error = drain(queue, job->launched, replay);
	verdict = replay ? timing_end(replay) : -ENOMEM;
	if (!error)
		error = verdict == -EINVAL ? -EBADMSG : verdict;

	if (!error)
		stamp(queue, job->fence, job->launched->start_ns, runs[0].result.time_ns);
	if (queue->tracer)
		trace_timed_end(queue, job, runs, count, error);
	return error;
}

static struct counted_kernel *find_kernel(const struct accel_image *image, uint64_t entry)
{
	for (uint32_t i = 0; image->counted.kernels && i < image->table.count; i++) {
		if (image->table.entries[i] == entry)
			return &image->counted.kernels[i];
	}
	return NULL;
}

int timed_attach(struct accel_queue *queue, struct job *job)
{
	struct ferry_launch *packet = job->packets;
	struct job *follower;
	struct side side;
	int error;

	job->counted = queue->device->timing.clock_hz ? find_kernel(job->image, packet->entry) :
							NULL;
	if (!job->counted)
		return 0;
	if (!queue->timer) {
		error = side_open(&side, queue->context);
		/* Another thread may have got the lock first. */
		if (!error && !queue->timer)
			error = make_ring(queue, &side);
		error = side_close(&side, error);
		if (error)
			return error;
	}
	packet->flags |= FERRY_LAUNCH_COUNT;
	packet->trace = (struct ferry_buffer_ref){ queue->count_ring->address,
						   queue->count_ring->size };

	/* It has a copy of the packet, which never goes to the device. */
	follower = job_new(sizeof(*packet), 0, job->name);
	if (!follower)
		return fail_no_memory();
	memcpy(follower->packets, packet, sizeof(*packet));
	follower->staged = STAGE_COLLECT;
	follower->collect = collect;
	follower->counted = job->counted;
	follower->launched = fence_get(job->fence);
	follower->image = job->image;
	ref_get(&job->image->refs);
	job->follower = follower;
	return 0;
}
