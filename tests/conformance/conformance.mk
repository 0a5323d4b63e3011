# SPDX-License-Identifier: MIT

.PHONY: conformance pocld

test: pocld

pocld: packages-demo ## Build PoCL-Remote's server, as build/pocl/pocld
	@scripts/build-pocl pocld

conformance: all packages-test ## Run piglit, PoCL's tests and other programs, or those that match TESTS
	@scripts/build-pocl tests
	@set -f; tests/conformance/run $(TESTS)
