/* SPDX-License-Identifier: MIT */
#ifndef FERRY_HW_H
#define FERRY_HW_H

#include <linux/types.h>

/**
 * DOC: Conventions
 *
 * Everything is little-endian, and every structure is aligned to 8 bytes. Those
 * in memory have ``__le`` types; the chip's description is read from registers.
 * Reserved fields and unknown flags must be zero, and the chip refuses them
 * otherwise, so that a later version can give them a meaning. Numbers are only
 * ever appended. An addition raises the minor version; anything else raises
 * the major version.
 *
 * A *bus address* names host memory as the device sees it on its bus. A
 * *context address* lies in one of a context's two windows. Only the owner of
 * the rings, which is the driver, ever handles bus addresses.
 */

#define FERRY_HW_MAJOR 1
#define FERRY_HW_MINOR 2

/* QEMU's vendor, and a device number from its range for experiments. */
#define FERRY_PCI_VENDOR 0x1af4
#define FERRY_PCI_DEVICE 0x10fe
#define FERRY_PCI_CLASS 0x1200 /* processing accelerator */
#define FERRY_BAR_REGISTERS 0
#define FERRY_BAR_MSIX 2

/**
 * DOC: The bus interface
 *
 * On a system-on-chip, a second block of registers stands for what PCI's
 * configuration space does. It belongs to the chip's port on the bus, so it
 * works however badly the chip has hung, and ``RESET`` leaves it alone. It has
 * one 32-bit register, ``FERRY_BUS_CONTROL``, which the reset line clears.
 *
 * ``DMA`` (read, write)
 *   While 0, the chip starts no access to host memory, and each fails as a bus error.
 * ``BUSY`` (read)
 *   ``DMA`` is 0, but an access that began earlier is still under way.
 */
#define FERRY_BUS_CONTROL 0x0
#define FERRY_BUS_REGISTERS_SIZE 0x1000

#define FERRY_BUS_DMA (1U << 0)
#define FERRY_BUS_BUSY (1U << 1)

/* The reset line must be held for this long. */
#define FERRY_RESET_LINE_US 10

#define FERRY_DT_COMPATIBLE "qemu,ferry"

/**
 * enum ferry_vector - The interrupts: MSI-X vectors, or lines that each pulse once.
 * @FERRY_VECTOR_ADMIN: Raised after each admin command.
 * @FERRY_VECTOR_COMPLETION: Raised after an entry, if armed.
 * @FERRY_VECTOR_COUNT: The number of vectors.
 */
enum ferry_vector {
	FERRY_VECTOR_ADMIN,
	FERRY_VECTOR_COMPLETION,
	FERRY_VECTOR_COUNT,
};

/**
 * DOC: Registers
 *
 * Registers are 32 bits wide and take aligned 32-bit accesses only. Any other
 * access, and a write to a read-only register, is ignored and reads as zero.
 *
 * ``ID``, ``VERSION`` (read)
 *   ``FERRY_ID``, and the major version above the minor, 16 bits each.
 * ``CONTROL`` (write)
 *   ``ENABLE`` latches the admin registers and starts the admin queue.
 *   ``RESET`` starts a reset: every context and queue is destroyed, with no
 *   further completion, and every register returns to zero.
 * ``STATUS`` (read)
 *   ``ENABLED`` while the admin queue runs. ``RESETTING`` until a reset is
 *   over; meanwhile the chip may still use the bus, and ignores writes other
 *   than ``RESET``. ``BROKEN`` once the admin registers were invalid, or the
 *   admin queue was overrun or out of reach; only a reset clears it.
 * ``TIME_LO``, ``TIME_HI`` (read)
 *   Nanoseconds, on the clock that stamps completions. Read high, low, high.
 * ``IRQ_ARM`` (read, write)
 *   While 1, the end of an entry raises the completion vector and sets this
 *   back to 0. Entries that ended earlier raise nothing: look at the rings
 *   again after arming.
 * ``IRQ_DELAY`` (read, write)
 *   How long the interrupt of a ``FERRY_ENTRY_LAZY`` entry may be held back,
 *   in microseconds, at most ``FERRY_MAX_IRQ_DELAY``.
 * ``ADMIN_RING_LO``, ``_HI``, ``ADMIN_COMPLETIONS_LO``, ``_HI``, ``ADMIN_SLOTS`` (read, write)
 *   The bus addresses and the length of the admin queue's two rings.
 * ``ADMIN_DOORBELL`` (write)
 *   The low 32 bits of the last command's point.
 * ``ADMIN_PROGRESS`` (read)
 *   A counter that moves while a command or a reset clears device memory, which
 *   can take long. Only one that runs while this stands still is hung.
 * ``INFO`` (read)
 *   A &struct ferry_chip_info.
 * ``TIMING`` (read)
 *   A &struct ferry_chip_timing. Before version 1.2 it reads as zeros.
 *
 * Each context has a block at ``FERRY_REG_CONTEXT(context)``, with two counts of
 * nanoseconds since it was made. Each is read as ``TIME`` is.
 *
 * ``CORES_NS`` (read)
 *   How long its launches have had the cores, the one that runs included.
 * ``COPY_NS`` (read)
 *   How long copy engines have moved its data, summed over the engines.
 *
 * Each queue has a block of four at ``FERRY_REG_QUEUE(queue)``:
 *
 * ``DOORBELL`` (write)
 *   The low 32 bits of the last entry's point. A value that moves backwards,
 *   or overruns the ring, fails the context.
 * ``DONE`` (read)
 *   The low 32 bits of the last point whose completion has been written.
 * ``STATE`` (read)
 *   An &enum ferry_queue_state.
 * ``PROGRESS`` (read)
 *   A counter that moves whenever a packet, a part of a copy or a work-group
 *   ends. A queue that is running while this stands still is hung.
 */
