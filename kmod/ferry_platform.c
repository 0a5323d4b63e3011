// SPDX-License-Identifier: GPL-2.0

/* The chip on a system-on-chip, where a device tree describes it. */

#include <linux/clk.h>
#include <linux/delay.h>
#include <linux/iopoll.h>
#include <linux/irq.h>
#include <linux/module.h>
#include <linux/of.h>
#include <linux/platform_device.h>
#include <linux/pm_runtime.h>
#include <linux/reset.h>

#include "ferry_chip.h"
#include "ferry_drv.h"
#include "ferry_platform.h"
#include "ferry_pm.h"

#define FERRY_BUS_POLL_US 100
#define FERRY_BUS_TIMEOUT_US USEC_PER_SEC

/**
 * struct ferry_platform - What surrounds the chip.
 * @bus_regs: The registers of its bus interface.
 * @clock: Its clock, or NULL. No register may be touched while it is off.
 * @reset: Its reset line, or NULL.
 */
struct ferry_platform {
	void __iomem *bus_regs;
	struct clk *clock;
	struct reset_control *reset;
};

static struct ferry_platform *to_ferry_platform(struct device *dev)
{
	struct ferry_device *fdev = dev_get_drvdata(dev);

	return fdev->bus_data;
}

static void ferry_platform_start_dma(struct ferry_device *fdev)
{
	struct ferry_platform *platform = fdev->bus_data;

	writel(FERRY_BUS_DMA, platform->bus_regs + FERRY_BUS_CONTROL);
	/* The chip's own registers are another target, whose writes could pass this one. */
	readl(platform->bus_regs + FERRY_BUS_CONTROL);
}

static int ferry_platform_reset(struct ferry_device *fdev)
{
	struct ferry_platform *platform = fdev->bus_data;
	int ret;

	if (!platform->reset)
		return -EOPNOTSUPP;
	ret = reset_control_assert(platform->reset);
	if (ret)
		return ret;
	fsleep(FERRY_RESET_LINE_US);
	return reset_control_deassert(platform->reset);
}

static void ferry_platform_stop_dma(struct ferry_device *fdev)
{
	struct ferry_platform *platform = fdev->bus_data;
	void __iomem *control = platform->bus_regs + FERRY_BUS_CONTROL;
	u32 value;

	writel(0, control);
	if (readl_poll_timeout(control, value, !(value & (FERRY_BUS_DMA | FERRY_BUS_BUSY)),
			       FERRY_BUS_POLL_US, FERRY_BUS_TIMEOUT_US) &&
	    ferry_platform_reset(fdev))
		drm_err(&fdev->drm, "an access to host memory does not end\n");
}

/* With no reset line, the chip gets one more try at its own reset. */
static void ferry_platform_recover(struct ferry_device *fdev)
{
	ferry_platform_reset(fdev);
	ferry_chip_revive(fdev);
}

static const struct ferry_bus_ops ferry_platform_ops = {
	.start_dma = ferry_platform_start_dma,
	.stop_dma = ferry_platform_stop_dma,
	.reset = ferry_platform_reset,
	.recover = ferry_platform_recover,
};

static void __iomem *ferry_platform_map(struct platform_device *pdev, const char *name, size_t size)
{
	struct resource *region = platform_get_resource_byname(pdev, IORESOURCE_MEM, name);

	if (region && resource_size(region) >= size)
		return devm_ioremap_resource(&pdev->dev, region);
	dev_err(&pdev->dev, "reg has no \"%s\" of at least %#zx bytes\n", name, size);
	return IOMEM_ERR_PTR(-EINVAL);
}

static int ferry_platform_get_irqs(struct platform_device *pdev, int irqs[FERRY_VECTOR_COUNT])
{
	static const char *const names[FERRY_VECTOR_COUNT] = {
		[FERRY_VECTOR_ADMIN] = "admin",
		[FERRY_VECTOR_COMPLETION] = "completion",
	};

	for (int i = 0; i < FERRY_VECTOR_COUNT; i++) {
		irqs[i] = platform_get_irq_byname(pdev, names[i]);
		if (irqs[i] < 0)
			return irqs[i];
		/* A controller that looks for a level would miss the chip's pulses. */
		if (irq_get_trigger_type(irqs[i]) & IRQ_TYPE_LEVEL_MASK)
			return dev_err_probe(&pdev->dev, -EINVAL,
					     "the %s interrupt must be edge-triggered\n", names[i]);
	}
	return 0;
}

static void ferry_platform_hold_reset(void *reset)
{
	reset_control_assert(reset);
}

/* Give the chip its clock, and let it out of reset, until the unbind. */
static int ferry_platform_power_up(struct device *dev, struct ferry_platform *platform)
{
	int ret;

	platform->clock = devm_clk_get_optional_enabled(dev, NULL);
	if (IS_ERR(platform->clock))
		return dev_err_probe(dev, PTR_ERR(platform->clock), "cannot start the clock\n");
	platform->reset = devm_reset_control_get_optional_exclusive(dev, NULL);
	ret = PTR_ERR_OR_ZERO(platform->reset) ?: reset_control_deassert(platform->reset);
	if (ret)
		return dev_err_probe(dev, ret, "cannot release the reset line\n");
	return devm_add_action_or_reset(dev, ferry_platform_hold_reset, platform->reset);
}

