/* SPDX-License-Identifier: MIT */
#ifndef FERRY_DEVICE_TYPE_H
#define FERRY_DEVICE_TYPE_H

/* The type that the OpenCL device reports: one of these names, in any case, or else the first. */
#define FERRY_TYPE_VARIABLE "FERRY_DEVICE_TYPE"
#define FERRY_TYPE_NAMES "accelerator", "gpu", "cpu"
#define FERRY_TYPE_CHOICE "accelerator, gpu or cpu"

/* If this is 1, the user is told when a program has looked only for other types. */
#define FERRY_TYPE_NOTICE_VARIABLE "FERRY_TYPE_NOTICE"

#endif /* FERRY_DEVICE_TYPE_H */
