# SPDX-License-Identifier: MIT

.PHONY: check test lint check-sanitize

check: all docs lint test ## Build everything and the manual, and run the linters and every test

test: all packages-test packages-docs ## Build, and run the tests, or those that match TESTS
	@tests/run $(TESTS)

lint: user packages-guest packages-lint linux-source ## Run the linters, on all files or on FILES
	@scripts/lint $(FILES)

check-debug: check-sanitize

check-sanitize: packages-test ## Run user space's tests under ASan, UBSan and TSan
	@tests/sanitize $(SANITIZERS)
