// SPDX-License-Identifier: MIT
/* A kernel that writes anything to its mailbox: its launch ends, and it harms no one else. */
#include "guest.h"

static struct input script;

static enum ferry_cause scribble(struct ferry_mailbox *mailbox)
{
	const size_t targets[] = {
		0,
		offsetof(struct ferry_mailbox, chip),
		offsetof(struct ferry_mailbox, request),
		offsetof(struct ferry_mailbox, done),
		offsetof(struct ferry_mailbox, cause),
		offsetof(struct ferry_mailbox, launch),
		offsetof(struct ferry_mailbox, progress),
	};
	uint32_t *words = (uint32_t *)mailbox;

	for (uint64_t count = take(&script, 1) % 16; count; count--) {
		size_t target = targets[take(&script, 1) % (sizeof(targets) / sizeof(*targets))];
		size_t word = take_or(&script, target / sizeof(*words) + take(&script, 1) % 4);
		uint32_t value = take_or(&script, take(&script, 1) % (FERRY_CAUSE_COUNT + 1));

		__atomic_store_n(&words[word % (sizeof(*mailbox) / sizeof(*words))], value,
				 __ATOMIC_RELAXED);
	}
	if (take(&script, 1) < 250)
		ferry_signal_post(&mailbox->done);

	/* It always dies afterwards, since silence is for the driver's watchdog to end. */
	return FERRY_CAUSE_CORE_LOST;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct ferry_completion completion;
	struct ferry_launch launches[2];

	guest_start();
	script = (struct input){ data, size };
	rig.cores = scribble;
	launches[0] = rig_launch(take(&script, 1) | 1);
	launches[1] = launches[0];

	completion = rig_run(VICTIM, launches, sizeof(*launches) * (1 + (take(&script, 1) > 240)));
	fuzz_check(completion.cause < FERRY_CAUSE_COUNT && completion.cause != FERRY_CAUSE_KILLED);
	guest_check_bystander();

	/* The script must not outlive the input that it reads. */
	ferry_model_reset(rig.model);
	return 0;
}
