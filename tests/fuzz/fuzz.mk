# SPDX-License-Identifier: MIT

FUZZ ?= $(shell sed -n 's/^fuzz-\([^ ]*\) .*/\1/p' tests/fuzz/fuzz.tests)
FUZZ_SECONDS ?= 600

.PHONY: fuzz
fuzz: packages-demo packages-fuzz ## Run each libFuzzer target (FUZZ) for FUZZ_SECONDS
	@tests/fuzz/run '$(BUILD)-fuzz' '$(FUZZ_SECONDS)' $(FUZZ)
