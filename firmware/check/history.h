/* SPDX-License-Identifier: MIT */
#ifndef FIRMWARE_CHECK_HISTORY_H
#define FIRMWARE_CHECK_HISTORY_H

#include "checker.h"

/*
 * Note an access, or one line of a copy, to a watched object, and report its races. A write of a
 * known value to device memory is also made, so that another core that finds its mark finds its
 * value too.
 */
void history_add(struct checker *checker, const struct access *access, __u64 address, __u64 bytes);

#endif /* FIRMWARE_CHECK_HISTORY_H */
