# SPDX-License-Identifier: MIT

.PHONY: check-asan check-tsan

comma := ,

check-debug: check-asan check-tsan

# sanitized NAME, SANITIZERS, TESTS: build user space in a tree of its own, and run these tests.
sanitized = $(MAKE) user BUILD='$(BUILD)-$1' MESON_FLAGS='-Db_sanitize=$2 -Db_lundef=false' && \
	BUILD='$(BUILD)-$1' UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1 tests/run --slow 5 $3

check-asan: packages-test ## Run the tests that need no guest under ASan and UBSan
	@$(call sanitized,asan,address$(comma)undefined,'user-*:embedded' user-settings trace:host)

check-tsan: packages-test ## Run libaccel's and the model's tests under TSan
	@$(call sanitized,tsan,thread,'user-*:embedded')
