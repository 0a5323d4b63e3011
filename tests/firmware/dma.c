// SPDX-License-Identifier: MIT
/* The kinds of DMA unit, through scripts that the SCRIPT kernel follows. */
#include <string.h>

#include "rig.h"
#include "tap.h"

#define MAX_STEPS 16384
#define BUFFER_BYTES RIG_SCRATCHPAD_BYTES

static const char *const mode_names[] = FERRY_DMA_MODE_NAMES;

struct script {
	struct rig rig;
	__u32 flags;
	char label[32];
	struct test_step *steps;
	size_t count;
	__u8 *in;
	__u8 *out;
	struct ferry_buffer_ref trace;
};

static void script_start(struct script *script, struct ferry_chip_info config, __u32 flags)
{
	*script = (struct script){ .flags = flags };
	config.cores = 1;
	rig_start(&script->rig, config);
	snprintf(script->label, sizeof(script->label), "%s%s", mode_names[config.dma_mode],
		 flags ? ", SPMD" : "");
	script->steps = rig_alloc(&script->rig, MAX_STEPS * sizeof(*script->steps));
	script->in = rig_alloc(&script->rig, BUFFER_BYTES);
	script->out = rig_alloc(&script->rig, BUFFER_BYTES);
	for (size_t i = 0; i < BUFFER_BYTES; i++)
		script->in[i] = 1 + i % 251;
}

static struct ferry_descriptor *add(struct script *script, enum test_action action, __u32 slot)
{
	tap_require(script->count < MAX_STEPS);
	script->steps[script->count] = (struct test_step){ .action = action, .slot = slot };
	return &script->steps[script->count++].descriptor;
}

static struct ferry_descriptor plain(__u64 dst, __u64 src, __u64 bytes)
{
	return (struct ferry_descriptor){
		.src = src, .dst = dst, .line_bytes = bytes, .lines = 1, .planes = 1
	};
}

static void copy_in(struct script *script, __u32 slot, __u64 at, __u64 bytes)
{
	*add(script, TEST_START, slot) = plain(at, address_of(script->in + at), bytes);
}

static void copy_out(struct script *script, __u32 slot, __u64 at, __u64 bytes)
{
	*add(script, TEST_START, slot) = plain(address_of(script->out + at), at, bytes);
}

/* Show what the scratchpad holds at this step, with no help from the unit. */
static void peek(struct script *script, __u64 at, __u64 bytes)
{
	*add(script, TEST_MEMCPY, 0) = plain(address_of(script->out + at), at, bytes);
}

static void clear_scratchpad(struct script *script)
{
	*add(script, TEST_MEMCPY, 0) = plain(0, address_of(script->out), BUFFER_BYTES);
}

static void run(struct script *script)
{
	struct ferry_launch launch = rig_launch(&script->rig, TEST_ENTRY_SCRIPT, 1, 3,
						script->flags);

	launch.trace = script->trace;
	memset(script->out, 0, BUFFER_BYTES);
	tap_require(
		!rig_run(&script->rig, launch,
			 (struct test_args){ .a = address_of(script->steps), .n = script->count }));
	script->count = 0;
}

static void expect_copied(struct script *script, size_t bytes, const char *name)
{
	run(script);
	tap_ok(!memcmp(script->in, script->out, bytes), "%s: %s", script->label, name);
}

static void test_events(struct script *script)
{
	const __u32 many = TEST_SCRIPT_EVENTS;

	clear_scratchpad(script);
	for (__u64 i = 0; i < many; i++)
		copy_in(script, 0, 8 * i, 8);
	add(script, TEST_WAIT, 0);
	peek(script, 0, 8UL * many);
	expect_copied(script, 8UL * many, "many copies share one event");

	clear_scratchpad(script);
	for (__u64 i = 0; i < many; i++)
		copy_in(script, i, 8 * i, 8);
	for (__u64 i = 0; i < many; i++) {
		__u64 slot = i * 1237 % many;

		add(script, TEST_WAIT, slot);
		peek(script, 8 * slot, 8);
	}
	expect_copied(script, 8UL * many, "events outnumber the slots, and end in any order");

	clear_scratchpad(script);
	copy_in(script, 0, 0, 64);
	for (int shift = 0; shift < 64; shift++)
		add(script, TEST_WAIT_HANDLE, 0)->src = UINT64_MAX << shift;
	add(script, TEST_WAIT, 1);
	copy_in(script, 2, 64, 0);
	add(script, TEST_WAIT, 2);
	add(script, TEST_WAIT, 0);
	copy_out(script, 0, 0, 64);
	expect_copied(script, 64,
		      "garbage handles and empty copies do nothing, and the end drains");
}

static void test_fence(struct script *script, __u64 bytes_in, __u64 bytes)
{
	clear_scratchpad(script);
	copy_in(script, 0, 0, bytes_in);
	add(script, TEST_FENCE, 0);
	copy_out(script, 1, 0, bytes);
	add(script, TEST_WAIT, 1);
	add(script, TEST_WAIT, 0);
	expect_copied(script, bytes, "a fence orders copies that are waited for in reverse");
}

