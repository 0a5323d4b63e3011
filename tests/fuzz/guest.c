// SPDX-License-Identifier: MIT
#include "guest.h"

#define CANARY 0x5a

/* Cores that end each launch at once. */
static enum ferry_cause guest_cores(struct ferry_mailbox *mailbox)
{
	ferry_signal_post(&mailbox->done);
	return FERRY_CAUSE_NONE;
}

void guest_start(void)
{
	struct ferry_copy in;

	rig.cores = guest_cores;
	rig_start();
	rig_add_context(VICTIM, VICTIM_BYTES);
	rig_add_context(BYSTANDER, FERRY_PAGE_SIZE);
	in = rig_copy(rig.info.device_window, RIG_DATA, FERRY_PAGE_SIZE);
	memset(rig.bus.data, CANARY, FERRY_PAGE_SIZE);
	fuzz_check(!rig_run(BYSTANDER, &in, sizeof(in)).cause);
}

void guest_check_bystander(void)
{
	struct ferry_copy out = rig_copy(RIG_DATA, rig.info.device_window, FERRY_PAGE_SIZE);

	memset(rig.bus.data, 0, FERRY_PAGE_SIZE);
	fuzz_check(!rig_run(BYSTANDER, &out, sizeof(out)).cause);
	for (size_t i = 0; i < FERRY_PAGE_SIZE; i++)
		fuzz_check(rig.bus.data[i] == CANARY);
	fuzz_check(!rig.stray_writes);
}

static uint64_t take_address(struct input *input)
{
	const uint64_t bases[] = {
		rig.info.device_window,
		rig.info.device_window,
		RIG_DATA,
		RIG_DATA + (FERRY_TABLE_WORDS - 8) * FERRY_PAGE_SIZE, /* across two tables */
		RIG_DATA + RIG_DATA_BYTES - VICTIM_BYTES / 2,
		RIG_PACKETS,
	};
	uint64_t base = bases[take(input, 1) % (sizeof(bases) / sizeof(*bases))];

	return take_or(input, base + take(input, 2) / 2);
}

static void take_descriptor(struct input *input, struct ferry_descriptor *d)
{
	d->src = take_address(input);
	d->dst = take_address(input);
	d->line_bytes = take_or(input, take(input, 1));
	d->lines = take_or(input, 1 + take(input, 1) % 16);
	d->planes = take_or(input, 1 + take(input, 1) % 4);
	d->src_line_pitch = take_or(input, d->line_bytes + take(input, 1) % 2);
	d->dst_line_pitch = take_or(input, d->line_bytes + take(input, 1) % 2);
	d->src_plane_pitch = take_or(input, d->src_line_pitch * d->lines);
	d->dst_plane_pitch = take_or(input, d->dst_line_pitch * d->lines);
}

static void take_fill(struct input *input, struct ferry_fill *fill)
{
	take_descriptor(input, &fill->descriptor);
	fill->header = (struct ferry_packet){ FERRY_PACKET_FILL, sizeof(*fill) };
	fill->descriptor.src = take_or(input, 0);
	fill->descriptor.src_line_pitch = take_or(input, 0);
	fill->descriptor.src_plane_pitch = take_or(input, 0);
	fill->pattern_bytes = take_or(input, 1 + take(input, 1) % FERRY_MAX_PATTERN_BYTES);
	fill->reserved = take_or(input, 0);
}

static void take_launch(struct input *input, struct ferry_launch *launch)
{
	uint64_t words[sizeof(*launch) / sizeof(uint64_t)];

	*launch = rig_launch(1);
	launch->header.bytes += take(input, 1) % 4 * FERRY_PACKET_ALIGN;
	memcpy(words, launch, sizeof(words));
	for (uint64_t changes = take(input, 1) % 4; changes; changes--) {
		size_t word = take(input, 1) % (sizeof(words) / sizeof(*words));

		words[word] = take(input, 1) % 2 ? take_address(input) :
						   take(input, sizeof(*words));
	}
	memcpy(launch, words, sizeof(words));
}

void guest_take_packets(struct input *input, uint8_t *packets, size_t room, size_t *size)
{
	*size = 0;
	for (uint64_t count = 1 + take(input, 1) % 8; count; count--) {
		union {
			struct ferry_packet header;
			struct ferry_copy copy;
			struct ferry_fill fill;
			struct ferry_launch launch;
		} packet;
		uint64_t kind = take(input, 1) % 5;

		memset(&packet, 0, sizeof(packet));
		if (kind < 2) {
			packet.copy = rig_copy(0, 0, 0);
			take_descriptor(input, &packet.copy.descriptor);
		} else if (kind < 4) {
			take_fill(input, &packet.fill);
		} else {
			take_launch(input, &packet.launch);
		}
		packet.header.opcode = take_or(input, packet.header.opcode);
		packet.header.bytes = take_or(input, packet.header.bytes);

		if (room - *size < sizeof(packet))
			return;
		memcpy(packets + *size, &packet, sizeof(packet));
		*size += packet.header.bytes <= room - *size ? packet.header.bytes : sizeof(packet);
	}
}

struct ferry_entry guest_take_entry(struct input *input, size_t packets_bytes)
{
	struct ferry_entry entry;

	entry.packets = take_or(input, RIG_PACKETS);
	entry.packets_bytes = take_or(input, packets_bytes);
	entry.flags = take_or(input, take(input, 1) & FERRY_ENTRY_LAZY);
	entry.wait_queue = take_or(input, take(input, 1) % RIG_QUEUES);
	entry.wait_point = take_or(input,
				   take(input, 1) % 2 * rig.points[entry.wait_queue % RIG_QUEUES]);
	entry.reserved = take_or(input, 0);
	return entry;
}

struct ferry_command guest_take_command(struct input *input)
{
	uint32_t queue = take(input, 1) % RIG_QUEUES;
	struct ferry_command command = {
		.opcode = take(input, 1) % (FERRY_ADMIN_READ_CRASH + 2),
		.address = RIG_ADDRESS(root),
		.completions = RIG_ADDRESS(completions[queue]),
	};

	if (command.opcode == FERRY_ADMIN_CREATE_QUEUE) {
		command.address = RIG_ADDRESS(entries[queue]);
		command.size = RIG_SLOTS;
	} else if (command.opcode == FERRY_ADMIN_ALLOC || command.opcode == FERRY_ADMIN_FREE) {
		command.address = rig.info.device_window + take(input, 1) % 4 * VICTIM_BYTES;
		command.size = VICTIM_BYTES << (take(input, 1) % 2 * 6);
	} else if (command.opcode >= FERRY_ADMIN_READ_MEMORY) {
		command.address = take(input, 1) % 2 * rig.info.device_window;
		command.size = take(input, 1);
		command.destination = RIG_ADDRESS(data);
	}
	command.context = take_or(input, take(input, 1) % 3);
	command.queue = take_or(input, queue);
	command.reserved = take_or(input, 0);
	command.address = take_or(input, command.address);
	command.size = take_or(input, command.size);
	command.completions = take_or(input, command.completions);
	command.point = take_or(input, rig.points[queue]);
	return command;
}
