# SPDX-License-Identifier: GPL-2.0

obj-m := ferry.o

# Lowest first: a file calls only those before it. kmod/ferry_device.h describes the layers.
ferry-y := $(addprefix kmod/ferry_, \
	array.o gate.o mmu.o module.o regs.o ring.o status.o trace.o userptr.o \
	edges.o dma_sync.o queue.o fault.o job.o flight.o fence.o deps.o sched.o \
	chip.o admin.o mapping.o watchdog.o pm.o \
	buffer.o query.o queue_ioctl.o remains.o submit.o wait.o debug.o context.o drv.o \
	platform.o)
ferry-$(CONFIG_PCI_MSI) += kmod/ferry_pci.o
ferry-y += kmod/ferry_main.o

ccflags-y := -I$(src)/kmod -I$(src)/uapi

# Distributions backport, so a version number tells nothing. For kmod/ferry_compat.h,
# $(call ferry-probe,NAME,HEADER,TEXT) defines FERRY_HAVE_NAME if HEADER holds TEXT.
ferry-probe = $(shell grep -qsF '$(3)' $(srctree)/include/$(2) && echo -DFERRY_HAVE_$(1))

ccflags-y += $(call ferry-probe,SCHED_INIT_ARGS,drm/gpu_scheduler.h,drm_sched_init_args)
ccflags-y += $(call ferry-probe,SCHED_CLIENT_ID,drm/gpu_scheduler.h,drm_client_id)
ccflags-y += $(call ferry-probe,SIGNAL_ON_ANY,linux/dma-fence-array.h,signal_on_any)
ccflags-y += $(call ferry-probe,BARE_NAMESPACE,linux/module.h,__stringify(ns))
ccflags-y += $(call ferry-probe,RCU_FENCE_OPS,linux/dma-fence.h,dma_fence_ops __rcu)
ccflags-y += $(call ferry-probe,SW_SIGNALING,linux/dma-fence.h,void dma_fence_enable_sw_signaling)
ccflags-y += $(call ferry-probe,TIMEOUT_HEADER,drm/drm_timeout.h,drm_timeout_abs_to_jiffies)
