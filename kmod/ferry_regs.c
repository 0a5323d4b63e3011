// SPDX-License-Identifier: GPL-2.0

/* What the registers alone can do: identify and reset the chip, and read its state and clocks. */

#include <linux/delay.h>
#include <linux/module.h>

#include "ferry_context.h"
#include "ferry_regs.h"

#define FERRY_RESET_POLL_US 1000

static unsigned int admin_timeout_ms = 5000;
module_param(admin_timeout_ms, uint, 0644);
MODULE_PARM_DESC(admin_timeout_ms,
		 "Time that an admin command or a reset may run with no progress (default 5000)");

bool ferry_regs_timed_out(struct ferry_device *fdev, struct ferry_admin_timer *timer)
{
	u32 progress = ferry_read(fdev, FERRY_REG_ADMIN_PROGRESS);

	if (progress != timer->progress)
		*timer = (struct ferry_admin_timer){ .since = jiffies, .progress = progress };
	return time_after(jiffies, timer->since + msecs_to_jiffies(READ_ONCE(admin_timeout_ms)));
}

void ferry_write64(struct ferry_device *fdev, u32 reg, u64 value)
{
	ferry_write(fdev, reg, lower_32_bits(value));
	ferry_write(fdev, reg + sizeof(u32), upper_32_bits(value));
}

/* Read a counter that only grows. */
static u64 ferry_read64(struct ferry_device *fdev, u32 reg)
{
	u32 high = ferry_read(fdev, reg + sizeof(u32));
	u32 low = ferry_read(fdev, reg);
	u32 again = ferry_read(fdev, reg + sizeof(u32));

	/* If the low half wrapped between the reads, it was zero during this call. */
	return (u64)again << 32 | (again == high ? low : 0);
}

u64 ferry_regs_time(struct ferry_device *fdev)
{
	return ferry_read64(fdev, FERRY_REG_TIME_LO);
}

bool ferry_regs_is_well(struct ferry_device *fdev)
{
	const u32 mask = FERRY_STATUS_ENABLED | FERRY_STATUS_RESETTING | FERRY_STATUS_BROKEN;

	return (ferry_read(fdev, FERRY_REG_STATUS) & mask) == FERRY_STATUS_ENABLED;
}

static void ferry_engine_time_update(struct ferry_engine_time *time, u64 counter)
{
	/* A chip that was reset behind the driver's back reads as zero. */
	if (counter > time->counter) {
		time->ns += counter - time->counter;
		time->counter = counter;
	}
}

/* Bring the context's engine times up to date, if the chip still has it. */
void ferry_regs_read_times(struct ferry_context *ctx)
{
	struct ferry_device *fdev = ctx->fdev;
	u64 cores, copy;

	lockdep_assert_held(&fdev->job_lock);

	if (ctx->stopped || !fdev->running)
		return;
	cores = ferry_read64(fdev, FERRY_REG_CONTEXT(ctx->id) + FERRY_CONTEXT_CORES_NS);
	copy = ferry_read64(fdev, FERRY_REG_CONTEXT(ctx->id) + FERRY_CONTEXT_COPY_NS);
	/* One that has left the bus reads as all ones. */
	if (!ferry_regs_is_well(fdev))
		return;
	ferry_engine_time_update(&ctx->cores_time, cores);
	ferry_engine_time_update(&ctx->copy_time, copy);
}

int ferry_regs_reset(struct ferry_device *fdev)
{
	struct ferry_admin_timer timer = { .since = jiffies };

	ferry_write(fdev, FERRY_REG_CONTROL, FERRY_CONTROL_RESET);
	for (;;) {
		bool late = ferry_regs_timed_out(fdev, &timer);
		u32 status = ferry_read(fdev, FERRY_REG_STATUS);

		/* A chip that has left the bus reads as all ones. */
		if (status == U32_MAX)
			return -ENODEV;
		if (!(status & FERRY_STATUS_RESETTING))
			return 0;
		if (late)
			return -ETIMEDOUT;
		fsleep(FERRY_RESET_POLL_US);
	}
}

int ferry_regs_identify(struct ferry_device *fdev)
{
	u32 version = ferry_read(fdev, FERRY_REG_VERSION);
	u32 major = version >> FERRY_VERSION_SHIFT;
	struct ferry_chip_info *info = &fdev->info;
	struct device *dev = fdev->drm.dev;
	u32 pointer_bits;

	if (ferry_read(fdev, FERRY_REG_ID) != FERRY_ID)
		return dev_err_probe(dev, -ENODEV, "this is no Ferry chip\n");
	if (major != FERRY_HW_MAJOR)
		return dev_err_probe(dev, -ENODEV, "the chip has version %u, the driver needs %u\n",
				     major, FERRY_HW_MAJOR);

	fdev->has_priorities = version > major << FERRY_VERSION_SHIFT;
	fdev->has_remains = version >= (major << FERRY_VERSION_SHIFT | 2);
	__ioread32_copy(info, fdev->regs + FERRY_REG_INFO, sizeof(*info) / sizeof(u32));
	info->triple[FERRY_NAME_SIZE - 1] = '\0';
	info->cpu[FERRY_NAME_SIZE - 1] = '\0';
	__ioread32_copy(&fdev->timing, fdev->regs + FERRY_REG_TIMING,
			sizeof(fdev->timing) / sizeof(u32));
	fdev->timing.name[FERRY_NAME_SIZE - 1] = '\0';
	if (!info->contexts ||
	    info->contexts > (FERRY_REG_QUEUES - FERRY_REG_CONTEXTS) / FERRY_CONTEXT_STRIDE ||
	    info->queues < 2 ||
	    info->queues > (FERRY_REGISTERS_SIZE - FERRY_REG_QUEUES) / FERRY_QUEUE_STRIDE ||
	    !info->device_window_bytes || info->device_window > FERRY_HOST_WINDOW ||
	    info->device_window_bytes > FERRY_HOST_WINDOW - info->device_window)
		return dev_err_probe(dev, -ENODEV, "the chip's info block is invalid\n");

	pointer_bits = fdev->timing.pointer_bits ?: 64;
	if (fls64(info->device_window + info->device_window_bytes - 1) > pointer_bits)
		return dev_err_probe(dev, -ENODEV,
				     "%u-bit pointers cannot reach the chip's window\n",
				     pointer_bits);
	return 0;
}
