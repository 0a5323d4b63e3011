# SPDX-License-Identifier: MIT

.PHONY: kselftest debug-guest check-debug check-debug-kernel check-newest-kernel

test: kselftest

kselftest: user linux-source
	@ninja -C '$(BUILD)/obj' kselftest
	@find '$(BUILD)/obj/tests/kselftest' -maxdepth 1 -type f -name 'kselftest-*' \
		-exec install -CD -t '$(BUILD)/tests' {} +

# $(call run-kselftests,NAME,ARGUMENTS,GUEST OPTIONS): run them in the guest at $(BUILD)/NAME-guest.
run-kselftests = KSELFTEST_GUEST='$(BUILD)/$(1)-guest' tests/run --logs '$(BUILD)/logs/$(1)' \
	--guest-options="--guest '$(BUILD)/$(1)-guest' $(3)" -m tests/kselftest/kselftest.tests $(2) $(TESTS)

check-debug: check-debug-kernel ## Run the tests under KASAN, lockdep and sanitizers

debug-guest: guest packages-debug
	@tree=$$(tests/kselftest/debug-kernel/build) && \
		KDIR="$$tree" scripts/build-guest '$(BUILD)/debug-guest'

# KASAN's boot and kmemleak's scans take time for each page of the guest.
check-debug-kernel: debug-guest kselftest
	@$(call run-kselftests,debug,--slow 5 -m tests/kselftest/debug-kernel/manifest,--vm-memory 1G)

check-newest-kernel: guest kselftest packages-debug ## Run the kselftests on Debian's newest kernel
	@tests/kselftest/newest-kernel '$(BUILD)/newest-guest'
	@$(call run-kselftests,newest)
