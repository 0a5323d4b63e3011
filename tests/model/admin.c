// SPDX-License-Identifier: MIT
/* Configuration, registers, admin commands and resets. */
#include <string.h>

#include "rig.h"
#include "tap.h"

static void refuses(struct ferry_model_config config, const char *words)
{
	const struct ferry_bus bus = {};
	char *error = NULL;

	tap_ok(!ferry_model_create(&config, &bus, &error) && strstr(error, words),
	       "a configuration is refused with: %s", words);
	free(error);
}

static void test_config(void)
{
	refuses((struct ferry_model_config){ .cores = FERRY_MAX_CORES + 1 }, "cores must be");
	refuses((struct ferry_model_config){ .scratchpad_bytes = 1 }, "scratchpad");
	refuses((struct ferry_model_config){ .memory_bytes = UINT64_MAX }, "memory");
	refuses((struct ferry_model_config){ .dma_mode = FERRY_DMA_BLOCKING + 1 }, "dma must be");
	refuses((struct ferry_model_config){ .cpu = "z80" }, "cpu 'z80' is unknown");
	refuses((struct ferry_model_config){ .firmware = "/no/such file" }, "/no/such file");
}

static void test_registers(void)
{
	rig_start();
	tap_eq(rig_read(FERRY_REG_ID), FERRY_ID, "ID");
	tap_eq(rig_read(FERRY_REG_VERSION) >> FERRY_VERSION_SHIFT, FERRY_HW_MAJOR, "VERSION");
	tap_eq(rig.info.memory_bytes, RIG_MEMORY_BYTES, "INFO gives the memory");
	tap_eq(rig_read(FERRY_REG_STATUS), FERRY_STATUS_ENABLED, "ENABLE starts the admin queue");

	rig_write(FERRY_REG_ID, 0);
	rig_write(FERRY_REG_QUEUE(1) + FERRY_QUEUE_DOORBELL, 1);
	tap_eq(rig_read(FERRY_REG_INFO + 1) | rig_read(FERRY_REGISTERS_SIZE), 0,
	       "what is no register reads as zero");
	tap_ok(rig.mistakes[FERRY_MISTAKE_READ] == 2 && rig.mistakes[FERRY_MISTAKE_WRITE] == 1 &&
		       rig.mistakes[FERRY_MISTAKE_DOORBELL] == 1,
	       "each mistake is reported under its name");

	rig_write(FERRY_REG_ADMIN_DOORBELL, RIG_SLOTS + 1);
	tap_eq(rig_read(FERRY_REG_STATUS), FERRY_STATUS_BROKEN,
	       "an overrun breaks the admin queue");
	rig_write(FERRY_REG_CONTROL, FERRY_CONTROL_RESET);
	rig_await(FERRY_REG_STATUS, 0);
	rig_write(FERRY_REG_CONTROL, FERRY_CONTROL_ENABLE);
	tap_eq(rig_read(FERRY_REG_STATUS), FERRY_STATUS_BROKEN, "so does a ring with no slots");
}

