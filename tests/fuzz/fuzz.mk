# SPDX-License-Identifier: MIT

GENERATORS := kernels csmith
FUZZ ?= $(GENERATORS) $(shell sed -n 's/^fuzz-\([^ ]*\) .*/\1/p' tests/fuzz/fuzz.tests) driver
FUZZ_SECONDS ?= 600

.PHONY: fuzz
fuzz: packages-demo packages-fuzz $(if $(filter $(GENERATORS),$(FUZZ)),host)
fuzz: $(if $(filter driver,$(FUZZ)),fuzz-driver)
fuzz: ## Run each kernel generator and fuzzer (FUZZ) for FUZZ_SECONDS
	@tests/fuzz/run '$(BUILD)-fuzz' '$(FUZZ_SECONDS)' $(filter-out driver,$(FUZZ))
