// SPDX-License-Identifier: MIT
/*
 * Recording for "ferry trace". The cores write a launch's records to device memory. Its
 * job copies them to the host, and they go to the trace file when the job is reaped.
 */
#include "trace.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define SPAN_BYTES sizeof(struct ferry_span)
#define RING_SHARES 4
#define RING_BYTES (RING_SHARES * TRACE_KERNEL_SPANS * SPAN_BYTES)
#define FIRST_SPANS_PER_GROUP 4096
#define SPARE_SPANS 256

/* In a guest, the records go to the host when a queue falls idle, and after this many jobs. */
#define FLUSH_JOBS 64

#define peek(counter) __atomic_load_n(counter, __ATOMIC_RELAXED)

/* Where a queue's records arrive. */
struct landing {
	char ring[RING_BYTES];
	struct ferry_trace totals[QUEUE_SLOTS];
};

struct tracer {
	uint32_t pid;
	uint32_t number;
	/* Both are made for the first launch. */
	struct accel_buffer *records;
	struct accel_buffer *landing;
	struct ring ring;
	uint64_t launches;
};

struct trace_file *_Atomic trace_file;
static atomic_uint queue_count;

static struct trace_file *map_file(const char *path)
{
	struct trace_file *mapped = MAP_FAILED;
	int fd = open(path, O_RDWR | O_CLOEXEC);
	struct stat status;