static void test_bad_commands(void)
{
	const uint64_t window = rig.info.device_window, page = FERRY_PAGE_SIZE;
	const struct {
		const char *name;
		struct ferry_command command;
	} cases[] = {
		{ "an unknown opcode", { .opcode = FERRY_ADMIN_INVALIDATE + 1 } },
		{ "a reserved field", { .opcode = FERRY_ADMIN_NOP, .reserved = 1 } },
		{ "a context twice", { .opcode = FERRY_ADMIN_CREATE_CONTEXT } },
		{ "a context past the limit",
		  { .opcode = FERRY_ADMIN_CREATE_CONTEXT, .context = rig.info.contexts } },
		{ "an unaligned root",
		  { .opcode = FERRY_ADMIN_CREATE_CONTEXT, .context = 2, .address = 8 } },
		{ "an absent context", { .opcode = FERRY_ADMIN_KILL_CONTEXT, .context = 2 } },
		{ "a queue twice", { .opcode = FERRY_ADMIN_CREATE_QUEUE, .size = 1 } },
		{ "a queue past the limit",
		  { .opcode = FERRY_ADMIN_CREATE_QUEUE,
		    .context = 0,
		    .queue = rig.info.queues,
		    .size = 1 } },
		{ "an unknown priority",
		  { .opcode = FERRY_ADMIN_CREATE_QUEUE,
		    .queue = 2,
		    .size = 1,
		    .priority = FERRY_PRIORITY_HIGH + 1 } },
		{ "three slots",
		  { .opcode = FERRY_ADMIN_CREATE_QUEUE, .context = 0, .queue = 2, .size = 3 } },
		{ "a huge point",
		  { .opcode = FERRY_ADMIN_CREATE_QUEUE,
		    .context = 0,
		    .queue = 2,
		    .size = 1,
		    .point = UINT64_MAX } },
		{ "another context's queue",
		  { .opcode = FERRY_ADMIN_DESTROY_QUEUE, .context = 0, .queue = 1 } },
		{ "an overlap",
		  { .opcode = FERRY_ADMIN_ALLOC, .address = window + page, .size = 2 * page } },
		{ "half a page",
		  { .opcode = FERRY_ADMIN_ALLOC, .address = window + 2 * page, .size = 8 } },
		{ "a range that wraps",
		  { .opcode = FERRY_ADMIN_ALLOC, .address = window + 2 * page, .size = -page } },
		{ "a range below the window", { .opcode = FERRY_ADMIN_ALLOC, .size = page } },
		{ "half an allocation",
		  { .opcode = FERRY_ADMIN_FREE, .address = window, .size = page } },
	};

	rig_start();
	rig_add_context(0, 2 * page);
	rig_add_context(1, page);
	for (size_t i = 0; i < sizeof(cases) / sizeof(cases[0]); i++) {
		rig_post_command(&cases[i].command);
		tap_eq(rig_await_command(), FERRY_CAUSE_BAD_COMMAND, "%s is refused",
		       cases[i].name);
	}
}

static void test_memory(void)
{
	const uint64_t window = rig.info.device_window, half = RIG_MEMORY_BYTES / 2;
	struct ferry_copy in = rig_copy(window, RIG_DATA, 1), out = rig_copy(RIG_DATA, window, 1);

	rig_start();
	rig_add_context(0, half);
	rig_add_context(1, half);
	tap_eq(RIG_COMMAND(ALLOC, .address = window + half, .size = FERRY_PAGE_SIZE),
	       FERRY_CAUSE_NO_MEMORY, "contexts share the chip's memory");

	rig.bus.data[0] = 7;
	rig_run(0, &in, sizeof(in));
	rig_run(1, &out, sizeof(out));
	tap_eq(rig.bus.data[0], 0, "the same address in another context is other memory");
	rig_run(0, &out, sizeof(out));
	tap_eq(rig.bus.data[0], 7, "memory keeps what was written");

	tap_require(!RIG_COMMAND(FREE, .address = window, .size = half));
	tap_require(!RIG_COMMAND(ALLOC, .address = window, .size = half));
	rig_run(0, &out, sizeof(out));
	tap_eq(rig.bus.data[0], 0, "reused memory is zero");

	tap_require(!RIG_COMMAND(DESTROY_CONTEXT, .context = 1));
	tap_eq(RIG_COMMAND(ALLOC, .address = window + half, .size = half), FERRY_CAUSE_NONE,
	       "a destroyed context gives its memory back");
}

static enum ferry_cause lie_and_fault(struct ferry_mailbox *mailbox)
{
	memset(&mailbox->crash, 0xff, sizeof(mailbox->crash));
	mailbox->cause = FERRY_CAUSE_CORE_ACCESS;
	ferry_signal_post(&mailbox->done);
	return FERRY_CAUSE_NONE;
}

