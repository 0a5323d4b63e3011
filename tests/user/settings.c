// SPDX-License-Identifier: MIT
/* Settings as people type them, and what reaches the device. */
#include "fixture.h"

static void test_sizes(void)
{
	static const char *const same[] = {
		"65536",     "64k",	  "64K",     "64KiB",  "64 kB",
		" 64Ki\r\n", "\ufeff64k", "0.0625M", "65536B", "065536",
	};
	static const char *const bad[] = {
		"",
		"k",
		"-1",
		"1.5",
		"64q",
		"1,024",
		"1.2.3k",
		"0x10",
		"64k k",
		"1e3",
		"18446744073709551616",
		"16777216T",
	};
	uint64_t bytes;

	for (size_t i = 0; i < ARRAY_SIZE(same); i++)
		tap_ok(!accel_parse_size(same[i], &bytes) && bytes == 64 * KIB,
		       "spelling %zu of 64 KiB", i);
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		tap_eq(accel_parse_size(bad[i], &bytes), -EINVAL, "'%s' is no size", bad[i]);
}

static void test_refusals(void)
{
	static const char *const bad[][3] = {
		{ "FERRY_BACKEND", "qemu", "drm or embedded" },
		{ "FERRY_CORES", "0", "from 1 to" },
		{ "FERRY_CORES", "4294967297", "from 1 to" },
		{ "FERRY_DEVICES", "2k", "whole number" },
		{ "FERRY_SCRATCHPAD", "64", "from 1KiB to 64MiB" },
		{ "FERRY_DMA", "fast", "async, deferred or blocking" },
		{ "FERRY_DMA_BANDWIDTH", "0.5", "MB/s" },
		{ "FERRY_TIMEOUT", "0.0001", "seconds" },
		{ "FERRY_TIMEOUT", "1,5", "seconds" },
		{ "FERRY_SPMD", "2", "0 or 1" },
		{ "FERRY_CPU", "pentium", "x86-64, nehalem, haswell or skylake-avx512" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(bad); i++) {
		tap_ok(accel_settings_set(bad[i][0], bad[i][1]) == -EINVAL && !getenv(bad[i][0]) &&
			       strstr(accel_last_error(), bad[i][2]),
		       "%s=%s is refused, with the mend", bad[i][0], bad[i][1]);
		setenv(bad[i][0], bad[i][1], 1);
		tap_ok(accel_device_count() == -EINVAL && strstr(accel_last_error(), bad[i][0]),
		       "and is named when it comes from the environment");
		unsetenv(bad[i][0]);
	}
	tap_eq(accel_settings_set("FERRY_COLOUR", "red"), -ENOENT, "an unknown setting is refused");
}

static void test_device(void)
{
	static const char *const good[][2] = {
		{ "FERRY_BACKEND", "Embedded\r" }, { "FERRY_DEVICES", "3" },
		{ "FERRY_CORES", " 5" },	   { "FERRY_SCRATCHPAD", "32k" },
		{ "FERRY_MEMORY", "1.5G" },	   { "FERRY_DMA", "deferred" },
		{ "FERRY_DMA_LATENCY", "2us" },	   { "FERRY_DMA_BANDWIDTH", "1.5 GB/s" },
		{ "FERRY_TIMEOUT", "2.5" },	   { "FERRY_SPMD", "yes" },
	};
	struct accel_settings settings;
	struct rig rig;

	setenv("FERRY_CORES", "", 1);
	must(accel_settings_get(&settings, sizeof(settings)));
	tap_ok(settings.backend == ACCEL_BACKEND_DRM && settings.devices == 1 && !settings.cores &&
		       settings.timeout_ms == 10000 && !settings.spmd,
	       "unset and empty settings have their defaults");

	for (size_t i = 0; i < ARRAY_SIZE(good); i++)
		must(accel_settings_set(good[i][0], good[i][1]));
	must(accel_settings_get(&settings, sizeof(settings)));
	tap_ok(accel_device_count() == 3 && settings.spmd, "settings are read back");
	rig_open(&rig, 2);
	tap_ok(rig.info.cores == 5 && rig.info.scratchpad_bytes == 32 * KIB &&
		       rig.info.memory_bytes == 1536 * MIB && rig.info.dma == ACCEL_DMA_DEFERRED &&
		       rig.info.dma_latency_ns == 2000 && rig.info.dma_bandwidth_mbps == 1500 &&
		       rig.info.timeout_ms == 2500 && !strcmp(rig.info.path, "embedded:2"),
	       "and shape the device");
	rig_close(&rig);
}

int main(void)
{
	clearenv();
	test_sizes();
	test_refusals();
	test_device();
	return tap_done();
}