#define FERRY_REG_ID 0x000
#define FERRY_REG_VERSION 0x004
#define FERRY_REG_CONTROL 0x008
#define FERRY_REG_STATUS 0x00c
#define FERRY_REG_TIME_LO 0x010
#define FERRY_REG_TIME_HI 0x014
#define FERRY_REG_IRQ_ARM 0x018
#define FERRY_REG_IRQ_DELAY 0x01c
#define FERRY_REG_ADMIN_RING_LO 0x020
#define FERRY_REG_ADMIN_RING_HI 0x024
#define FERRY_REG_ADMIN_COMPLETIONS_LO 0x028
#define FERRY_REG_ADMIN_COMPLETIONS_HI 0x02c
#define FERRY_REG_ADMIN_SLOTS 0x030
#define FERRY_REG_ADMIN_DOORBELL 0x034
#define FERRY_REG_ADMIN_PROGRESS 0x038
#define FERRY_REG_INFO 0x100
#define FERRY_REG_TIMING 0x200
#define FERRY_REG_CONTEXTS 0x1000
#define FERRY_REG_QUEUES 0x4000
#define FERRY_REGISTERS_SIZE 0x8000

#define FERRY_CONTEXT_CORES_NS 0x0
#define FERRY_CONTEXT_COPY_NS 0x8
#define FERRY_CONTEXT_STRIDE 0x10
#define FERRY_REG_CONTEXT(context) (FERRY_REG_CONTEXTS + FERRY_CONTEXT_STRIDE * (context))

#define FERRY_QUEUE_DOORBELL 0x0
#define FERRY_QUEUE_DONE 0x4
#define FERRY_QUEUE_STATE 0x8
#define FERRY_QUEUE_PROGRESS 0xc
#define FERRY_QUEUE_STRIDE 0x10
#define FERRY_REG_QUEUE(queue) (FERRY_REG_QUEUES + FERRY_QUEUE_STRIDE * (queue))

#define FERRY_ID 0x59525246 /* "FRRY" */
#define FERRY_VERSION_SHIFT 16

#define FERRY_CONTROL_ENABLE (1U << 0)
#define FERRY_CONTROL_RESET (1U << 1)

#define FERRY_STATUS_ENABLED (1U << 0)
#define FERRY_STATUS_RESETTING (1U << 1)
#define FERRY_STATUS_BROKEN (1U << 2)

#define FERRY_MAX_IRQ_DELAY 100000

/**
 * enum ferry_queue_state - What a queue is doing.
 * @FERRY_QUEUE_ABSENT: It does not exist.
 * @FERRY_QUEUE_IDLE: All of its entries have ended.
 * @FERRY_QUEUE_WAITING: It waits for another queue's point, or for another
 *	queue's launch to leave the cores. It is not to blame for the delay.
 * @FERRY_QUEUE_RUNNING: It executes an entry, even if that is held up for a priority.
 */
