# SPDX-License-Identifier: MIT

.PHONY: conformance pocld

test: pocld

pocld: packages-demo ## Build PoCL-Remote's server, as build/pocl/pocld
	@scripts/build-pocl pocld

conformance: all packages-test ## Run piglit and others' tests, or with CTS=DIR a build of Khronos's; TESTS picks some
ifdef CTS
	@set -f; tests/conformance/run-khronos '$(CTS)' $(TESTS)
else
	@scripts/build-pocl tests
	@set -f; tests/conformance/run $(TESTS)
endif
