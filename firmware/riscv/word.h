/* SPDX-License-Identifier: MIT */
/* For assembly code that serves both 32-bit and 64-bit harts: a register's size, store and load. */
#ifndef FIRMWARE_RISCV_WORD_H
#define FIRMWARE_RISCV_WORD_H

#if __riscv_xlen == 32
#define WORD 4
#define STORE sw
#define LOAD lw
#else
#define WORD 8
#define STORE sd
#define LOAD ld
#endif

#if __riscv_flen == 32
#define STORE_FLOAT fsw
#define LOAD_FLOAT flw
#else
#define STORE_FLOAT fsd
#define LOAD_FLOAT fld
#endif

#endif /* FIRMWARE_RISCV_WORD_H */