enum ferry_queue_state {
	FERRY_QUEUE_ABSENT,
	FERRY_QUEUE_IDLE,
	FERRY_QUEUE_WAITING,
	FERRY_QUEUE_RUNNING,
};

/**
 * enum ferry_dma_mode - When a core's DMA unit makes a copy.
 * @FERRY_DMA_ASYNC: Beside the core, at any time between the start and the wait.
 * @FERRY_DMA_DEFERRED: At the wait, and never sooner.
 * @FERRY_DMA_BLOCKING: At the start, while the core stands still.
 */
enum ferry_dma_mode {
	FERRY_DMA_ASYNC,
	FERRY_DMA_DEFERRED,
	FERRY_DMA_BLOCKING,
};

/* What users call each mode, in that order. */
#define FERRY_DMA_MODE_NAMES                    \
	{                                       \
		"async", "deferred", "blocking" \
	}

#define FERRY_NAME_SIZE 48

/**
 * struct ferry_chip_info - What this chip has. It never changes.
 * @memory_bytes: Device memory, shared out among all contexts.
 * @device_window: The first address of a context's device window.
 * @device_window_bytes: That window's size. It exceeds @memory_bytes, to
 *	leave room for fragmentation.
 * @cores: The number of cores.
 * @scratchpad_bytes: The size of each core's scratchpad.
 * @copy_engines: The number of copy engines.
 * @contexts: Contexts are numbered from 0 to below this.
 * @queues: Queues are numbered, across all contexts, from 0 to below this.
 * @dma_mode: An &enum ferry_dma_mode.
 * @dma_latency_ns: The least time that a core's copy takes, or 0.
 * @dma_bandwidth_mbps: Each DMA unit's rate in 10^6 bytes a second, or 0 for
 *	no limit.
 * @triple: The cores' instruction set as an LLVM triple, ended by a NUL.
 * @cpu: Their LLVM CPU name, ended by a NUL.
 */
struct ferry_chip_info {
	__u64 memory_bytes;
	__u64 device_window;
	__u64 device_window_bytes;
	__u32 cores;
	__u32 scratchpad_bytes;
	__u32 copy_engines;
	__u32 contexts;
	__u32 queues;
	__u32 dma_mode;
	__u32 dma_latency_ns;
	__u32 dma_bandwidth_mbps;
	char triple[FERRY_NAME_SIZE];
	char cpu[FERRY_NAME_SIZE];
};

/**
 * enum ferry_op_class - The operations that a chip may take different times for.
 * @FERRY_OP_INTEGER: Integer and address arithmetic, logic, comparisons and selections.
 * @FERRY_OP_MULTIPLY: An integer multiplication.
 * @FERRY_OP_DIVIDE: A division, remainder or square root, of any type.
 * @FERRY_OP_FLOAT: Other arithmetic in single precision, a multiply-add included.
 * @FERRY_OP_DOUBLE: The same in double precision.
 * @FERRY_OP_MATH: A function such as exp() or sin(), or reading or writing an image.
 * @FERRY_OP_ACCESS: Issuing a load or a store, to any memory.
 * @FERRY_OP_BRANCH: A conditional branch.
 * @FERRY_OP_BARRIER: A barrier.
 * @FERRY_OP_GROUP: Starting a work-group.
 * @FERRY_OP_CLASSES: The number of classes in this version.
 */
enum ferry_op_class {
	FERRY_OP_INTEGER,
	FERRY_OP_MULTIPLY,
	FERRY_OP_DIVIDE,
	FERRY_OP_FLOAT,
	FERRY_OP_DOUBLE,
	FERRY_OP_MATH,
	FERRY_OP_ACCESS,
	FERRY_OP_BRANCH,
	FERRY_OP_BARRIER,
	FERRY_OP_GROUP,
	FERRY_OP_CLASSES,
};

#define FERRY_MAX_OP_CLASSES 16
#define FERRY_MIN_LINE_BYTES 4
#define FERRY_MAX_BURST_BYTES 4096
#define FERRY_MAX_CACHE_LINES (1U << 17)

