// SPDX-License-Identifier: MIT
/*
 * The built-ins of cl_khr_fp16. Most widen their arguments, call the built-in for floats, and round
 * its result. A float has 13 more bits than a half, so that is hardly ever off by more than half a
 * unit in the last place.
 *
 * This is a library apart, which link.c opens only for a program that needs it. It passes wide
 * vectors, so it is built for each CPU. A function whose name starts with _cl_ counts as one of
 * PoCL's library: chip time charges it by its name, and the checker takes it to use its arguments.
 */
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL FP_CONTRACT OFF

#define BUILTIN __attribute__((overloadable))

#define PASTE_EXPANDED(a, b) a##b
#define PASTE(a, b) PASTE_EXPANDED(a, b)

/* N is the suffix of a vector's type, and is empty for a scalar. */
#define halfN PASTE(half, N)
#define floatN PASTE(float, N)
#define doubleN PASTE(double, N)
#define shortN PASTE(short, N)
#define ushortN PASTE(ushort, N)
#define intN PASTE(int, N)

#define AS(type, x) __builtin_astype(x, type)
#define WIDE(x) TO(floatN, x)
#define NARROW(x) TO(halfN, x)
#define BITS(x) AS(ushortN, x)
#define FROM_BITS(bits) AS(halfN, (ushortN)(bits))

#define SIGN_BIT ((ushort)0x8000)
#define SIZE_BITS ((ushort)0x7fff)
#define NAN_BITS ((ushort)0x7e00)
#define INFINITY_BITS ((ushort)0x7c00)
#define LEAST_NORMAL_BITS ((ushort)0x0400)

#define EACH_WRITABLE_SPACE(define) define(global) define(local) define(private) define(generic)

#define N
#define LANES 1
#include "width.cl"
#define N 2
#define LANES 2
#include "width.cl"
#define N 3
#define LANES 3
#include "width.cl"
#define N 4
#define LANES 4
#include "width.cl"
#define N 8
#define LANES 8
#include "width.cl"
#define N 16
#define LANES 16
#include "width.cl"

#include "groups.cl"
#include "images.cl"
