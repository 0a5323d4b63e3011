// SPDX-License-Identifier: GPL-2.0

/* The module: one driver for each bus that the kernel has. */

#include <linux/module.h>

#include "ferry_compat.h"
#include "ferry_drv.h"
#include "ferry_module.h"
#include "ferry_pci.h"
#include "ferry_platform.h"

static int __init ferry_init(void)
{
	int ret = ferry_module_init();

	if (ret)
		return ret;
	ret = ferry_platform_register();
	if (ret)
		goto fini_module;
	ret = IS_ENABLED(CONFIG_PCI_MSI) ? ferry_pci_register() : 0;
	if (ret)
		goto unregister_platform;
	return 0;

unregister_platform:
	ferry_platform_unregister();
fini_module:
	ferry_module_fini();
	return ret;
}
module_init(ferry_init);

static void __exit ferry_exit(void)
{
	if (IS_ENABLED(CONFIG_PCI_MSI))
		ferry_pci_unregister();
	ferry_platform_unregister();
	ferry_module_fini();
}
module_exit(ferry_exit);

MODULE_DESCRIPTION(FERRY_DESCRIPTION);
MODULE_LICENSE("GPL");
FERRY_IMPORT_NS(DMA_BUF);