/**
 * struct ferry_chip_timing - The rest of the chip's description. It never changes.
 * @clock_hz: The cores' clock. If it is 0, none of the times here apply, and
 *	launches are timed as the ``TIME`` register saw them.
 * @group_size: The most work-items in a group, or 0 for ``FERRY_MAX_GROUP_SIZE``.
 * @lanes: The elements that a core works on at once.
 * @memory_latency_ns: What a core's own access to device memory waits, if it misses.
 * @memory_bandwidth_mbps: The rate, in 10^6 bytes a second, that all cores and
 *	DMA units share; or 0 for no limit.
 * @burst_bytes: The least that an access or one line of a copy moves, and the
 *	size of a cache line. It is a power of two.
 * @cache_bytes: Each core's cache of device memory, or 0 for none.
 * @dma_setup_ns: What starting a copy costs the core.
 * @pointer_bits: The size of the cores' pointers: 32 or 64, or 0 for 64. The
 *	device window lies within their reach.
 * @reserved: Another name of @pointer_bits.
 * @cycles: What an operation of each &enum ferry_op_class costs.
 * @name: What the chip is called, ended by a NUL. It may be empty.
 */
struct ferry_chip_timing {
	__u64 clock_hz;
	__u32 group_size;
	__u32 lanes;
	__u32 memory_latency_ns;
	__u32 memory_bandwidth_mbps;
	__u32 burst_bytes;
	__u32 cache_bytes;
	__u32 dma_setup_ns;
	union {
		__u32 pointer_bits;
		__u32 reserved;
	};
	__u32 cycles[FERRY_MAX_OP_CLASSES];
	char name[FERRY_NAME_SIZE];
};

/**
 * DOC: Address spaces
 *
 * A context has two windows. The *device window* holds its device memory,
 * wherever the driver placed it with ``FERRY_ADMIN_ALLOC``. The cores use
 * these addresses as pointers, and reach nothing else outside themselves.
 *
 * The *host window* is translated to bus addresses by the context's page
 * table, which lies in host memory. It has three levels, each a page of 512
 * 64-bit words. Bits 38:30 of the offset into the window index the root, bits
 * 29:21 the next level and bits 20:12 the last. A word holds the bus address
 * of the next table or of the page, with ``FERRY_PTE_VALID``. In the last
 * level, ``FERRY_PTE_WRITE`` lets the chip write the page.
 *
 * A new translation holds at once. One that was changed or removed may be in
 * use until a later ``FERRY_ADMIN_INVALIDATE`` has ended.
 */
#define FERRY_PAGE_SHIFT 12
#define FERRY_PAGE_SIZE (1ULL << FERRY_PAGE_SHIFT)
/* Device memory may be faster where an allocation holds whole, aligned blocks of this size. */
#define FERRY_HUGE_PAGE_SIZE (2ULL << 20)
#define FERRY_TABLE_BITS 9
#define FERRY_TABLE_WORDS (1U << FERRY_TABLE_BITS)
#define FERRY_TABLE_LEVELS 3

#define FERRY_HOST_WINDOW (1ULL << 47)
#define FERRY_HOST_WINDOW_BYTES (FERRY_PAGE_SIZE << (FERRY_TABLE_BITS * FERRY_TABLE_LEVELS))

/* Level 0 is the last one, and FERRY_TABLE_LEVELS - 1 the root. */
#define FERRY_TABLE_INDEX(address, level) \
	(((address) >> (FERRY_PAGE_SHIFT + FERRY_TABLE_BITS * (level))) % FERRY_TABLE_WORDS)

#define FERRY_PTE_VALID (1ULL << 0)
#define FERRY_PTE_WRITE (1ULL << 1)
#define FERRY_PTE_ADDRESS (~(FERRY_PAGE_SIZE - 1))

/**
 * DOC: Queues and points
 *
 * A queue is two rings in host memory, each contiguous on the bus and with the
 * same number of slots, a power of two up to ``FERRY_MAX_SLOTS``. The driver
 * writes one, of &struct ferry_entry (&struct ferry_command for the admin
 * queue). The chip writes the other, of &struct ferry_completion.
 *
 * Entries are numbered upwards in 64 bits, and that number is the entry's
 * *point*. The admin queue's first point is 1. Point P uses slot
 * ``FERRY_SLOT(P, slots)`` of both rings, which is free again once its
 * completion is there. A queue runs its entries in order, one at a time, and
 * each ends exactly once unless the chip is reset. Queues run side by side,
 * except that each context runs one launch at a time.
 *
 * Any fault fails the whole context and nothing else. Its work stops, and all
 * of its entries, later ones too, end with the first fault's cause and address.
 */
