/* SPDX-License-Identifier: MIT */
/* The types that uapi/ takes from Linux, for little-endian cores that have none. */
#ifndef FIRMWARE_LINUX_TYPES_H
#define FIRMWARE_LINUX_TYPES_H

/* NOLINTBEGIN(bugprone-reserved-identifier) */
#define __u8 unsigned char
#define __u16 unsigned short
#define __u32 unsigned int
#define __u64 unsigned long long
#define __s32 int
#define __s64 long long
#define __le16 __u16
#define __le32 __u32
#define __le64 __u64
/* NOLINTEND(bugprone-reserved-identifier) */

#endif /* FIRMWARE_LINUX_TYPES_H */
