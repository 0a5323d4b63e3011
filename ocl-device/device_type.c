// SPDX-License-Identifier: MIT
/*
 * The type that the device reports, and a notice for a program that looks only for others.
 *
 * Many programs try a GPU first and then take any device, so the notice waits for the program's
 * exit.
 */

#include <stdio.h>
#include <strings.h>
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
 */
static struct search {
	GMutex lock;
	bool taken;
	char *notice;
	pid_t process;
} search;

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

static void withdraw_notice(void)
{
	g_free(search.notice);
	search.notice = NULL;
}

static void prepare_notice(const char *asked, const char *reported)
{
	search.notice = g_strdup_printf(
		"ferry: the program looked for a device of type %s, and Ferry's type is %s; try --device-type %s",
		asked, reported, asked);
	search.process = getpid();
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