#define FERRY_MAX_SLOTS 65536
/* clang-format off */
#define FERRY_SLOT(point, slots) (((__u64)(point) - 1) % (slots))
/* clang-format on */

/**
 * DOC: Priorities
 *
 * A queue's priority decides whose launch gets the cores, and acts between
 * work-groups. Launches of different contexts and equal priority share them.
 * Copy engines take all queues in turn, whatever their priority.
 *
 * While another context has a launch of a higher priority, a launch is *held*:
 * its cores start no group. So that it cannot starve, a context that has been
 * held for ``FERRY_HOLD_MS`` runs for ``FERRY_SPARE_MS`` beside the other.
 *
 * Within a context, a launch *yields* to one of a higher priority: it stops
 * between groups, and goes on with the rest afterwards. A group may still wait
 * for a lower one, so the cores stop one by one, from the highest group down. A
 * launch does not yield before it has started as many groups as there are cores.
 * Nothing keeps a context from starving its own queues.
 */
#define FERRY_HOLD_MS 90
#define FERRY_SPARE_MS 10

/**
 * enum ferry_priority - A queue's priority.
 * @FERRY_PRIORITY_LOW: Below all others.
 * @FERRY_PRIORITY_NORMAL: The only one of version 1.0.
 * @FERRY_PRIORITY_HIGH: Above all others.
 */
enum ferry_priority {
	FERRY_PRIORITY_LOW = -1,
	FERRY_PRIORITY_NORMAL,
	FERRY_PRIORITY_HIGH,
};

/**
 * enum ferry_cause - Why an entry or a command failed.
 * @FERRY_CAUSE_NONE: It succeeded.
 * @FERRY_CAUSE_KILLED: ``FERRY_ADMIN_KILL_CONTEXT``.
 * @FERRY_CAUSE_BAD_COMMAND: An admin command with an invalid field.
 * @FERRY_CAUSE_NO_MEMORY: Device memory, or another resource, ran out.
 * @FERRY_CAUSE_BUSY: The queue to destroy has entries that have not ended.
 * @FERRY_CAUSE_BAD_ENTRY: An entry with an invalid field, or a bad doorbell.
 * @FERRY_CAUSE_BAD_PACKET: A packet with an invalid field, at the address.
 * @FERRY_CAUSE_BAD_DESCRIPTOR: A descriptor that describes no possible copy.
 * @FERRY_CAUSE_PAGE_FAULT: A copy engine used an address that is not
 *	allocated, not mapped or not writable.
 * @FERRY_CAUSE_BUS_ERROR: The bus refused an access.
 * @FERRY_CAUSE_BAD_IMAGE: The cores cannot load the kernel image.
 * @FERRY_CAUSE_BAD_LAUNCH: The launch needs more than a core has.
 * @FERRY_CAUSE_CORE_ACCESS: A kernel used an address that it cannot reach.
 * @FERRY_CAUSE_STACK_OVERFLOW: A kernel overran its stack.
 * @FERRY_CAUSE_ILLEGAL_INSTRUCTION: A kernel trapped.
 * @FERRY_CAUSE_SYSTEM_CALL: A kernel made a system call.
 * @FERRY_CAUSE_DIVERGENT_BARRIER: Only some work-items reached a barrier.
 * @FERRY_CAUSE_CORE_LOST: The cores did not start, or stopped answering.
 * @FERRY_CAUSE_OVERDUE: Never the chip's. The driver killed a job that held up
 *	a shared fence for too long.
 * @FERRY_CAUSE_COUNT: The number of causes in this version.
 */
enum ferry_cause {
	FERRY_CAUSE_NONE,
	FERRY_CAUSE_KILLED,
	FERRY_CAUSE_BAD_COMMAND,
	FERRY_CAUSE_NO_MEMORY,
	FERRY_CAUSE_BUSY,
	FERRY_CAUSE_BAD_ENTRY,
	FERRY_CAUSE_BAD_PACKET,
	FERRY_CAUSE_BAD_DESCRIPTOR,
	FERRY_CAUSE_PAGE_FAULT,
	FERRY_CAUSE_BUS_ERROR,
	FERRY_CAUSE_BAD_IMAGE,
	FERRY_CAUSE_BAD_LAUNCH,
	FERRY_CAUSE_CORE_ACCESS,
	FERRY_CAUSE_STACK_OVERFLOW,
	FERRY_CAUSE_ILLEGAL_INSTRUCTION,
	FERRY_CAUSE_SYSTEM_CALL,
	FERRY_CAUSE_DIVERGENT_BARRIER,
	FERRY_CAUSE_CORE_LOST,
	FERRY_CAUSE_OVERDUE,
	FERRY_CAUSE_COUNT,
};

