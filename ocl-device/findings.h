/* SPDX-License-Identifier: MIT */
#ifndef FIRMWARE_OCL_DEVICE_FINDINGS_H
#define FIRMWARE_OCL_DEVICE_FINDINGS_H

#include "log.h"

/* Prints the checker's findings, and appends them to the file that FERRY_CHECK names. */
extern const struct ferry_log_kind ferry_findings_log;

#endif /* FIRMWARE_OCL_DEVICE_FINDINGS_H */
