# SPDX-License-Identifier: MIT
executable('compiler-passes', 'run_passes.c', dependencies: [compiler_dep, llvm_dep, uapi_dep],
           kwargs: staged_test)
