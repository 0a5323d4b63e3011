// SPDX-License-Identifier: GPL-2.0

/* The chip as a whole: start-up, admin commands, and reset when they fail. */

#include <drm/drm_drv.h>
#include <drm/drm_managed.h>
#include <drm/drm_print.h>
#include <linux/delay.h>
#include <linux/interrupt.h>
#include <linux/module.h>
#include <linux/pci.h>

#include "ferry_cause.h"
#include "ferry_chip.h"
#include "ferry_context.h"
#include "ferry_debug.h"
#include "ferry_ring.h"

#define FERRY_ADMIN_SLOTS 2
/* How often to look for a command whose interrupt was lost, or for a dead chip. */
#define FERRY_ADMIN_POLL (HZ / 10)
#define FERRY_RESET_POLL_US 1000

static unsigned int admin_timeout_ms = 5000;
module_param(admin_timeout_ms, uint, 0644);
MODULE_PARM_DESC(admin_timeout_ms,
		 "Time that an admin command or a reset may run with no progress (default 5000)");

struct ferry_admin_rings {
	struct ferry_command commands[FERRY_ADMIN_SLOTS];
	struct ferry_completion completions[FERRY_ADMIN_SLOTS];
};

/* The time limit of a command or a reset. It starts again whenever the chip makes progress. */
struct ferry_admin_timer {
	unsigned long since;
	u32 progress;
};

static bool ferry_admin_timed_out(struct ferry_device *fdev, struct ferry_admin_timer *timer)
{
	u32 progress = ferry_read(fdev, FERRY_REG_ADMIN_PROGRESS);

	if (progress != timer->progress)
		*timer = (struct ferry_admin_timer){ .since = jiffies, .progress = progress };
	return time_after(jiffies, timer->since + msecs_to_jiffies(READ_ONCE(admin_timeout_ms)));
}

static void ferry_write64(struct ferry_device *fdev, u32 reg, u64 value)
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

u64 ferry_chip_time(struct ferry_device *fdev)
{
	return ferry_read64(fdev, FERRY_REG_TIME_LO);
}

bool ferry_chip_is_well(struct ferry_device *fdev)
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
void ferry_chip_read_times(struct ferry_context *ctx)
{
	struct ferry_device *fdev = ctx->fdev;
	u64 cores, copy;

	lockdep_assert_held(&fdev->job_lock);

	if (ctx->stopped || !fdev->running)
		return;
	cores = ferry_read64(fdev, FERRY_REG_CONTEXT(ctx->id) + FERRY_CONTEXT_CORES_NS);
	copy = ferry_read64(fdev, FERRY_REG_CONTEXT(ctx->id) + FERRY_CONTEXT_COPY_NS);
	/* One that has left the bus reads as all ones. */
	if (!ferry_chip_is_well(fdev))
		return;
	ferry_engine_time_update(&ctx->cores_time, cores);
	ferry_engine_time_update(&ctx->copy_time, copy);
}

static int ferry_chip_soft_reset(struct ferry_device *fdev)
{
	struct ferry_admin_timer timer = { .since = jiffies };

	ferry_write(fdev, FERRY_REG_CONTROL, FERRY_CONTROL_RESET);
	for (;;) {
		bool late = ferry_admin_timed_out(fdev, &timer);
		u32 status = ferry_read(fdev, FERRY_REG_STATUS);

		if (PCI_POSSIBLE_ERROR(status))
			return -ENODEV;
		if (!(status & FERRY_STATUS_RESETTING))
			return 0;
		if (late)
			return -ETIMEDOUT;
		fsleep(FERRY_RESET_POLL_US);
	}
}

