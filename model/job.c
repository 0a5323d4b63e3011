// SPDX-License-Identifier: MIT
/*
 * Fetching entries and packets. Each byte is read once, into the job, and only
 * that copy is checked and used: the guest may rewrite the original at any time.
 */
#include "window.h"

struct fault job_fetch_entry(struct queue *queue)
{
	const struct ferry_bus *bus = &queue->context->model->bus;
	struct job *job = &queue->job;
	struct ferry_entry *entry = &job->entry;
	uint64_t slot = FERRY_SLOT(queue->ended + 1, queue->slots);

	if (!bus->read(bus->opaque, queue->entries + slot * sizeof(*entry), entry, sizeof(*entry)))
		return FAULT(BUS_ERROR, 0);
	if (entry->reserved || (entry->flags & ~FERRY_ENTRY_LAZY) ||
	    entry->packets_bytes > FERRY_MAX_JOB_BYTES ||
	    (entry->wait_point && entry->wait_queue >= CHIP_QUEUES))
		return FAULT(BAD_ENTRY, 0);

	job->fetched = 0;
	job->step = entry->wait_point ? STEP_WAIT : STEP_PACKET;
	return NO_FAULT;
}

void job_packet_ended(struct queue *queue)
{
	struct job *job = &queue->job;

	atomic_fetch_add(&queue->progress, 1);
	job->step = job->fetched == job->entry.packets_bytes ? STEP_END : STEP_PACKET;
}

static bool size_suits_opcode(const struct ferry_packet *header)
{
	switch (header->opcode) {
	case FERRY_PACKET_COPY:
		return header->bytes == sizeof(struct ferry_copy);
	case FERRY_PACKET_FILL:
		return header->bytes == sizeof(struct ferry_fill);
	case FERRY_PACKET_LAUNCH:
		return header->bytes >= sizeof(struct ferry_launch) &&
		       header->bytes <= sizeof(union packet) &&
		       header->bytes % FERRY_PACKET_ALIGN == 0;
	default:
		return false;
	}
}

static struct fault read_packet(const struct context *context, struct job *job)
{
	uint32_t left = job->entry.packets_bytes - job->fetched;
	uint64_t address = job->entry.packets + job->fetched;
	struct ferry_packet *header = &job->packet.header;
	struct fault fault;

	job->packet_address = address;
	if (left < sizeof(*header))
		return FAULT(BAD_PACKET, address);
	fault = window_read(context, address, header, sizeof(*header));
	if (fault.cause)
		return fault;

	if (header->bytes > left || !size_suits_opcode(header))
		return FAULT(BAD_PACKET, address);
	fault = window_read(context, address + sizeof(*header), &job->packet.bytes[sizeof(*header)],
			    header->bytes - sizeof(*header));
	if (fault.cause)
		return fault;

	job->fetched += header->bytes;
	if (header->opcode == FERRY_PACKET_LAUNCH) {
		job->step = STEP_LAUNCH;
		return launch_check(context, job);
	}
	job->step = STEP_COPY;
	return copy_prepare(job);
}

struct fault job_fetch_packet(struct queue *queue)
{
	struct context *context = queue->context;
	struct job *job = &queue->job;
	struct fault fault;

	if (!job->entry.packets_bytes) {
		job_packet_ended(queue);
		return NO_FAULT;
	}

	pthread_rwlock_rdlock(&context->map_lock);
	fault = read_packet(context, job);
	pthread_rwlock_unlock(&context->map_lock);
	return fault;
}
