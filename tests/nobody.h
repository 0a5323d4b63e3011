/* SPDX-License-Identifier: MIT */
#ifndef FERRY_NOBODY_H
#define FERRY_NOBODY_H

/* The user that a test becomes to lose root's privileges. */
#define NOBODY 65534

#endif /* FERRY_NOBODY_H */
