// SPDX-License-Identifier: MIT
/*
 * The guest reboots with a kernel running and all device memory taken: once in order, and
 * once without telling the driver. "ferry run --reboot" runs this again after each.
 */
#include <sys/reboot.h>

#include "fixture.h"

FERRY_TEST(chip_is_empty_after_reboots)
{
	EXPECT_EQ(3, number_after(getenv("FERRY_BOOT"), ""));
	buffer_close(c, device_buffer(c, query_limits(c).memory_bytes));
	EXPECT_TRUE(computes(c));
}

static void occupy_chip(void)
{
	struct client *client;
	struct gate gate;

	gate_create(&gate, 0);
	client = &gate.client;
	device_buffer(client, query_limits(client).memory_bytes - query_usage(client).memory_bytes);
	must(!kernel_log_faults(kernel_log, LOG_ERR));
}

int main(int argc, char **argv)
{
	const char *boot = getenv("FERRY_BOOT");
	int status = test_harness_argv_check(argc, argv);

	if (status != KSFT_PASS)
		return status;
	if (!boot)
		ksft_exit_fail_msg("FERRY_BOOT must count the boots; use \"ferry run --reboot\"\n");

	switch (number_after(boot, "")) {
	case 1:
		occupy_chip();
		return reboot(RB_AUTOBOOT);
	case 2:
		occupy_chip();
		return try_write_text("/proc/sysrq-trigger", "b");
	default:
		return test_harness_run(argc, argv);
	}
}
