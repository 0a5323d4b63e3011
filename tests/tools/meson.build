# SPDX-License-Identifier: MIT
if host_machine.cpu_family() == 'x86_64'
  executable('tools-emulation', 'emulation.c', dependencies: tap_dep, kwargs: staged_test)
endif
