# SPDX-License-Identifier: GPL-2.0

obj-m := ferry.o

ferry-y := $(addprefix kmod/ferry_, \
	array.o buffer.o chip.o context.o debug.o deps.o drv.o error.o gate.o job.o \
	mapping.o mmu.o module.o pm.o query.o queue.o ring.o sched.o status.o submit.o \
	userptr.o wait.o watchdog.o)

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