	if (fd < 0)
		return NULL;
	if (!fstat(fd, &status) && status.st_size == sizeof(*mapped))
		mapped = mmap(NULL, sizeof(*mapped), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	close(fd);
	if (mapped == MAP_FAILED)
		return NULL;
	if (mapped->magic == TRACE_MAGIC && mapped->version == TRACE_VERSION)
		return mapped;
	munmap(mapped, sizeof(*mapped));
	return NULL;
}

int trace_open(void)
{
	const char *path = secure_getenv(TRACE_VARIABLE);
	struct trace_file *mapped, *none = NULL;

	if (!path || !*path || trace_file)
		return 0;
	mapped = map_file(path);
	if (!mapped)
		return fail(
			-EINVAL,
			"%s: cannot record to '%s'; unset it, or use this libaccel's ferry trace",
			TRACE_VARIABLE, path);
	if (!atomic_compare_exchange_strong(&trace_file, &none, mapped))
		munmap(mapped, sizeof(*mapped));
	return 0;
}

int trace_queue_create(struct accel_queue *queue)
{
	if (!trace_file)
		return 0;
	queue->tracer = malloc(sizeof(*queue->tracer));
	if (!queue->tracer)
		return fail_no_memory();
	*queue->tracer = (struct tracer){
		.pid = getpid(),
		.number = queue_count++,
		.ring.size = RING_BYTES,
	};
	if (queue->device->timing.clock_hz) {
		trace_file->info = queue->device->chip;
		trace_file->timing = queue->device->timing;
	}
	return 0;
}

void trace_queue_destroy(struct accel_queue *queue)
{
	accel_buffer_destroy(queue->tracer->records);
	accel_buffer_destroy(queue->tracer->landing);
	free(queue->tracer);
}

/* A race can enter a name twice, and the reader adds those up. */
uint32_t trace_find_kernel(const char *name, const char *options, uint64_t hash)
{
	uint64_t count = MIN(peek(&trace_file->kernel_count), TRACE_KERNELS - 1), index;

	for (index = 0; index < count; index++) {
		if (__atomic_load_n(&trace_file->kernels[index].named, __ATOMIC_ACQUIRE) &&
		    trace_file->builds[index].hash == hash &&
		    !strncmp(trace_file->builds[index].options, options, TRACE_OPTIONS_SIZE - 1) &&
		    !strncmp(trace_file->kernels[index].name, name, TRACE_NAME_SIZE))
			return index;
	}
	index = trace_add(&trace_file->kernel_count, 1);
	if (index >= TRACE_KERNELS - 1)
		return TRACE_KERNELS - 1;
	snprintf(trace_file->kernels[index].name, TRACE_NAME_SIZE, "%s", name);
	snprintf(trace_file->builds[index].options, TRACE_OPTIONS_SIZE, "%s", options);
	trace_file->builds[index].hash = hash;
	__atomic_store_n(&trace_file->kernels[index].named, 1, __ATOMIC_RELEASE);
	return index;
}

static bool make_buffers(struct accel_queue *queue)
{
	struct accel_buffer records = {
		.kind = BUFFER_DEVICE,
		.size = sizeof(struct ferry_trace) + TRACE_KERNEL_SPANS * SPAN_BYTES,
	};
	struct accel_buffer landing = { .kind = BUFFER_HOST, .size = sizeof(struct landing) };
	struct tracer *tracer = queue->tracer;

	return (tracer->records || !buffer_try_new(queue->context, &records, &tracer->records)) &&
	       (tracer->landing || !buffer_try_new(queue->context, &landing, &tracer->landing));
}

uint64_t trace_span_room(const struct trace_kernel *kernel)
{
	if (peek(&kernel->kept_spans) >= TRACE_KERNEL_SPANS ||
	    peek(&trace_file->span_count) >= TRACE_SPANS ||
	    peek(&trace_file->job_count) >= TRACE_JOBS)
		return 0;
	return TRACE_KERNEL_SPANS;
}

/* All of the room for spans has to be copied, so guess from earlier launches how much is needed. */
static uint64_t spans_wanted(const struct ferry_launch *launch, const struct trace_kernel *kernel)
{
	uint64_t groups = launch->groups[0] * launch->groups[1] * launch->groups[2];
	uint64_t seen = peek(&kernel->totals.groups), per_group = FIRST_SPANS_PER_GROUP;

	if (!trace_span_room(kernel))
		return 0;
	if (seen)
		per_group = MIN(2 * (peek(&kernel->totals.spans) / seen + 1), TRACE_KERNEL_SPANS);
	return MIN(MIN(groups, TRACE_KERNEL_SPANS) * per_group + SPARE_SPANS, TRACE_KERNEL_SPANS);
}

/* A launch takes a share of what is free, so that those behind it get some too. */
static uint32_t take_spans(struct ring *ring, uint64_t wanted, uint64_t *offset)
{
	uint64_t spans = MIN(wanted,
			     (ring->size - (ring->head - ring->tail)) / SPAN_BYTES / RING_SHARES);

	while (!ring_take(ring, spans * SPAN_BYTES, offset))
		spans /= 2;
	return spans;
}

static struct ferry_descriptor line(uint64_t dst, uint64_t src, uint64_t bytes)
{
	return (struct ferry_descriptor){
		.dst = dst,
		.src = src,
		.line_bytes = bytes,
		.lines = 1,
		.planes = 1,
	};
}

void trace_launch(struct accel_queue *queue, struct job *job)
{
	struct tracer *tracer = queue->tracer;
	struct ferry_launch *launch = job->packets;
	struct trace_packets *more = (void *)((char *)launch + launch->header.bytes);
	struct job_trace *trace = &job->trace;
	uint64_t records, landing, totals;

	if (trace->fetched)
		return;
	trace->kernel = trace_find_kernel(job->name, "", 0);
	if (!make_buffers(queue))
		return;

	trace->fetched = true;
	trace->slot = tracer->launches++ % QUEUE_SLOTS;
	trace->spans = take_spans(&tracer->ring,
				  spans_wanted(launch, &trace_file->kernels[trace->kernel]),
				  &trace->offset);
	trace->ring_end = tracer->ring.head;

	records = tracer->records->address;
	landing = tracer->landing->address;
	totals = landing + offsetof(struct landing, totals) +
		 trace->slot * sizeof(struct ferry_trace);
	launch->trace.address = records;
	launch->trace.size = sizeof(struct ferry_trace) + trace->spans * SPAN_BYTES;
	*more = (struct trace_packets){
		.fetch_totals = { { FERRY_PACKET_COPY, sizeof(struct ferry_copy) },
				  line(totals, records, sizeof(struct ferry_trace)) },
		.fetch_spans = { { FERRY_PACKET_COPY, sizeof(struct ferry_copy) },
				 line(landing + trace->offset, records + sizeof(struct ferry_trace),
				      trace->spans * SPAN_BYTES) },
		.clear = { { FERRY_PACKET_FILL, sizeof(struct ferry_fill) },
			   line(records, 0, sizeof(struct ferry_trace)),
			   .pattern_bytes = 1 },
	};
	job->packet_bytes += sizeof(*more);
}

void trace_keep_spans(struct trace_job *record, const void *spans, uint64_t count)
{
	uint64_t first = trace_add(&trace_file->span_count, count);

	if (first >= TRACE_SPANS || !count)
		return;
	record->first_span = first;
	record->spans = MIN(count, TRACE_SPANS - first);
	memcpy(&trace_file->spans[first], spans, record->spans * SPAN_BYTES);
	trace_add(&trace_file->kernels[record->kernel].kept_spans, record->spans);
}

void trace_add_job(const struct accel_queue *queue, struct trace_job *record, uint32_t kind)
{
	uint64_t index = trace_add(&trace_file->job_count, 1);

	if (index >= TRACE_JOBS)
		return;
	record->pid = queue->tracer->pid;
	record->device = queue->device->index;
	record->queue = queue->tracer->number;
	trace_file->jobs[index] = *record;
	__atomic_store_n(&trace_file->jobs[index].kind, kind, __ATOMIC_RELEASE);
}

void trace_flush(void)
{
	if (trace_file->writes_through)
		msync(trace_file, sizeof(*trace_file), MS_SYNC);
}

static void record_launch(struct tracer *tracer, const struct job_trace *trace,
			  struct trace_job *record)
{
	struct trace_kernel *kernel = &trace_file->kernels[trace->kernel];
	const struct ferry_trace *totals;
	const struct landing *landing;

