// SPDX-License-Identifier: MIT
/* What clGetExtensionFunctionAddressForPlatform() gives of the driver's own. */

#include <stdlib.h>

#include "command_buffer.h"
#include "il.h"
#include "interop.h"

#include "devices.h"

static const struct ferry_function for_pocl[] = {
	{ "pocl_find_spec_constants", ferry_il_find_spec_constants },
	{ 0 },
};

static const struct ferry_function *const always[] = { ferry_dma_buf_functions,
						       ferry_semaphore_functions, for_pocl, NULL };

static const struct ferry_function *const command_buffers[] = { ferry_command_buffer_functions,
								ferry_record_functions,
								ferry_replay_functions, NULL };

/* Whether the user has asked for no other driver of PoCL's. */
bool ferry_has_whole_platform(void)
{
	g_auto(GStrv) drivers = g_strsplit(getenv(POCL_DEVICES_ENV) ?: "", " ", 0);

	for (char **driver = drivers; *driver; driver++) {
		if (**driver && strcmp(*driver, FERRY_DRIVER_NAME) != 0)
			return false;
	}
	return true;
}

static const struct ferry_function *find(const struct ferry_function *const *lists,
					 const char *name)
{
	for (; *lists; lists++) {
		for (const struct ferry_function *function = *lists; function->name; function++) {
			if (!strcmp(function->name, name))
				return function;
		}
	}
	return NULL;
}

static int get_extension_function(const char *name, void **address)
{
	const struct ferry_function *function = find(always, name);

	/* A platform has one function of each name, and the other drivers need PoCL's of these. */
	if (!function && ferry_has_whole_platform())
		function = find(command_buffers, name);
	if (!function)
		return false;
	*address = function->address;
	return true;
}

void ferry_entry_points_init_ops(struct pocl_device_ops *ops)
{
	ops->get_extension_function = get_extension_function;
}