static void test_remains(void)
{
	const uint64_t window = rig.info.device_window, to = RIG_ADDRESS(data);
	const uint64_t bytes = 2ULL * FERRY_MAX_READ_BYTES;
	struct ferry_copy in = rig_copy(window + 1, RIG_DATA, 1);
	const struct ferry_crash *crash = (const void *)rig.bus.data;
	struct ferry_launch launch;

	rig_start();
	rig_add_context(0, bytes);
	rig.bus.data[0] = 7;
	rig_run(0, &in, sizeof(in));
	rig.cores = lie_and_fault;
	launch = rig_launch(1);
	rig_run(0, &launch, sizeof(launch));
	tap_ok(!RIG_COMMAND(STOP_CONTEXT) && !rig.live_cores &&
		       rig_read(FERRY_REG_QUEUE(0) + FERRY_QUEUE_STATE) == FERRY_QUEUE_ABSENT,
	       "a context that is stopped has no cores and no queue");
	tap_eq(RIG_COMMAND(CREATE_QUEUE, .size = 1), FERRY_CAUSE_BAD_COMMAND, "nor gets a new one");

	tap_ok(!RIG_COMMAND(READ_MEMORY, .address = window, .size = 2, .destination = to) &&
		       rig.bus.data[0] == 0 && rig.bus.data[1] == 7,
	       "its memory can be read");
	tap_ok(!RIG_COMMAND(READ_CRASH, .size = sizeof(*crash), .destination = to) &&
		       crash->version == FERRY_CRASH_VERSION && crash->cores == rig.info.cores &&
		       crash->image_id == launch.image_id && crash->entry == launch.entry,
	       "a kernel cannot forge the start of its crash record");

	tap_eq(RIG_COMMAND(READ_MEMORY, .address = window + bytes - 1, .size = 2,
			   .destination = to),
	       FERRY_CAUSE_BAD_COMMAND, "a read past an allocation is refused");
	tap_eq(RIG_COMMAND(READ_MEMORY, .address = window, .size = bytes, .destination = to),
	       FERRY_CAUSE_BAD_COMMAND, "so is one that is too long");
	tap_eq(RIG_COMMAND(READ_CRASH, .address = UINT64_MAX, .size = 2, .destination = to),
	       FERRY_CAUSE_BAD_COMMAND, "and one outside the crash record");
	tap_eq(RIG_COMMAND(READ_CRASH, .size = 1, .destination = UINT64_MAX), FERRY_CAUSE_BUS_ERROR,
	       "a bad destination is a bus error");
}

static void test_faked_faults(void)
{
	rig_start();
	rig_add_context(0, FERRY_PAGE_SIZE);
	ferry_model_inject(rig.model, FERRY_INJECT_DEAD_ADMIN, 1);
	ferry_model_inject(rig.model, FERRY_INJECT_FAIL_RESET, 1);
	rig_post_command(&(struct ferry_command){ .opcode = FERRY_ADMIN_NOP });
	rig_run(0, "", 0);
	rig_write(FERRY_REG_CONTROL, FERRY_CONTROL_RESET);
	usleep(20000);
	tap_eq(rig.interrupts[FERRY_VECTOR_ADMIN], rig.admin_point - 1,
	       "a dead admin queue stands");
	tap_eq(rig_read(FERRY_REG_STATUS), FERRY_STATUS_RESETTING, "a failed reset does not end");

	rig_write(FERRY_REG_CONTROL, FERRY_CONTROL_RESET);
	rig_await(FERRY_REG_STATUS, 0);
	tap_eq(rig_read(FERRY_REG_QUEUE(0) + FERRY_QUEUE_STATE), FERRY_QUEUE_ABSENT,
	       "the next reset destroys the queues");
	tap_eq(ferry_model_injections_left(rig.model, FERRY_INJECT_DEAD_ADMIN), 0,
	       "and revives the admin queue");
}

int main(void)
{
	test_config();
	test_registers();
	test_bad_commands();
	test_memory();
	test_remains();
	test_faked_faults();
	rig_stop();
	return tap_done();
}
