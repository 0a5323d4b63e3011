# SPDX-License-Identifier: GPL-2.0-or-later
# QEMU 7.2 emulates CMPXCHG8B and CMPXCHG16B with helpers that read the condition codes, but it
# does not bring those up to date first. An operand can then end up in EFLAGS, and since Linux's
# allocator uses the instruction, a guest crashes now and then. This adds the missing call to
# target/i386/tcg/translate.c.
/case 1: \/\* CMPXCHG8, CMPXCHG16 \*\/$/s/$/ gen_update_cc_op(s);/