/* Start a chip that has just been reset. */
static void ferry_chip_enable(struct ferry_device *fdev)
{
	struct ferry_admin *admin = &fdev->admin;

	lockdep_assert_held(&fdev->chip_lock);

	memset(admin->rings, 0, sizeof(*admin->rings));
	admin->point = 0;
	pci_set_master(to_pci_dev(fdev->drm.dev));
	ferry_write64(fdev, FERRY_REG_ADMIN_RING_LO, admin->bus);
	ferry_write64(fdev, FERRY_REG_ADMIN_COMPLETIONS_LO,
		      admin->bus + offsetof(struct ferry_admin_rings, completions));
	ferry_write(fdev, FERRY_REG_ADMIN_SLOTS, FERRY_ADMIN_SLOTS);
	ferry_write(fdev, FERRY_REG_CONTROL, FERRY_CONTROL_ENABLE);

	guard(spinlock_irq)(&fdev->job_lock);
	fdev->running = true;
	ferry_ring_set_irq_delay(fdev);
	ferry_write(fdev, FERRY_REG_IRQ_ARM, 1);
}

/* Start a chip that is in any state, and on which no job is in flight. */
int ferry_chip_start(struct ferry_device *fdev)
{
	int ret = ferry_chip_soft_reset(fdev);

	if (!ret)
		ferry_chip_enable(fdev);
	return ret;
}

/**
 * ferry_chip_halt() - Make sure that the chip no longer touches host memory.
 * @fdev: The device.
 *
 * Return: Whether a reset did it. If not, the chip has lost bus mastering.
 */
bool ferry_chip_halt(struct ferry_device *fdev)
{
	struct pci_dev *pdev = to_pci_dev(fdev->drm.dev);
	struct ferry_context *ctx;

	lockdep_assert_held(&fdev->chip_lock);

	if (!fdev->running)
		return false;
	list_for_each_entry(ctx, &fdev->live, live_node) {
		guard(spinlock_irq)(&fdev->job_lock);
		ferry_chip_read_times(ctx);
	}
	scoped_guard(spinlock_irq, &fdev->job_lock)
		fdev->running = false;
	if (!ferry_chip_soft_reset(fdev))
		return true;

	drm_warn(&fdev->drm, "the reset did not end: clearing bus mastering\n");
	pci_clear_master(pdev);
	if (pci_device_is_present(pdev))
		pci_wait_for_pending_transaction(pdev);
	return false;
}

/* Stop all contexts of a halted chip. */
void ferry_chip_stop(struct ferry_device *fdev, int error)
{
	struct ferry_context *ctx, *next;

	lockdep_assert_held(&fdev->chip_lock);

	list_for_each_entry_safe(ctx, next, &fdev->live, live_node)
		ferry_context_stop(ctx, error);
}

/* Halt the chip and fail all contexts, before a reset that the PCI core makes. */
void ferry_chip_abort(struct ferry_device *fdev)
{
	guard(mutex)(&fdev->chip_lock);
	if (fdev->running)
		atomic64_inc(&fdev->resets);
	ferry_chip_halt(fdev);
	ferry_chip_stop(fdev, -ECANCELED);
}

/*
 * Tell user space that the chip stays halted, in the uevent that DRM defines for
 * that. drm_dev_wedged_event() sends it from the primary node, which an accel
 * device does not have.
 */
void ferry_chip_give_up(struct ferry_device *fdev)
{
	char *environment[2] = { "WEDGED=rebind", NULL };
	int cookie;

	if (!drm_dev_enter(&fdev->drm, &cookie))
		return;
	pci_clear_master(to_pci_dev(fdev->drm.dev));
	drm_warn(&fdev->drm, "the chip does not recover: bind the driver again to retry\n");
	kobject_uevent_env(&fdev->drm.accel->kdev->kobj, KOBJ_CHANGE, environment);
	drm_dev_exit(cookie);
}

/* Start a halted chip that has no contexts, or give up. Return: Whether it runs. */
bool ferry_chip_revive(struct ferry_device *fdev)
{
	scoped_guard(mutex, &fdev->chip_lock) {
		if (fdev->running || !ferry_chip_start(fdev))
			return true;
	}
	ferry_chip_give_up(fdev);
	return false;
}

