/* SPDX-License-Identifier: MIT */
#ifndef KSELFTEST_FIXTURE_H
#define KSELFTEST_FIXTURE_H

/*
 * Each test gets a client of the first device, as "c". Afterwards the kernel's log
 * must be clean, and the device as empty as it was.
 */

#include <kselftest_harness.h>

#include "client.h"
#include "machine.h"

#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT 3000

#define FERRY_TEST(name)                                                              \
	static void test_##name(struct __test_metadata *_metadata, struct client *c); \
	TEST_F(ferry, name)                                                           \
	{                                                                             \
		test_##name(_metadata, &self->client);                                \
	}                                                                             \
	static void test_##name(struct __test_metadata *_metadata, struct client *c)

/* A test of what only one of the buses has. */
#define FERRY_BUS_TEST(name, pci)                                                    \
	static void bus_##name(struct __test_metadata *_metadata, struct client *c); \
	FERRY_TEST(name)                                                             \
	{                                                                            \
		if (is_on_pci() != (pci))                                            \
			SKIP(return, "the device is on another bus");                \
		bus_##name(_metadata, c);                                            \
	}                                                                            \
	static void bus_##name(struct __test_metadata *_metadata, struct client *c)
#define PCI_TEST(name) FERRY_BUS_TEST(name, true)
#define PLATFORM_TEST(name) FERRY_BUS_TEST(name, false)

/* clang-format off */
FIXTURE(ferry)
{
	struct client client;
	struct drm_ferry_usage usage;
	long timeout_ms;
	long fence_timeout_ms;
	long admin_timeout_ms;
};

/* clang-format on */

static int kernel_log;

/* This process outlives the tests, so it holds what their teardowns need. */
__attribute__((constructor)) static void find_machine(void)
{
	device_address(0);
	kernel_log = kernel_log_open();
}

static struct drm_ferry_usage usage_of_one_client(void)
{
	struct drm_ferry_usage usage;
	struct client client;

	client_open(&client, 0);
	usage = query_usage(&client);
	client_close(&client);
	return usage;
}

static bool usage_is(const struct drm_ferry_usage *before)
{
	struct drm_ferry_usage now = usage_of_one_client();

	return now.memory_bytes == before->memory_bytes && now.contexts == before->contexts &&
	       now.queues == before->queues;
}

/* On a busy host, only a test that asks for a timeout should see one. */
FIXTURE_SETUP(ferry)
{
	self->timeout_ms = set_parameter("timeout_ms", 0);
	self->fence_timeout_ms = set_parameter("fence_timeout_ms", PATIENCE_MS);
	self->admin_timeout_ms = set_parameter("admin_timeout_ms", PATIENCE_MS);
	client_open(&self->client, 0);
	self->usage = query_usage(&self->client);
}

/* This runs once the test's process has gone, and with it all that it left open. */
FIXTURE_TEARDOWN_PARENT(ferry)
{
	EXPECT_TRUE(eventually(usage_is(&self->usage)));
	EXPECT_EQ(0, kernel_log_faults(kernel_log, LOG_ERR));
	set_parameter("timeout_ms", self->timeout_ms);
	set_parameter("fence_timeout_ms", self->fence_timeout_ms);
	set_parameter("admin_timeout_ms", self->admin_timeout_ms);
}

#endif /* KSELFTEST_FIXTURE_H */
