# SPDX-License-Identifier: MIT

.PHONY: check check-chip test lint check-sanitize

check: $(if $(CHIP),check-chip,all docs lint test) ## Build, lint and test everything; or test a CHIP

check-chip: all packages-test
	@tests/run --chip $(CHIP_WORD) -m tests/kernels/kernels.tests \
		-x kernel-programs -x kernel-large-buffer -x kernel-limits :embedded cases-loops:guest

test: all packages-test packages-docs ## Build, and run the tests, or those that match TESTS
	@tests/run $(TESTS)

lint: user packages-guest packages-lint linux-source ## Run the linters, on all files or on FILES
	@scripts/lint $(FILES)

check-debug: check-sanitize

check-sanitize: packages-test ## Run user space's tests under ASan, UBSan and TSan
	@tests/sanitize $(SANITIZERS)
