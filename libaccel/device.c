// SPDX-License-Identifier: MIT
/* Choosing a back end, and opening its devices. */
#include "check/check.h"
#include "trace.h"

static const struct backend *const backends[] = {
	[ACCEL_BACKEND_DRM] = &drm_backend,
	[ACCEL_BACKEND_EMBEDDED] = &embedded_backend,
};

int accel_device_count(void)
{
	struct accel_settings settings;
	int error = accel_settings_get(&settings, sizeof(settings));

	return error ?: backends[settings.backend]->device_count(&settings);
}

int accel_device_open(unsigned int index, struct accel_device **device)
{
	struct accel_settings settings;
	struct accel_device *made;
	int error;

	error = accel_settings_get(&settings, sizeof(settings)) ?: trace_open();
	error = error ?: check_read_options() ?: ledger_open();
	if (error)
		return error;
	made = calloc(1, sizeof(*made));
	if (!made)
		return fail_no_memory();

	made->refs = 1;
	made->generation = fork_generation;
	made->index = index;
	made->backend = backends[settings.backend];
	made->info.backend = settings.backend;
	error = made->backend->device_open(made, index, &settings);
	if (error) {
		free(made);
		return error;
	}
	/* One queue of each context is set aside for images. */
	made->info.max_queues--;
	*device = made;
	return 0;
}

int accel_device_get_info(struct accel_device *device, struct accel_device_info *info, size_t size)
{
	return struct_out(info, size, offsetofend(struct accel_device_info, max_pattern_bytes),
			  &device->info, sizeof(device->info));
}

int accel_device_get_time(struct accel_device *device, uint64_t *ns)
{
	int error = device->backend->device_time(device, ns);

	if (!error)
		*ns += device->skew_ns;
	return error;
}
