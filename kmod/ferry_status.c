// SPDX-License-Identifier: GPL-2.0

/* Status rings: kernel memory that user space maps read-only. */

#include <drm/drm_file.h>
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "ferry_status.h"

static struct ferry_status *to_ferry_status(struct drm_gem_object *obj)
{
	return container_of(obj, struct ferry_status, base);
}

/* Pages come on demand, because an unplug empties every mapping of the device. */
static vm_fault_t ferry_status_fault(struct vm_fault *vmf)
{
	struct ferry_status *status = to_ferry_status(vmf->vma->vm_private_data);
	pgoff_t page = vmf->pgoff - drm_vma_node_start(&status->base.vma_node);

	if (page >= status->base.size >> PAGE_SHIFT)
		return VM_FAULT_SIGBUS;
	return vmf_insert_pfn(vmf->vma, vmf->address,
			      vmalloc_to_pfn((void *)status->records + page * PAGE_SIZE));
}

static int ferry_status_mmap(struct drm_gem_object *obj, struct vm_area_struct *vma)
{
	if (vma->vm_flags & VM_WRITE)
		return -EPERM;
	vm_flags_mod(vma, VM_PFNMAP | VM_DONTEXPAND | VM_DONTDUMP, VM_MAYWRITE);
	return 0;
}

static void ferry_status_free(struct drm_gem_object *obj)
{
	struct ferry_status *status = to_ferry_status(obj);

	drm_gem_object_release(obj);
	vfree(status->records);
	kfree(status);
}

static const struct vm_operations_struct ferry_status_vm_ops = {
	.fault = ferry_status_fault,
	.open = drm_gem_vm_open,
	.close = drm_gem_vm_close,
};

static const struct drm_gem_object_funcs ferry_status_funcs = {
	.free = ferry_status_free,
	.mmap = ferry_status_mmap,
	.vm_ops = &ferry_status_vm_ops,
};

/* Return: A ring that only @file may map, or NULL. */
struct ferry_status *ferry_status_create(struct drm_file *file, u32 slots)
{
	struct ferry_status *status = kzalloc(sizeof(*status), GFP_KERNEL_ACCOUNT);
	size_t size = PAGE_ALIGN(slots * sizeof(*status->records));

	if (!status)
		return NULL;
	status->base.funcs = &ferry_status_funcs;
	drm_gem_private_object_init(file->minor->dev, &status->base, size);

	status->records = __vmalloc(size, GFP_KERNEL_ACCOUNT | __GFP_ZERO | __GFP_NOWARN);
	if (!status->records || drm_gem_create_mmap_offset(&status->base) ||
	    drm_vma_node_allow(&status->base.vma_node, file)) {
		drm_gem_object_put(&status->base);
		return NULL;
	}
	return status;
}

void ferry_status_destroy(struct ferry_status *status, struct drm_file *file)
{
	drm_vma_node_revoke(&status->base.vma_node, file);
	drm_gem_object_put(&status->base);
}
