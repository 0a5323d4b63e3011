# SPDX-License-Identifier: MIT

GENERATORS := kernels csmith
FUZZ ?= $(GENERATORS) $(shell sed -n 's/^fuzz-\([^ ]*\) .*/\1/p' tests/fuzz/fuzz.tests)
FUZZ_SECONDS ?= 600

.PHONY: fuzz
fuzz: packages-demo packages-fuzz $(if $(filter $(GENERATORS),$(FUZZ)),host)
fuzz: ## Run each kernel generator and libFuzzer target (FUZZ) for FUZZ_SECONDS
	@tests/fuzz/run '$(BUILD)-fuzz' '$(FUZZ_SECONDS)' $(FUZZ)
