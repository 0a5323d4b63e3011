// SPDX-License-Identifier: MIT
/* Steps on whole files: opening, closing and asking about them. */
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>

#include "machine.h"
#include "packets.h"
#include "steps.h"

static int reopen_for_queries(int fd)
{
	char path[PATH_MAX];
	int other;

	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	other = open(path, O_ACCMODE);
	close(fd);
	return other;
}

/* A new context gets some of each object at once, so that the next steps have work. */
void step_open(struct context *context)
{
	int fd = try_open_device(one_in(4) ? roll(DEVICES) : 0);

	if (fd >= 0 && one_in(24))
		fd = reopen_for_queries(fd);
	if (fd < 0)
		return;
	keep_fd(FD_CONTEXT, context - contexts, fd);
	*context = (struct context){};
	packets_attach(context);
	for (size_t i = 0; i < COUNT_OF(context->queues); i++) {
		step_queue_create(context);
		step_buffer_create(context);
		step_syncobj_create(context);
	}
}

void step_close(struct context *context)
{
	int fd = any_fd(roll(FD_KINDS));

	(void)unlocked(close(fd));
}

void step_query(struct context *context)
{
	char answer[PAGE];
	struct drm_ferry_query args = { .pointer = address_of(answer) };

	args.type = roll(DRM_FERRY_QUERY_TIMING + 3);
	args.size = roll(256);
	rough_call(context_fd(context), DRM_IOCTL_FERRY_QUERY, &args);
}

/* fdinfo and debugfs walk the driver's lists while other threads change them. */
void step_observe(struct context *context)
{
	char path[PATH_MAX], text[PAGE];
	int fd;

	if (one_in(2))
		snprintf(path, sizeof(path), "/proc/self/fdinfo/%d", any_fd(roll(FD_KINDS)));
	else
		snprintf(path, sizeof(path), "/sys/kernel/debug/accel/%s/%s",
			 device_address(roll(DEVICES)), one_in(4) ? "ping_ns" : "queues");
	fd = (int)unlocked(open(path, O_RDONLY));
	if (fd < 0)
		return;
	(void)unlocked(read(fd, text, sizeof(text)));
	close(fd);
}