/* The interrupt may come up to IRQ_DELAY late, to be shared with later entries. */
#define FERRY_ENTRY_LAZY (1U << 0)

#define FERRY_MAX_JOB_BYTES (1U << 20)

/**
 * struct ferry_entry - One job in a queue's ring.
 * @packets: The context address of its packets, in either window.
 * @packets_bytes: Their total size, up to ``FERRY_MAX_JOB_BYTES``. With 0 the
 *	entry only waits.
 * @flags: ``FERRY_ENTRY_*``.
 * @wait_point: If not 0, the entry starts once this point of @wait_queue has
 *	ended, in success or failure. It must have been rung before this entry,
 *	so that waits form no cycle. An absent queue has ended all points.
 * @wait_queue: Any queue, of any context.
 * @reserved: Zero.
 */
struct ferry_entry {
	__le64 packets;
	__le32 packets_bytes;
	__le32 flags;
	__le64 wait_point;
	__le32 wait_queue;
	__le32 reserved;
};

/* This entry caused the fault; the context's other entries only share it. */
#define FERRY_COMPLETION_GUILTY (1U << 0)
/* The entry ran a launch. */
#define FERRY_COMPLETION_CORES (1U << 1)

/**
 * struct ferry_completion - How an entry or a command ended.
 * @start_ns: When it first had an engine or the cores, on the ``TIME`` clock.
 * @end_ns: When it ended.
 * @address: The address at fault, where @cause has one.
 * @cause: An &enum ferry_cause.
 * @flags: ``FERRY_COMPLETION_*``.
 * @engines: A mask of the copy engines that moved its data.
 * @point: Its point. The chip writes this last, in one access, after the rest
 *	of the record and after all of the entry's data.
 */
struct ferry_completion {
	__le64 start_ns;
	__le64 end_ns;
	__le64 address;
	__le32 cause;
	__le16 flags;
	__le16 engines;
	__le64 point;
};

/**
 * enum ferry_admin_opcode - The admin commands, with the fields that each uses.
 * @FERRY_ADMIN_NOP: Nothing.
 * @FERRY_ADMIN_CREATE_CONTEXT: Make ``context``, whose page table has its root
 *	at the bus address ``address``.
 * @FERRY_ADMIN_KILL_CONTEXT: Fail ``context``, if it has not failed yet. When
 *	the command ends, so has every entry that was rung before it.
 * @FERRY_ADMIN_DESTROY_CONTEXT: Kill ``context``, then destroy it with its
 *	queues and its device memory.
 * @FERRY_ADMIN_CREATE_QUEUE: Make ``queue`` in ``context``, with ``size`` slots
 *	in the rings at the bus addresses ``address`` and ``completions``. Its
 *	first point follows ``point``: carrying on from the number's last user
 *	keeps old waits met. It has the given ``priority``.
 * @FERRY_ADMIN_DESTROY_QUEUE: Destroy ``queue`` of ``context``. All of its
 *	entries must have ended.
 * @FERRY_ADMIN_ALLOC: Put ``size`` bytes of zeroed device memory at ``address``
 *	in the device window of ``context``. Both are whole pages.
 * @FERRY_ADMIN_FREE: Take back the allocation of ``context`` that has exactly
 *	this ``address`` and ``size``.
 * @FERRY_ADMIN_INVALIDATE: Forget the translations of ``context``. When the
 *	command ends, no access through an old one is under way.
 * @FERRY_ADMIN_STOP_CONTEXT: Kill ``context``, and destroy its queues. It can have
 *	no new one, so the chip no longer uses its page table. Its device memory
 *	and its crash record stay. This and the next two are new in version 1.2.
 * @FERRY_ADMIN_READ_MEMORY: Write ``size`` bytes of one allocation of ``context``,
 *	from ``address`` on, to the bus address ``destination``. The size is from 1
 *	to ``FERRY_MAX_READ_BYTES``.
 * @FERRY_ADMIN_READ_CRASH: Likewise from the offset ``address`` in the crash
 *	record of ``context``, which ferry_crash.h describes.
 */
