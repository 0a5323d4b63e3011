# SPDX-License-Identifier: MIT
# Where Ferry's files are in Linux's tree.
s,^#include "(ferry_(crash|drm|hw)\.h)",#include <drm/\1>,
s,\.\./uapi/(ferry_(crash|drm|hw)\.h),../../../include/uapi/drm/\1,
s,(^|[ `])uapi/(ferry_(crash|drm|hw)\.h),\1include/uapi/drm/\2,g
s,kmod/,drivers/accel/ferry/,g
s,tests/kselftest,tools/testing/selftests/drivers/accel/ferry,g
s,^/\* All that differs between the supported kernels.*,/* Wrappers for the interfaces that change most between releases of Linux. */,
