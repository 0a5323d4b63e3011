// SPDX-License-Identifier: GPL-2.0

/* Admin commands. One that gets no answer resets the chip. */

#include "ferry_admin.h"
#include "ferry_cause.h"
#include "ferry_chip.h"
#include "ferry_context.h"
#include "ferry_debug.h"
#include "ferry_flight.h"
#include "ferry_regs.h"
#include "ferry_ring.h"

/* How often to look for a command whose interrupt was lost, or for a dead chip. */
#define FERRY_ADMIN_POLL (HZ / 10)

/* Return: The command's &enum ferry_cause, or -ETIMEDOUT. */
static int ferry_admin_exchange(struct ferry_device *fdev, const struct ferry_command *command)
{
	struct ferry_admin_timer timer = { .since = jiffies };
	struct ferry_admin *admin = &fdev->admin;
	u64 point = ++admin->point;
	u32 slot = FERRY_SLOT(point, FERRY_ADMIN_SLOTS);
	struct ferry_completion *completion = &admin->rings->completions[slot];

	lockdep_assert_held(&fdev->chip_lock);

	admin->rings->commands[slot] = *command;
	admin->rung_ns = ktime_get_ns();
	ferry_write(fdev, FERRY_REG_ADMIN_DOORBELL, lower_32_bits(point));
	while (!wait_event_timeout(admin->wait, le64_to_cpu(READ_ONCE(completion->point)) == point,
				   FERRY_ADMIN_POLL)) {
		if (ferry_regs_timed_out(fdev, &timer) || !ferry_regs_is_well(fdev))
			return -ETIMEDOUT;
	}
	/* The chip writes the point last. */
	dma_rmb();
	return min_t(u32, le32_to_cpu(READ_ONCE(completion->cause)), FERRY_CAUSE_COUNT);
}

static bool ferry_admin_has_remains(struct ferry_context *ctx)
{
	return ctx->fdev->running && ctx->remains == ctx->fdev->starts;
}

/* A context that has stopped has no queue on the chip, and the chip ignores its page table. */
static bool ferry_admin_is_for_remains(struct ferry_context *ctx,
				       const struct ferry_command *command)
{
	switch (le32_to_cpu(command->opcode)) {
	case FERRY_ADMIN_READ_MEMORY:
	case FERRY_ADMIN_READ_CRASH:
	case FERRY_ADMIN_FREE:
	case FERRY_ADMIN_DESTROY_CONTEXT:
		return ferry_admin_has_remains(ctx);
	default:
		return false;
	}
}

/*
 * Run a command of @ctx. Unless it @may_fail, the chip has let go of whatever
 * the command takes from it when this returns, by reset if need be.
 */
static int ferry_admin_run(struct ferry_context *ctx, struct ferry_command *command, bool may_fail)
{
	struct ferry_device *fdev = ctx->fdev;
	int cause;

	if (ctx->stopped && !ferry_admin_is_for_remains(ctx, command))
		return ctx->error;
	if (!fdev->running)
		return -ENODEV;

	command->context = cpu_to_le32(ctx->id);
	cause = ferry_admin_exchange(fdev, command);
	if (cause == FERRY_CAUSE_NONE)
		return 0;
	if (cause > 0 && may_fail) {
		drm_dbg(&fdev->drm, "command %u: %s\n", le32_to_cpu(command->opcode),
			ferry_cause_name(cause));
		return cause == FERRY_CAUSE_NO_MEMORY ? -ENOSPC : -EIO;
	}

	ferry_chip_reset(fdev, cause < 0 ? "the admin queue is dead" : ferry_cause_name(cause));
	if (ctx->stopped)
		ferry_debug_dump(ctx);
	return -ECANCELED;
}

/* Run a command that asks the chip for something. */
int ferry_admin_command(struct ferry_context *ctx, struct ferry_command *command)
{
	guard(mutex)(&ctx->fdev->chip_lock);
	return ferry_admin_run(ctx, command, true);
}

/* Run a command that takes something from the chip, which cannot refuse. */
void ferry_admin_revoke(struct ferry_context *ctx, struct ferry_command *command)
{
	guard(mutex)(&ctx->fdev->chip_lock);
	ferry_admin_run(ctx, command, false);
}

/* Make a new context known to the chip, or an old one again after a suspend. */
int ferry_admin_create_context(struct ferry_context *ctx)
{
	struct ferry_command command = {
		.opcode = cpu_to_le32(FERRY_ADMIN_CREATE_CONTEXT),
		.address = cpu_to_le64(ferry_mmu_root(&ctx->mmu)),
	};
	int ret;

	guard(mutex)(&ctx->fdev->chip_lock);
	scoped_guard(spinlock_irq, &ctx->fdev->job_lock) {
		ctx->cores_time.counter = 0;
		ctx->copy_time.counter = 0;
	}
	ret = ferry_admin_run(ctx, &command, true);
	/* A reset took nothing from a context that the chip did not have yet. */
	if (ret == -ECANCELED)
		ret = ferry_admin_run(ctx, &command, true);
	if (!ret)
		list_move_tail(&ctx->live_node, &ctx->fdev->live);
	return ret;
}