/* The PCI core allocates under locks that this takes, so no fence may wait for it. */
static void ferry_chip_revive_work(struct work_struct *work)
{
	struct ferry_device *fdev = container_of(work, struct ferry_device, revive_work);

	/* The reset's own handler revives the chip, unless the reset cannot be tried. */
	if (pci_try_reset_function(to_pci_dev(fdev->drm.dev)))
		ferry_chip_revive(fdev);
}

void ferry_chip_reset(struct ferry_device *fdev, const char *why)
{
	bool was_reset;

	drm_warn(&fdev->drm, "%s: resetting the chip\n", why);
	atomic64_inc(&fdev->resets);
	was_reset = ferry_chip_halt(fdev);
	ferry_chip_stop(fdev, -ECANCELED);

	if (was_reset)
		ferry_chip_enable(fdev);
	else
		queue_work(fdev->cleanup_wq, &fdev->revive_work);
}

/* Return: Whether the chip takes commands, once any recovery that is under way has ended. */
bool ferry_chip_await(struct ferry_device *fdev)
{
	scoped_guard(mutex, &fdev->chip_lock) {
		if (fdev->running)
			return true;
	}
	flush_work(&fdev->revive_work);
	guard(mutex)(&fdev->chip_lock);
	return fdev->running;
}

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
		if (ferry_admin_timed_out(fdev, &timer) || !ferry_chip_is_well(fdev))
			return -ETIMEDOUT;
	}
	/* The chip writes the point last. */
	dma_rmb();
	return min_t(u32, le32_to_cpu(READ_ONCE(completion->cause)), FERRY_CAUSE_COUNT);
}

/*
 * Run a command of @ctx. Unless it @may_fail, the chip has let go of whatever
 * the command takes from it when this returns, by reset if need be.
 */
