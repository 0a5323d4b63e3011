/* SPDX-License-Identifier: MIT */
/* Programs from clCreateProgramWithIL(). */
#ifndef FERRY_IL_H
#define FERRY_IL_H

#include "pocl_cl.h"

/* Gives the program its bitcode for one device, as building a source does, or else a log. */
cl_int ferry_il_build(cl_program program, cl_uint device_i);

/* Fills in the program's list. PoCL asks for this function by name, when a constant is first set. */
cl_int ferry_il_find_spec_constants(cl_device_id device, cl_program program);

#endif /* FERRY_IL_H */
