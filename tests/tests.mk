# SPDX-License-Identifier: MIT

.PHONY: check test lint

check: all lint test ## Build everything, and run the linters and every test

test: all packages-test ## Build, and run the tests, or those that match TESTS
	@tests/run $(TESTS)

lint: user packages-guest packages-lint linux-source ## Run the linters, on all files or on FILES
	@scripts/lint $(FILES)
