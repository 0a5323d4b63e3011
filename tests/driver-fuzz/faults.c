// SPDX-License-Identifier: MIT
#include <signal.h>

#include "faults.h"
#include "machine.h"
#include "tap.h"
#include "world.h"

#define MOST_LIMIT_MIB 4
/* On a busy host this ends healthy commands too, so a round has it only once it needs it. */
#define SHORT_ADMIN_TIMEOUT_MS 1000

static const struct injection {
	const char *name;
	unsigned int most;
	/* Only the admin timeout ends it. */
	bool stalls;
} injections[] = {
	{ "drop-irq", 8, false },     { "double-irq", 8, false },
	{ "spurious-irq", 8, false }, { "corrupt-completion", 2, false },
	{ "slow-clear", 64, false },  { "dead-admin", 1, true },
	{ "fail-reset", 1, true },
};

void rebind(unsigned int device)
{
	must(!try_tell_driver(device, "unbind"));
	/* A probe fails if it meets an injected fault, and uses that fault up. */
	must(eventually(!try_tell_driver(device, "bind")));
}

void fault_cause(pid_t worker)
{
	const struct injection *injection = &ANY_OF(injections);

	if (one_in(8)) {
		tap_diag("fault: a worker is killed");
		kill(worker, SIGKILL);
	} else if (one_in(8)) {
		tap_diag("fault: a device is unbound");
		rebind(roll(DEVICES));
	} else if (one_in(10)) {
		tap_diag("fault: a device is reset");
		must(!try_write_device(roll(DEVICES), "reset", "1"));
	} else if (one_in(10)) {
		tap_diag("fault: contexts may have little memory");
		set_parameter("context_memory_mib", 1 + roll(MOST_LIMIT_MIB));
	} else {
		tap_diag("fault: %s", injection->name);
		if (injection->stalls)
			set_parameter("admin_timeout_ms", SHORT_ADMIN_TIMEOUT_MS);
		inject(injection->name, 1 + roll(injection->most));
	}
}

void faults_withdraw(void)
{
	for (size_t i = 0; i < COUNT_OF(injections); i++)
		inject(injections[i].name, 0);
	set_parameter("context_memory_mib", 0);
}