/* Take a failed context off the chip, and end its jobs. */
void ferry_admin_destroy_context(struct ferry_context *ctx)
{
	struct ferry_command command = { .opcode = cpu_to_le32(FERRY_ADMIN_DESTROY_CONTEXT) };

	lockdep_assert_held(&ctx->fdev->chip_lock);

	ferry_admin_run(ctx, &command, false);
	ctx->remains = 0;
	if (!ctx->stopped)
		ferry_flight_stop(ctx, -ECANCELED);
}

/* The same, but if the context is to blame, leave its remains on the chip. */
void ferry_admin_stop_context(struct ferry_context *ctx)
{
	struct ferry_command command = { .opcode = cpu_to_le32(FERRY_ADMIN_STOP_CONTEXT) };
	struct ferry_device *fdev = ctx->fdev;
	bool guilty;

	lockdep_assert_held(&fdev->chip_lock);

	scoped_guard(spinlock_irq, &fdev->job_lock)
		guilty = ctx->state.state == DRM_FERRY_STATE_FAULT ||
			 ctx->state.state == DRM_FERRY_STATE_TIMEOUT;
	if (guilty && fdev->has_remains && !ferry_admin_run(ctx, &command, false)) {
		ctx->remains = fdev->starts;
		ferry_flight_stop(ctx, -ECANCELED);
	} else {
		ferry_admin_destroy_context(ctx);
	}
}

/* Run a command that reads a failed context's remains. */
int ferry_admin_read_remains(struct ferry_context *ctx, struct ferry_command *command)
{
	guard(mutex)(&ctx->fdev->chip_lock);
	/* User space can hear of a fault before the watchdog has acted on it. */
	if (ferry_context_error(ctx) && !ctx->stopped)
		ferry_admin_stop_context(ctx);
	if (!ferry_admin_has_remains(ctx) || ferry_admin_run(ctx, command, true))
		return ferry_refuse(ctx->fdev, -ENODATA, "the chip has no remains of this context");
	return 0;
}

/* Have the chip make the queue, with all up to the job at @point behind it. */
int ferry_admin_restore_queue(struct ferry_context *ctx, struct ferry_ring *ring, u64 point)
{
	struct ferry_command command = {
		.opcode = cpu_to_le32(FERRY_ADMIN_CREATE_QUEUE),
		.queue = cpu_to_le32(ring->id),
		.priority = cpu_to_le32(ring->priority),
		.address = cpu_to_le64(ring->bus),
		.size = cpu_to_le64(FERRY_RING_SLOTS),
		.completions = cpu_to_le64(ring->bus + FERRY_ENTRIES_BYTES),
		.point = cpu_to_le64(ring->base + point),
	};

	return ferry_admin_command(ctx, &command);
}

/* Have the chip make a new queue in rings that are allocated. */
int ferry_admin_create_queue(struct ferry_context *ctx, struct ferry_ring *ring)
{
	ring->base = ctx->fdev->last_points[ring->id];
	return ferry_admin_restore_queue(ctx, ring, 0);
}

/* Take the queue off the chip. Its last job, which has ended, was at @point. */
void ferry_admin_destroy_queue(struct ferry_context *ctx, struct ferry_ring *ring, u64 point)
{
	struct ferry_command command = { .opcode = cpu_to_le32(FERRY_ADMIN_DESTROY_QUEUE),
					 .queue = cpu_to_le32(ring->id) };

	ferry_admin_revoke(ctx, &command);
	ctx->fdev->last_points[ring->id] = ring->base + point;
}

/* Return: The nanoseconds from an empty command's doorbell to its interrupt, or an errno. */
s64 ferry_admin_ping(struct ferry_device *fdev)
{
	const struct ferry_command command = { .opcode = cpu_to_le32(FERRY_ADMIN_NOP) };
	struct ferry_admin *admin = &fdev->admin;

	guard(mutex)(&fdev->chip_lock);
	if (!fdev->running)
		return -ENODEV;
	if (ferry_admin_exchange(fdev, &command)) {
		ferry_chip_reset(fdev, "the admin queue failed a ping");
		return -EIO;
	}
	/* The completion can be seen before its interrupt. */
	if (!wait_event_timeout(admin->wait, READ_ONCE(admin->irq_ns) > admin->rung_ns, HZ))
		return -ETIMEDOUT;
	return READ_ONCE(admin->irq_ns) - admin->rung_ns;
}

irqreturn_t ferry_admin_irq(int irq, void *data)
{
	struct ferry_device *fdev = data;

	WRITE_ONCE(fdev->admin.irq_ns, ktime_get_ns());
	wake_up(&fdev->admin.wait);
	return IRQ_HANDLED;
}