static int ferry_platform_probe(struct platform_device *pdev)
{
	struct device *dev = &pdev->dev;
	struct ferry_device *fdev = ferry_drv_alloc(dev, &ferry_platform_ops);
	struct ferry_platform *platform;
	int irqs[FERRY_VECTOR_COUNT];
	int ret;

	if (IS_ERR(fdev))
		return PTR_ERR(fdev);
	platform = devm_kzalloc(dev, sizeof(*platform), GFP_KERNEL);
	if (!platform)
		return -ENOMEM;
	fdev->bus_data = platform;

	fdev->regs = ferry_platform_map(pdev, "chip", FERRY_REGISTERS_SIZE);
	if (IS_ERR(fdev->regs))
		return PTR_ERR(fdev->regs);
	platform->bus_regs = ferry_platform_map(pdev, "bus", FERRY_BUS_REGISTERS_SIZE);
	if (IS_ERR(platform->bus_regs))
		return PTR_ERR(platform->bus_regs);
	ret = ferry_platform_get_irqs(pdev, irqs) ?: ferry_platform_power_up(dev, platform);
	if (ret)
		return ret;
	/* Another kernel may have left the chip running. */
	ferry_platform_stop_dma(fdev);

	pm_runtime_get_noresume(dev);
	pm_runtime_set_active(dev);
	ret = devm_pm_runtime_enable(dev) ?: ferry_drv_probe(fdev, irqs);
	if (ret)
		pm_runtime_put_noidle(dev);
	return ret;
}

static void ferry_platform_remove(struct platform_device *pdev)
{
	ferry_drv_remove(platform_get_drvdata(pdev));
	pm_runtime_put_noidle(&pdev->dev);
}

static void ferry_platform_shutdown(struct platform_device *pdev)
{
	/* For the clock. A chip that cannot be woken is halted already. */
	pm_runtime_resume(&pdev->dev);
	if (!pm_runtime_status_suspended(&pdev->dev))
		ferry_chip_fini(platform_get_drvdata(pdev));
}

static int ferry_platform_sleep(struct device *dev, int (*halt)(struct device *dev))
{
	int ret = halt(dev);

	if (!ret)
		clk_disable_unprepare(to_ferry_platform(dev)->clock);
	return ret;
}

static int ferry_platform_wake(struct device *dev)
{
	struct ferry_platform *platform = to_ferry_platform(dev);
	int ret = clk_prepare_enable(platform->clock);

	/*
	 * A board that has taken the chip's power away gives it back with the line asserted.
	 * If it stays so, the chip does not start, and is given up as for any other cause.
	 */
	if (!ret && reset_control_deassert(platform->reset))
		dev_err(dev, "cannot release the reset line\n");
	return ret;
}

static int ferry_platform_suspend(struct device *dev)
{
	/* As the PCI core does, so that the resume finds every device in the same state. */
	pm_runtime_resume(dev);
	if (pm_runtime_status_suspended(dev))
		return -EBUSY;
	return ferry_platform_sleep(dev, ferry_pm_suspend);
}

static int ferry_platform_resume(struct device *dev)
{
	int ret = ferry_platform_wake(dev);

	if (!ret)
		return ferry_pm_resume(dev);
	ferry_pm_abandon(dev);
	return ret;
}

static int ferry_platform_runtime_suspend(struct device *dev)
{
	return ferry_platform_sleep(dev, ferry_pm_runtime_suspend);
}

static int ferry_platform_runtime_resume(struct device *dev)
{
	return ferry_platform_wake(dev) ?: ferry_pm_runtime_resume(dev);
}

/* clang-format off */
static const struct dev_pm_ops ferry_platform_pm_ops = {
	SYSTEM_SLEEP_PM_OPS(ferry_platform_suspend, ferry_platform_resume)
	RUNTIME_PM_OPS(ferry_platform_runtime_suspend, ferry_platform_runtime_resume, NULL)
};

static const struct of_device_id ferry_platform_ids[] = {
	{ .compatible = FERRY_DT_COMPATIBLE },
	{}
};
MODULE_DEVICE_TABLE(of, ferry_platform_ids);

/* clang-format on */

static struct platform_driver ferry_platform_driver = {
	.probe = ferry_platform_probe,
	.remove = ferry_platform_remove,
	.shutdown = ferry_platform_shutdown,
	.driver.name = DRM_FERRY_NAME,
	.driver.of_match_table = ferry_platform_ids,
	.driver.pm = pm_ptr(&ferry_platform_pm_ops),
};

int ferry_platform_register(void)
{
	return platform_driver_register(&ferry_platform_driver);
}

void ferry_platform_unregister(void)
{
	platform_driver_unregister(&ferry_platform_driver);
}
