/* SPDX-License-Identifier: GPL-2.0 */
#ifndef FERRY_MODULE_H
#define FERRY_MODULE_H

struct work_struct;

int ferry_module_init(void);
void ferry_module_fini(void);
void ferry_module_get(void);
void ferry_module_put(void);
void ferry_module_sync(void);
void ferry_module_queue_work(struct work_struct *work);

#endif /* FERRY_MODULE_H */