	record->kernel = trace->kernel;
	trace_add(&kernel->launches, 1);
	trace_add(&kernel->time_ns, record->end_ns - record->start_ns);
	if (!trace->fetched) {
		trace_add(&trace_file->blind_launches, 1);
		return;
	}
	ring_release(&tracer->ring, trace->ring_end);
	if (record->error)
		return;

	landing = tracer->landing->pointer;
	totals = &landing->totals[trace->slot];
	trace_add_totals(&kernel->totals, totals);
	record->bytes = totals->copy_bytes;
	trace_keep_spans(record, landing->ring + trace->offset, MIN(totals->spans, trace->spans));
}

static enum trace_job_kind transfer_kind(const struct ferry_copy *packet)
{
	bool from_host = packet->descriptor.src >= FERRY_HOST_WINDOW;
	bool to_host = packet->descriptor.dst >= FERRY_HOST_WINDOW;

	if (packet->header.opcode == FERRY_PACKET_FILL)
		return TRACE_FILL;
	if (from_host == to_host)
		return TRACE_COPY;
	return to_host ? TRACE_TO_HOST : TRACE_TO_DEVICE;
}

void trace_job_ended(struct accel_queue *queue, struct job *job, const struct outcome *outcome)
{
	const struct ferry_copy *packet = job->packets;
	struct trace_job record = {
		.start_ns = outcome->start_ns,
		.end_ns = outcome->end_ns,
		.error = outcome->error,
	};
	uint32_t kind = TRACE_LAUNCH;

	if (!job->packet_bytes || (outcome->error && !outcome->guilty)) {
		if (job->trace.fetched)
			ring_release(&queue->tracer->ring, job->trace.ring_end);
		return;
	}
	if (packet->header.opcode == FERRY_PACKET_LAUNCH) {
		record_launch(queue->tracer, &job->trace, &record);
	} else {
		kind = transfer_kind(packet);
		record.engines = outcome->engines;
		record.bytes = packet->descriptor.line_bytes * packet->descriptor.lines *
			       packet->descriptor.planes;
	}

	trace_add_job(queue, &record, kind);
	if (TAILQ_EMPTY(&queue->flight) || !(queue->reaped_point % FLUSH_JOBS))
		trace_flush();
}