enum ferry_admin_opcode {
	FERRY_ADMIN_NOP,
	FERRY_ADMIN_CREATE_CONTEXT,
	FERRY_ADMIN_KILL_CONTEXT,
	FERRY_ADMIN_DESTROY_CONTEXT,
	FERRY_ADMIN_CREATE_QUEUE,
	FERRY_ADMIN_DESTROY_QUEUE,
	FERRY_ADMIN_ALLOC,
	FERRY_ADMIN_FREE,
	FERRY_ADMIN_INVALIDATE,
	/* One number stays unknown, for programs that test how a bad command is refused. */
	FERRY_ADMIN_STOP_CONTEXT = FERRY_ADMIN_INVALIDATE + 2,
	FERRY_ADMIN_READ_MEMORY,
	FERRY_ADMIN_READ_CRASH,
};

#define FERRY_MAX_READ_BYTES (32U << 10)

/**
 * struct ferry_command - One command in the admin ring.
 * @opcode: An &enum ferry_admin_opcode, which gives the other fields their
 *	meaning. Those that it does not use are ignored.
 * @context: A context's number.
 * @queue: A queue's number.
 * @priority: An &enum ferry_priority, in two's complement. Zero in any command
 *	that does not use it.
 * @reserved: The name of @priority in version 1.0.
 * @address: An address.
 * @size: A size.
 * @completions: The bus address of a completion ring.
 * @destination: The bus address that a read writes to.
 * @point: A point, below 2^63.
 *
 * A command that fails changes nothing. Commands work on a failed context too.
 */
struct ferry_command {
	__le32 opcode;
	__le32 context;
	__le32 queue;
	union {
		__le32 priority;
		__le32 reserved;
	};
	__le64 address;
	__le64 size;
	union {
		__le64 completions;
		__le64 destination;
	};
	__le64 point;
};

/**
 * struct ferry_descriptor - One transfer, for a copy engine or a DMA unit.
 * @src: The first byte to read.
 * @dst: The first byte to write.
 * @line_bytes: The bytes in a line.
 * @lines: The lines in a plane.
 * @planes: The planes.
 * @src_line_pitch: The bytes from one source line's start to the next.
 * @src_plane_pitch: The bytes from one source plane's start to the next.
 * @dst_line_pitch: As @src_line_pitch, for the destination.
 * @dst_plane_pitch: As @src_plane_pitch, for the destination.
 *
 * A plain copy is one line in one plane. A strided copy has a line for each
 * element. If any count is 0, nothing moves. Where the bytes written overlap
 * each other or the source, their value is undefined.
 *
 * A descriptor is bad if an address wraps. A copy engine also refuses one that
 * writes more bytes than lie between its first and its last.
 */
struct ferry_descriptor {
	__le64 src;
	__le64 dst;
	__le64 line_bytes;
	__le64 lines;
	__le64 planes;
	__le64 src_line_pitch;
	__le64 src_plane_pitch;
	__le64 dst_line_pitch;
	__le64 dst_plane_pitch;
};

/**
 * enum ferry_packet_opcode - The kinds of packet. Zeroed memory is none.
 * @FERRY_PACKET_COPY: A &struct ferry_copy.
 * @FERRY_PACKET_FILL: A &struct ferry_fill.
 * @FERRY_PACKET_LAUNCH: A &struct ferry_launch, and its arguments.
 */
enum ferry_packet_opcode {
	FERRY_PACKET_COPY = 1,
	FERRY_PACKET_FILL,
	FERRY_PACKET_LAUNCH,
};

#define FERRY_PACKET_ALIGN 8

/**
 * struct ferry_packet - The start of every packet.
 * @opcode: An &enum ferry_packet_opcode.
 * @bytes: The packet's whole size, a multiple of ``FERRY_PACKET_ALIGN``.
 *
 * A job's packets lie end to end. Each starts when the one before has ended,
 * and is read once, at any time until then.
 */
struct ferry_packet {
	__le32 opcode;
	__le32 bytes;
};

/**
 * struct ferry_copy - Copy within or between the two windows.
 * @header: ``FERRY_PACKET_COPY``.
 * @descriptor: What to copy, in context addresses.
 */
struct ferry_copy {
	struct ferry_packet header;
	struct ferry_descriptor descriptor;
};

#define FERRY_MAX_PATTERN_BYTES 128

