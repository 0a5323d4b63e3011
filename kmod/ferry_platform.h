/* SPDX-License-Identifier: GPL-2.0 */
#ifndef FERRY_PLATFORM_H
#define FERRY_PLATFORM_H

int ferry_platform_register(void);
void ferry_platform_unregister(void);

#endif /* FERRY_PLATFORM_H */