static void test_shapes(struct script *script)
{
	static __u8 expected[BUFFER_BYTES];
	unsigned int seed = 1, wrong = 0;

	for (int round = 0; round < 60; round++) {
		struct ferry_descriptor *copy = add(script, TEST_START, 0);
		size_t from = 0;

		*copy = plain(0, address_of(script->in), 1 + round % 20);
		copy->lines = 1 + rand_r(&seed) % 9;
		copy->planes = 1 + rand_r(&seed) % 4;
		copy->src_line_pitch = copy->line_bytes + rand_r(&seed) % 3;
		copy->dst_line_pitch = copy->line_bytes;
		copy->src_plane_pitch = rand_r(&seed) % 1000;
		copy->dst_plane_pitch = copy->lines * copy->line_bytes;
		for (__u64 z = 0; z < copy->planes; z++)
			for (__u64 y = 0; y < copy->lines; y++)
				for (__u64 x = 0; x < copy->line_bytes; x++)
					expected[from++] = script->in[z * copy->src_plane_pitch +
								      y * copy->src_line_pitch + x];
		add(script, TEST_WAIT, 0);
		peek(script, 0, from);
		run(script);
		wrong += !!memcmp(expected, script->out, from);
	}
	tap_eq(wrong, 0, "%s: lines and planes are gathered", script->label);
}

static void test_moment(struct script *script, __u32 mode)
{
	clear_scratchpad(script);
	copy_in(script, 0, 0, BUFFER_BYTES / 2);
	copy_in(script, 1, BUFFER_BYTES / 2, 8);
	add(script, TEST_WAIT, 1);
	add(script, TEST_BARRIER, 0);
	peek(script, 0, 1);
	run(script);
	tap_eq(script->out[0], mode == FERRY_DMA_BLOCKING ? script->in[0] : 0,
	       "%s: before its own wait, a copy has %s", script->label,
	       mode == FERRY_DMA_BLOCKING ? "landed" : "not begun");
}

static struct ferry_trace *start_trace(struct script *script, size_t spans)
{
	size_t bytes = sizeof(struct ferry_trace) + spans * sizeof(struct ferry_span);
	struct ferry_trace *trace = rig_alloc(&script->rig, bytes + sizeof(struct ferry_span));

	script->trace = (struct ferry_buffer_ref){ address_of(trace), bytes };
	return trace;
}

static void test_trace(struct script *script)
{
	const struct ferry_trace *trace = start_trace(script, 10);
	const struct ferry_span *spans = (const void *)(trace + 1);

	for (__u64 i = 0; i < 300; i++) {
		copy_in(script, 0, i * 100, 100);
		add(script, TEST_WAIT, 0);
	}
	run(script);
	tap_ok(trace->groups == 1 && trace->copies == 300 && trace->copy_bytes == 30000 &&
		       trace->spans == 601 && trace->stall_ns <= trace->group_ns,
	       "%s: each copy starts once, and a full trace keeps exact totals", script->label);
	tap_ok(spans[9].end_ns && !spans[10].end_ns, "%s: spans stay in their buffer",
	       script->label);
	script->trace.size = 0;
}

/* The times are the model's own, or lower bounds, so the host's load cannot fail this. */
static void test_timing(__u32 mode)
{
	const __u64 latency_ns = 3000000, bytes = 4000, transfer_ns = 2000000;
	const struct ferry_trace *trace;
	const struct ferry_span *spans;
	struct script script;
	size_t exact = 0;

	script_start(&script,
		     (struct ferry_chip_info){ .dma_mode = mode,
					       .dma_latency_ns = latency_ns,
					       .dma_bandwidth_mbps = 2 },
		     0);
	trace = start_trace(&script, 16);
	spans = (const void *)(trace + 1);
	copy_in(&script, 0, 0, bytes);
	copy_in(&script, 0, bytes, bytes);
	add(&script, TEST_FENCE, 0);
	copy_out(&script, 0, 0, 2 * bytes);
	expect_copied(&script, 2 * bytes, "timed copies are right");

	for (const struct ferry_span *span = spans; span < spans + trace->spans; span++)
		exact += span->kind == FERRY_SPAN_COPY &&
			 span->end_ns - span->start_ns ==
				 latency_ns + span->value / bytes * transfer_ns;
	tap_eq(exact, 3, "%s: a copy takes its transfer time and the latency", script.label);
	tap_ok(trace->group_ns >= 4 * transfer_ns + 2 * latency_ns,
	       "%s: copies share the bandwidth, and a fence adds a latency", script.label);
	rig_stop(&script.rig);
}

/* What any port must pass. */
static void test_platform(struct script *script)
{
	test_events(script);
	test_fence(script, 100, 100);
	test_fence(script, 1000, 100);
	test_fence(script, BUFFER_BYTES, BUFFER_BYTES);
	test_shapes(script);
}

int main(void)
{
	struct script script;

	for (__u32 mode = FERRY_DMA_ASYNC; mode <= FERRY_DMA_BLOCKING; mode++) {
		for (__u32 flags = 0; flags <= FERRY_LAUNCH_SPMD; flags++) {
			script_start(&script, (struct ferry_chip_info){ .dma_mode = mode }, flags);
			test_platform(&script);
			test_trace(&script);
			if (mode != FERRY_DMA_ASYNC)
				test_moment(&script, mode);
			rig_stop(&script.rig);
		}
		test_timing(mode);
	}

	rig_firmware = "firmware-plain";
	script_start(&script, (struct ferry_chip_info){ 0 }, FERRY_LAUNCH_SPMD);
	snprintf(script.label, sizeof(script.label), "the plain port");
	test_platform(&script);
	rig_stop(&script.rig);
	return tap_done();
}