/**
 * struct ferry_fill - Repeat a pattern in either window.
 * @header: ``FERRY_PACKET_FILL``.
 * @descriptor: What to fill. Its source and source pitches are zero.
 * @pattern_bytes: From 1 to ``FERRY_MAX_PATTERN_BYTES``.
 * @reserved: Zero.
 * @pattern: The bytes to repeat. They start afresh on each line.
 */
struct ferry_fill {
	struct ferry_packet header;
	struct ferry_descriptor descriptor;
	__le32 pattern_bytes;
	__le32 reserved;
	__u8 pattern[FERRY_MAX_PATTERN_BYTES];
};

/**
 * struct ferry_buffer_ref - A range of allocated device memory.
 * @address: Its context address.
 * @size: Its size, or 0 for none.
 */
struct ferry_buffer_ref {
	__le64 address;
	__le64 size;
};

/* The entry point runs once for each work-item, and not once for each group. */
#define FERRY_LAUNCH_SPMD (1U << 0)
/* Floating-point arithmetic takes denormal numbers as zero, and gives none. */
#define FERRY_LAUNCH_FLUSH_DENORMALS (1U << 1)
/* The trace buffer takes steps, as ferry_count.h describes. Only a chip with a clock has this. */
#define FERRY_LAUNCH_COUNT (1U << 3)
/* The last groups in dimension @d are smaller than the others; see &ferry_launch.local_size. */
#define FERRY_LAUNCH_NON_UNIFORM(d) (1U << (4 + (d)))
#define FERRY_LAUNCH_NON_UNIFORM_ANY \
	(FERRY_LAUNCH_NON_UNIFORM(0) | FERRY_LAUNCH_NON_UNIFORM(1) | FERRY_LAUNCH_NON_UNIFORM(2))
#define FERRY_LAUNCH_FLAGS \
	(FERRY_LAUNCH_SPMD | FERRY_LAUNCH_FLUSH_DENORMALS | FERRY_LAUNCH_NON_UNIFORM_ANY)

#define FERRY_LAST_SIZE_SHIFT 16
#define FERRY_LOCAL_SIZE_MASK ((1U << FERRY_LAST_SIZE_SHIFT) - 1)

/* Room for 8 KiB of a kernel's arguments, whose slots and padding may take four times that. */
#define FERRY_MAX_ARGS_BYTES 32768
#define FERRY_MAX_GROUP_SIZE 4096

/**
 * struct ferry_launch - Run a kernel on the cores.
 * @header: ``FERRY_PACKET_LAUNCH``. The arguments follow this structure and
 *	fill the rest of the packet, up to ``FERRY_MAX_ARGS_BYTES``. A chip of
 *	version 1.0 takes only 8 KiB.
 * @image: The kernel image, in the core ABI's format.
 * @image_id: Names the image's contents within the context. The cores may
 *	keep an image under this number, and not read @image again.
 * @entry: The entry point's offset in the loaded image.
 * @groups: The work-groups in each dimension. If any is 0, nothing runs.
 *	Their product is below 2^63.
 * @global_offset: The first global id in each dimension.
 * @local_size: The work-items of a group in each dimension, at least 1. Their
 *	product is at most the chip's &ferry_chip_timing.group_size. With a
 *	dimension's ``FERRY_LAUNCH_NON_UNIFORM``, that is only the bits below
 *	``FERRY_LAST_SIZE_SHIFT``. Those above are the size of its last groups,
 *	which is smaller, and at least 1. That needs cores of ABI version 1.2.
 * @dimensions: From 1 to 3.
 * @flags: ``FERRY_LAUNCH_*``.
 * @scratchpad_bytes: The scratchpad that a group needs.
 * @stack_bytes: The stack that one call of the entry point needs.
 * @print: Takes printf records.
 * @findings: Takes the checker's records.
 * @trace: Takes trace records.
 *
 * Groups start in order, and one that has started keeps its core until it
 * ends. The packet ends when every group has, and all their copies have landed.
 */
struct ferry_launch {
	struct ferry_packet header;
	struct ferry_buffer_ref image;
	__le64 image_id;
	__le64 entry;
	__le64 groups[3];
	__le64 global_offset[3];
	__le32 local_size[3];
	__le32 dimensions;
	__le32 flags;
	__le32 scratchpad_bytes;
	__le64 stack_bytes;
	struct ferry_buffer_ref print;
	struct ferry_buffer_ref findings;
	struct ferry_buffer_ref trace;
};

#endif /* FERRY_HW_H */
