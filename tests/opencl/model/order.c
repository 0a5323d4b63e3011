// SPDX-License-Identifier: MIT
/*
 * The order of a sequence's commands, and what they do to the array.
 *
 * Two commands clash if one writes a byte that the other uses. Those are always ordered, and by no
 * more than it takes: a queue's order, a marker, a barrier, a wait list, or a wait on the host.
 *
 * A gate is a user event. A command behind a closed gate is held, and changes the array only when
 * the gate opens. A later command may overtake it, so commands do not run in the order in which
 * they were enqueued.
 */

#include <string.h>

#include "model.h"

#define QUEUES 4
#define WORD_BITS 64

#define BIT(n) (1ULL << (n))

/* A set of the array's bytes. */
struct bytes {
	uint64_t words[MODEL_BYTES / WORD_BITS];
};

/**
 * struct entry - A command's place in the order.
 * @command: The command.
 * @reads: The bytes that it needs.
 * @writes: The bytes that it changes.
 * @queue: Its queue's index.
 * @after: All the commands that end before it starts.
 * @gates: The closed gates that it is behind.
 */
struct entry {
	struct command command;
	struct bytes reads, writes;
	unsigned int queue;
	uint64_t after;
	unsigned int gates;
};

/**
 * struct queue - A command queue.
 * @cl: Its handle.
 * @in_order: Whether it runs its commands in order.
 * @commands: All that it was given.
 * @barriers: Those of them that each later one follows.
 */
struct queue {
	cl_command_queue cl;
	bool in_order;
	uint64_t commands, barriers;
};

static struct entry entries[MAX_COMMANDS];
static unsigned int count;
static struct queue queues[QUEUES];
static cl_event gates[GATES];
/* The commands that the host knows to have ended, and the maps with no unmap yet. */
static uint64_t ended, mapped;

static unsigned int index_of(const struct command *command)
{
	return (const struct entry *)command - entries;
}

static struct bytes bytes_of(const uint16_t *list, size_t length)
{
	struct bytes set = { 0 };

	for (size_t i = 0; i < length; i++)
		set.words[list[i] / WORD_BITS] |= BIT(list[i] % WORD_BITS);
	return set;
}

static bool intersect(const struct bytes *a, const struct bytes *b)
{
	for (size_t i = 0; i < ARRAY_SIZE(a->words); i++) {
		if (a->words[i] & b->words[i])
			return true;
	}
	return false;
}

static bool clash(const struct entry *a, const struct entry *b)
{
	return intersect(&a->writes, &b->writes) || intersect(&a->writes, &b->reads) ||
	       intersect(&a->reads, &b->writes);
}

void order_begin(const cl_device_id *devices, unsigned int device_count)
{
	count = 0;
	ended = 0;
	mapped = 0;
	for (unsigned int i = 0; i < QUEUES; i++) {
		bool in_order = fixture_random(2);

		ocl.device = devices[i % device_count];
		queues[i] = (struct queue){
			.cl = ocl_queue(&ocl,
					in_order ? 0 : CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE),
			.in_order = in_order,
		};
		note("queue %u: device %u, %s order", i, i % device_count,
		     in_order ? "in" : "out of");
	}
}

/* How many more commands the sequence can take. */
unsigned int order_room(void)
{
	return MAX_COMMANDS - count;
}

/* The next command. It is forgotten unless command_enqueued() follows. */
struct command *command_new(enum effect effect, enum role role)
{
	struct command *command = &entries[count].command;

	tap_require(count < MAX_COMMANDS);
	memset(&entries[count], 0, sizeof(*entries));
	command->effect = effect;
	command->role = role;
	fixture_scramble(command->host, sizeof(command->host));
	return command;
}

bool command_overlaps_itself(const struct command *command)
{
	struct bytes from = bytes_of(command->from, command->count);
	struct bytes to = bytes_of(command->to, command->count);

	return intersect(&from, &to);
}

static void find_bytes(struct entry *entry)
{
	const struct command *command = &entry->command;
	enum effect effect = command->effect;

	if (effect == EFFECT_NONE || effect == EFFECT_READ || effect == EFFECT_COPY)
		entry->reads = bytes_of(command->from, command->count);
	if (effect == EFFECT_WRITE || effect == EFFECT_COPY || effect == EFFECT_DISCARD)
		entry->writes = bytes_of(command->to, command->count);
	if (command->role == ROLE_MAP && command->map_flags != CL_MAP_READ)
		entry->writes = entry->reads;
}

static void follow(struct entry *entry, uint64_t commands)
{
	for (unsigned int i = 0; i < count; i++) {
		if (commands & BIT(i)) {
			entry->after |= BIT(i) | entries[i].after;
			entry->gates |= entries[i].gates;
		}
	}
}

static void wait_for(struct entry *entry, unsigned int other)
{
	entry->command.waits[entry->command.wait_count++] = entries[other].command.event;
	follow(entry, BIT(other));
}

static void wait_for_gate(struct entry *entry, unsigned int gate)
{
	if (!gates[gate])
		gates[gate] = fixture_user_event(&ocl);
	entry->command.waits[entry->command.wait_count++] = gates[gate];
	entry->gates |= BIT(gate);
}

/* Whether a command that is free to run may do so before the held ones that it clashes with. */
static bool may_overtake(const struct entry *entry)
{
	for (unsigned int i = 0; i < count; i++) {
		enum role role = entries[i].command.role;

		if (entries[i].gates && (role == ROLE_MAP || role == ROLE_UNMAP) &&
		    clash(entry, &entries[i]))
			return false;
	}
	return !entry->gates && entry->command.role == ROLE_PLAIN;
}

