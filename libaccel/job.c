// SPDX-License-Identifier: MIT
/* A job's memory, and what it keeps alive. */
#include "queue.h"

struct job *job_new(size_t packet_bytes, size_t buffers, const char *name)
{
	size_t list_bytes = buffers * sizeof(struct accel_buffer *);
	size_t name_bytes = name ? strlen(name) + 1 : 0;
	struct job *job = calloc(1, sizeof(*job) + list_bytes + packet_bytes + name_bytes);

	if (!job)
		return NULL;
	job->fence = fence_new();
	if (!job->fence) {
		free(job);
		return NULL;
	}
	job->buffers = (void *)(job + 1);
	job->packets = job->buffers + buffers;
	job->packet_bytes = packet_bytes;
	if (name)
		job->name = memcpy((char *)job->packets + packet_bytes, name, name_bytes - 1);
	return job;
}

void job_hold(struct job *job, struct accel_buffer *buffer)
{
	ref_get(&buffer->refs);
	job->buffers[job->buffer_count++] = buffer;
}

static void free_one(struct job *job)
{
	for (unsigned int i = 0; i < job->buffer_count; i++)
		accel_buffer_destroy(job->buffers[i]);
	accel_image_destroy(job->image);
	fence_set_clear(&job->dependencies);
	fence_put(job->launched);
	fence_put(job->fence);
	free(job);
}

void job_free(struct job *job)
{
	if (job->follower)
		free_one(job->follower);
	free_one(job);
}
