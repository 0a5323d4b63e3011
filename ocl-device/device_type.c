// SPDX-License-Identifier: MIT
/*
 * The type that the device reports, and a notice for a program that looks only for others.
 *
 * Many programs try a GPU first and then take any device, so the notice waits for the program's
 * end. A program without a device often ends in abort() or a crash, which no exit handler sees.
 * For those, a shell waits at a socket, and gives the notice if that closes without a word.
 */

#include <stdio.h>
#include <strings.h>
#include <sys/socket.h>
#include <unistd.h>

#include <glib.h>

#include "driver.h"
#include "ferry_device_type.h"

static const char *const names[] = { FERRY_TYPE_NAMES };
static const cl_device_type types[G_N_ELEMENTS(names)] = { CL_DEVICE_TYPE_ACCELERATOR,
							   CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_CPU };

/**
 * struct search - How the program's search for a device has gone.
 * @lock: Covers the rest.
 * @taken: The program has the device, so there is no more to say.
 * @notice: What to say if the program ends now, or NULL.
 * @process: The process that is to say it, and not its children.
 * @shell: The socket to the shell, or -1.
 */
static struct search {
	GMutex lock;
	bool taken;
	char *notice;
	pid_t process;
	int shell;
} search = { .shell = -1 };

/* Returns 0, after a message, if the user has named a type that there is not. */
cl_device_type ferry_device_type_wanted(void)
{
	const char *name = getenv(FERRY_TYPE_VARIABLE);

	if (!name || !*name)
		return types[0];
	for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
		if (!strcasecmp(name, names[i]))
			return types[i];
	}
	fprintf(stderr, "ferry: %s is '%s'; give %s\n", FERRY_TYPE_VARIABLE, name,
		FERRY_TYPE_CHOICE);
	return 0;
}

/* The first name of any type in a mask, or NULL. */
static const char *name_of(cl_device_type mask)
{
	for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
		if (mask & types[i])
			return names[i];
	}
	return NULL;
}

/* GLib detaches the shell, so that the program never finds it among its children. */
static void start_shell(void)
{
	char *argv[] = { "/bin/sh", "-c", "read -r word || echo \"$0\" >&2", search.notice, NULL };
	char *envp[] = { NULL };
	int pair[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair))
		return;
	if (g_spawn_async_with_fds(NULL, argv, envp, G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL, NULL,
				   pair[1], -1, -1, NULL))
		search.shell = pair[0];
	else
		close(pair[0]);
	close(pair[1]);
}

static void withdraw_notice(void)
{
	if (search.shell >= 0) {
		send(search.shell, "\n", 1, MSG_NOSIGNAL);
		close(search.shell);
		search.shell = -1;
	}
	g_free(search.notice);
	search.notice = NULL;
}

static void prepare_notice(const char *asked, const char *reported)
{
	search.notice = g_strdup_printf(
		"ferry: the program looked for a device of type %s, and Ferry's type is %s; try --device-type %s",
		asked, reported, asked);
	search.process = getpid();
	start_shell();
}

static void device_type_queried(cl_device_id device, cl_device_type type, int only_count)
{
	if (g_strcmp0(getenv(FERRY_TYPE_NOTICE_VARIABLE), "1") != 0)
		return;

	g_mutex_lock(&search.lock);
	if (type == CL_DEVICE_TYPE_DEFAULT || (type & device->type)) {
		search.taken |= !only_count;
		withdraw_notice();
	} else if (!search.taken && !search.notice && name_of(type)) {
		prepare_notice(name_of(type), name_of(device->type));
	}
	g_mutex_unlock(&search.lock);
}

__attribute__((destructor)) static void give_notice(void)
{
	if (search.process != getpid())
		return;

	g_mutex_lock(&search.lock);
	if (search.notice)
		fprintf(stderr, "%s\n", search.notice);
	withdraw_notice();
	g_mutex_unlock(&search.lock);
}

void ferry_device_type_init_ops(struct pocl_device_ops *ops)
{
	ops->device_type_queried = device_type_queried;
}