/* Choose a queue and a wait list. Returns false if a mapping has some of the command's bytes. */
bool command_plan(struct command *command)
{
	struct entry *entry = &entries[count];
	uint64_t others = mapped & ~(command->map ? BIT(index_of(command->map)) : 0);
	bool syncs = command->role == ROLE_MARKER || command->role == ROLE_BARRIER;
	const struct queue *queue;
	bool overtakes;

	find_bytes(entry);
	for (unsigned int i = 0; i < count; i++) {
		if (others & BIT(i) && clash(entry, &entries[i]))
			return false;
	}

	entry->queue = fixture_random(QUEUES);
	queue = &queues[entry->queue];
	command->queue = queue->cl;
	follow(entry, queue->in_order ? queue->commands : queue->barriers);
	if (!fixture_random(6))
		wait_for_gate(entry, fixture_random(GATES));
	if (count && !fixture_random(syncs ? 2 : 8))
		wait_for(entry, fixture_random(count));
	if (syncs && !command->wait_count)
		follow(entry, queue->commands);

	overtakes = may_overtake(entry) && fixture_random(4);
	for (unsigned int i = count; i--;) {
		if (!((entry->after | ended) & BIT(i)) && !(overtakes && entries[i].gates) &&
		    clash(entry, &entries[i]))
			wait_for(entry, i);
	}
	command->blocking = !entry->gates && !fixture_random(4);
	for (size_t i = 0; i < HOST_BYTES; i++)
		command->expected[i] = command->host[i];
	return true;
}

static void apply(struct command *c)
{
	for (size_t i = 0; i < c->count; i++) {
		if (c->effect == EFFECT_READ)
			c->expected[c->to[i]] = model[c->from[i]];
		else if (c->effect == EFFECT_WRITE)
			model[c->to[i]] = c->host[c->from[i]];
		else if (c->effect == EFFECT_COPY && model[c->from[i]] != UNDEFINED)
			model[c->to[i]] = (unsigned char)(model[c->from[i]] + c->term);
		else if (c->effect != EFFECT_NONE)
			model[c->to[i]] = UNDEFINED;
	}
}

/* @error is what @call returned. */
void command_enqueued(struct command *command, cl_int error, const char *call)
{
	const struct entry *entry = &entries[count];
	struct queue *queue = &queues[entry->queue];

	note("%u: %s on queue %u, %zu bytes from %u to %u, after %#lx, gates %#x", count, call,
	     entry->queue, command->count, command->from[0], command->to[0], entry->after,
	     entry->gates);
	if (error) {
		disagree("the call returns %d", error);
		return;
	}

	OCL_CHECK(clFlush(queue->cl));
	queue->commands |= BIT(count);
	if (command->role == ROLE_BARRIER)
		queue->barriers |= BIT(count);
	if (command->role == ROLE_MAP)
		mapped |= BIT(count);
	if (command->role == ROLE_UNMAP)
		mapped &= ~BIT(index_of(command->map));
	if (!entry->gates)
		apply(command);
	count++;
}

/* Wait for a command, or return false if it is held. */
bool command_wait(const struct command *command)
{
	unsigned int index = index_of(command);

	if (entries[index].gates)
		return false;
	note("wait for %u", index);
	OCL_CHECK(clWaitForEvents(1, &command->event));
	ended |= BIT(index) | entries[index].after;
	return true;
}

void order_open_gate(unsigned int gate)
{
	if (!gates[gate])
		return;

	/* What has overtaken the commands that this frees must end first. */
	for (unsigned int i = 0; i < count; i++) {
		for (unsigned int j = i + 1; entries[i].gates == BIT(gate) && j < count; j++) {
			if (!(ended & BIT(j)) && clash(&entries[i], &entries[j]))
				command_wait(&entries[j].command);
		}
	}
	for (unsigned int i = 0; i < count; i++) {
		if (entries[i].gates == BIT(gate))
			apply(&entries[i].command);
		entries[i].gates &= ~BIT(gate);
	}

	note("open gate %u", gate);
	OCL_CHECK(clSetUserEventStatus(gates[gate], CL_COMPLETE));
	OCL_CHECK(clReleaseEvent(gates[gate]));
	gates[gate] = NULL;
}

void order_wait_at_random(void)
{
	unsigned int index = fixture_random(QUEUES);
	struct entry all = { 0 };

	follow(&all, queues[index].commands);
	if (!all.gates && fixture_random(2)) {
		note("finish queue %u", index);
		OCL_CHECK(clFinish(queues[index].cl));
		ended |= all.after;
	} else if (count) {
		command_wait(&entries[fixture_random(count)].command);
	}
}

static void check_host_memory(const struct command *command)
{
	for (size_t i = 0; i < HOST_BYTES; i++) {
		if (command->expected[i] != UNDEFINED && command->expected[i] != command->host[i]) {
			disagree("command %u leaves %u in the host's byte %zu, and not %d",
				 index_of(command), command->host[i], i, command->expected[i]);
			return;
		}
	}
}

/* Every gate is open. */
void order_end(void)
{
	for (unsigned int i = 0; i < QUEUES; i++) {
		OCL_CHECK(clFinish(queues[i].cl));
		OCL_CHECK(clReleaseCommandQueue(queues[i].cl));
	}
	for (unsigned int i = 0; i < count; i++) {
		const struct command *command = &entries[i].command;

		if (fixture_status(command->event) != CL_COMPLETE)
			disagree("command %u has status %d", i, fixture_status(command->event));
		if (command->role != ROLE_MAP)
			check_host_memory(command);
		OCL_CHECK(clReleaseEvent(command->event));
	}
}
