// SPDX-License-Identifier: MIT
/* Making and ending fences, and sets of them. */
#include <unistd.h>

#include "queue.h"

struct fence *fence_new(void)
{
	struct fence *fence = malloc(sizeof(*fence));

	if (fence)
		*fence = (struct fence){ .refs = 1, .status = ACCEL_PENDING, .fd = -1 };
	return fence;
}

void fence_put(struct fence *fence)
{
	if (!fence || !ref_put(&fence->refs))
		return;
	if (fence->queue)
		queue_put(fence->queue);
	if (fence->fd >= 0)
		close(fence->fd);
	free(fence);
}

void fence_end(struct fence *fence, int status)
{
	struct watch *watch;

	fence->status = status;
	while ((watch = LIST_FIRST(&fence->watches))) {
		LIST_REMOVE(watch, link);
		watch->fire(watch, status);
	}
}

int fence_set_reserve(struct fence_set *set, size_t more)
{
	size_t room = MAX(set->count + more, 2 * set->room);
	struct fence **fences;

	if (set->count + more <= set->room)
		return 0;
	fences = reallocarray(set->fences, room, sizeof(struct fence *));
	if (!fences)
		return fail_no_memory();
	set->fences = fences;
	set->room = room;
	return 0;
}

void fence_set_clear(struct fence_set *set)
{
	for (size_t i = 0; i < set->count; i++)
		fence_put(set->fences[i]);
	free(set->fences);
	*set = (struct fence_set){};
}