static int ferry_admin_run(struct ferry_context *ctx, struct ferry_command *command, bool may_fail)
{
	struct ferry_device *fdev = ctx->fdev;
	int cause;

	if (ctx->stopped)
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
int ferry_chip_command(struct ferry_context *ctx, struct ferry_command *command)
{
	guard(mutex)(&ctx->fdev->chip_lock);
	return ferry_admin_run(ctx, command, true);
}

/* Run a command that takes something from the chip, which cannot refuse. */
void ferry_chip_revoke(struct ferry_context *ctx, struct ferry_command *command)
{
	guard(mutex)(&ctx->fdev->chip_lock);
	ferry_admin_run(ctx, command, false);
}

/* Make a new context known to the chip, or an old one again after a suspend. */
int ferry_chip_create_context(struct ferry_context *ctx)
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
void ferry_chip_destroy_context(struct ferry_context *ctx)
{
	struct ferry_command command = { .opcode = cpu_to_le32(FERRY_ADMIN_DESTROY_CONTEXT) };

	lockdep_assert_held(&ctx->fdev->chip_lock);

	ferry_admin_run(ctx, &command, false);
	if (!ctx->stopped)
		ferry_context_stop(ctx, -ECANCELED);
}

/* Return: The nanoseconds from an empty command's doorbell to its interrupt, or an errno. */
s64 ferry_chip_ping(struct ferry_device *fdev)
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

static irqreturn_t ferry_admin_irq(int irq, void *data)
{
	struct ferry_device *fdev = data;

	WRITE_ONCE(fdev->admin.irq_ns, ktime_get_ns());
	wake_up(&fdev->admin.wait);
	return IRQ_HANDLED;
}

static int ferry_chip_identify(struct ferry_device *fdev)
{
	u32 major = ferry_read(fdev, FERRY_REG_VERSION) >> FERRY_VERSION_SHIFT;
	struct ferry_chip_info *info = &fdev->info;
	struct device *dev = fdev->drm.dev;

	if (ferry_read(fdev, FERRY_REG_ID) != FERRY_ID)
		return dev_err_probe(dev, -ENODEV, "this is no Ferry chip\n");
	if (major != FERRY_HW_MAJOR)
		return dev_err_probe(dev, -ENODEV, "the chip has version %u, the driver needs %u\n",
				     major, FERRY_HW_MAJOR);

	__ioread32_copy(info, fdev->regs + FERRY_REG_INFO, sizeof(*info) / sizeof(u32));
	info->triple[FERRY_NAME_SIZE - 1] = '\0';
	info->cpu[FERRY_NAME_SIZE - 1] = '\0';
	if (!info->contexts ||
	    info->contexts > (FERRY_REG_QUEUES - FERRY_REG_CONTEXTS) / FERRY_CONTEXT_STRIDE ||
	    info->queues < 2 ||
	    info->queues > (FERRY_REGISTERS_SIZE - FERRY_REG_QUEUES) / FERRY_QUEUE_STRIDE ||
	    !info->device_window_bytes || info->device_window > FERRY_HOST_WINDOW ||
	    info->device_window_bytes > FERRY_HOST_WINDOW - info->device_window)
		return dev_err_probe(dev, -ENODEV, "the chip's info block is invalid\n");
	return 0;
}

static int ferry_chip_request_irqs(struct ferry_device *fdev)
{
	struct pci_dev *pdev = to_pci_dev(fdev->drm.dev);
	int ret;

	ret = pci_alloc_irq_vectors(pdev, FERRY_VECTOR_COUNT, FERRY_VECTOR_COUNT, PCI_IRQ_MSIX);
	if (ret < 0)
		return ret;
	ret = devm_request_irq(&pdev->dev, pci_irq_vector(pdev, FERRY_VECTOR_ADMIN),
			       ferry_admin_irq, 0, "ferry-admin", fdev);
	if (ret)
		return ret;
	return devm_request_irq(&pdev->dev, pci_irq_vector(pdev, FERRY_VECTOR_COMPLETION),
				ferry_ring_irq, 0, "ferry-completion", fdev);
}

int ferry_chip_init(struct ferry_device *fdev)
{
	struct device *dev = fdev->drm.dev;
	int ret;

	/* Another kernel may have left it running, or this one may have given up on it. */
	if (ferry_chip_soft_reset(fdev)) {
		ret = pci_reset_function_locked(to_pci_dev(dev)) ?: ferry_chip_soft_reset(fdev);
		if (ret)
			return dev_err_probe(dev, ret, "the chip does not reset\n");
	}
	ret = ferry_chip_identify(fdev);
	if (ret)
		return ret;

	fdev->last_points = drmm_kcalloc(&fdev->drm, fdev->info.queues, sizeof(u64), GFP_KERNEL);
	fdev->admin.rings = dmam_alloc_coherent(dev, sizeof(*fdev->admin.rings), &fdev->admin.bus,
						GFP_KERNEL);
	if (!fdev->last_points || !fdev->admin.rings)
		return -ENOMEM;

	init_waitqueue_head(&fdev->admin.wait);
	INIT_WORK(&fdev->revive_work, ferry_chip_revive_work);
	ret = ferry_chip_request_irqs(fdev);
	if (ret)
		return dev_err_probe(dev, ret, "no MSI-X interrupts\n");

	guard(mutex)(&fdev->chip_lock);
	ferry_chip_enable(fdev);
	return 0;
}

/* Halt the chip for good. Every job then ends with ENODEV. */
void ferry_chip_fini(struct ferry_device *fdev)
{
	disable_work_sync(&fdev->revive_work);
	scoped_guard(mutex, &fdev->chip_lock) {
		ferry_chip_halt(fdev);
		pci_clear_master(to_pci_dev(fdev->drm.dev));
		ferry_chip_stop(fdev, -ENODEV);
	}
	cancel_delayed_work_sync(&fdev->watchdog);
}
