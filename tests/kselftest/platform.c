// SPDX-License-Identifier: MIT
/* What a chip has only on the platform bus: perhaps a clock, and perhaps a reset line. */
#include <limits.h>

#include "fixture.h"

/* Return: How many users have turned the first device's clock on, or -1 if it has none. */
static long clock_users(void)
{
	const char *count;
	char node[PATH_MAX];

	/* QEMU names the clock after the node's unit address. */
	must(realpath(device_path(0, "of_node"), node));
	count = read_text("/sys/kernel/debug/clk/clock-ferry-%s/clk_enable_count",
			  strrchr(node, '@') + 1);
	return count ? number_after(count, "") : -1;
}

PLATFORM_TEST(clock_runs_only_while_it_is_needed)
{
	const bool has_clock = has_property(0, "clocks");
	const long on = has_clock ? 1 : -1, off = has_clock ? 0 : -1;

	ASSERT_EQ(0, try_write_device(0, "power/control", "auto"));
	EXPECT_EQ(on, clock_users());
	client_close(c);
	EXPECT_TRUE(eventually(is_suspended(0)));
	EXPECT_EQ(off, clock_users());

	ASSERT_EQ(0, try_tell_driver(0, "unbind"));
	EXPECT_EQ(off, clock_users());
	ASSERT_EQ(0, try_tell_driver(0, "bind"));
	client_open(c, 0);
	EXPECT_EQ(on, clock_users());
	EXPECT_TRUE(computes(c));
}

PLATFORM_TEST(unbind_stops_dma_and_holds_the_reset_line)
{
	const uint32_t *id = map_registers(0, "chip") + FERRY_REG_ID / sizeof(uint32_t);
	const uint32_t *control = map_registers(0, "bus") + FERRY_BUS_CONTROL / sizeof(uint32_t);

	EXPECT_EQ(FERRY_BUS_DMA, __atomic_load_n(control, __ATOMIC_RELAXED));
	client_close(c);
	ASSERT_EQ(0, try_tell_driver(0, "unbind"));
	EXPECT_EQ(0, __atomic_load_n(control, __ATOMIC_RELAXED));
	EXPECT_EQ(has_property(0, "resets") ? 0 : FERRY_ID, __atomic_load_n(id, __ATOMIC_RELAXED));

	ASSERT_EQ(0, try_tell_driver(0, "bind"));
	client_open(c, 0);
	EXPECT_TRUE(computes(c));
}

PLATFORM_TEST(wakes_although_the_board_has_reset_it)
{
	ASSERT_EQ(0, try_write_device(0, "power/control", "auto"));
	client_close(c);
	ASSERT_TRUE(eventually(is_suspended(0)));
	if (has_property(0, "resets"))
		__atomic_store_n(map_reset_line(), 1, __ATOMIC_RELAXED);
	client_open(c, 0);
	EXPECT_TRUE(computes(c));
}

/* The chip can write no completion either, so the driver resets it. */
PLATFORM_TEST(chip_without_dma_reaches_no_memory)
{
	uint32_t *control = map_registers(0, "bus") + FERRY_BUS_CONTROL / sizeof(uint32_t);
	struct buffer buffer = host_buffer(c, PAGE);
	struct client fresh;

	set_parameter("timeout_ms", PATIENCE_MS / 60);
	__atomic_store_n(control, 0, __ATOMIC_RELAXED);
	EXPECT_NE(0, run(c, fill_job(c, buffer.address, 7, PAGE)));
	EXPECT_TRUE(all_words_are(buffer.words, PAGE, 0));

	set_parameter("timeout_ms", 0);
	client_open(&fresh, 0);
	EXPECT_TRUE(computes(&fresh));
}

TEST_HARNESS_MAIN
