// SPDX-License-Identifier: MIT
/* Shadows take device memory that the program does not know of, so they give way to it. */
#include "check.h"

bool check_drop_shadows(struct accel_context *context)
{
	bool dropped = false, lost = false;

	for (;;) {
		struct accel_buffer *buffer, *shadow = NULL;

		pthread_mutex_lock(&context->shadow_lock);
		buffer = LIST_FIRST(&context->shadowed);
		if (buffer) {
			LIST_REMOVE(buffer, shadowed);
			shadow = buffer->shadow;
			lost |= buffer->unset_bytes && !buffer->untracked;
			buffer->shadow = NULL;
			buffer->unset_bytes = 0;
		}
		pthread_mutex_unlock(&context->shadow_lock);
		if (!shadow)
			break;
		accel_buffer_destroy(shadow);
		dropped = true;
	}
	if (lost)
		check_note_no_shadow();
	return dropped;
}

void check_note_no_shadow(void)
{
	ledger_add_gap(
		NULL,
		"the device has no room to track uninitialised buffers; raise --memory, or --ignore uninitialised-read");
}
