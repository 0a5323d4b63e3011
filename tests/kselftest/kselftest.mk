# SPDX-License-Identifier: MIT

.PHONY: kselftest debug-guest check-debug check-debug-kernel driver-coverage check-newest-kernel

all: kselftest

kselftest: user linux-source ## Build the driver's kselftests, in build/tests
	@ninja -C '$(BUILD)/obj' kselftest
	@find '$(BUILD)/obj/tests/kselftest' -maxdepth 1 -type f -name 'kselftest-*' \
		-exec install -CD -t '$(BUILD)/tests' {} +

# $(call run-kselftests,NAME,ARGUMENTS,GUEST OPTIONS): run them in the guest at $(BUILD)/NAME-guest.
run-kselftests = KSELFTEST_GUEST='$(BUILD)/$(1)-guest' tests/run --logs '$(BUILD)/logs/$(1)' \
	--guest-options="--guest '$(BUILD)/$(1)-guest' $(3)" -m tests/kselftest/kselftest.tests $(2) $(TESTS)

check-debug: check-debug-kernel driver-coverage ## Run the tests under KASAN, lockdep and sanitizers

# Each boot of the debug guest leaves the module's line counts in a directory below this one.
check-debug-kernel fuzz-driver driver-coverage debug-guest: \
	export LINE_COUNTS = $(shell realpath -m '$(BUILD)/debug-guest/counts')

# The counts are exact on several CPUs, name the checkout's files, and fit any build of one source.
GCOV_CFLAGS = -fprofile-update=atomic -fprofile-prefix-map=$$(M)/= -frandom-seed=ferry

# A changed module makes the earlier counts useless.
debug-guest: guest packages-debug
	@tree=$$(scripts/build-kernel debug x86 dma-debug tests/kselftest/debug-kernel/config) && \
		KDIR="$$tree" KBUILD_FLAGS=GCOV_PROFILE=y KCFLAGS='$(GCOV_CFLAGS)' \
		scripts/build-guest '$(BUILD)/debug-guest'
	@mkdir -p "$$LINE_COUNTS"
	@find "$$LINE_COUNTS" -mindepth 1 -maxdepth 1 ! -newer '$(BUILD)/debug-guest/ferry.ko' \
		-exec rm -r {} +

# KASAN's boot and kmemleak's scans take time for each page of the guest.
check-debug-kernel: debug-guest kselftest
	@$(call run-kselftests,debug,--slow 5 -m tests/kselftest/debug-kernel/manifest,--vm-memory 1G)

driver-coverage: packages-debug ## List the driver's lines that the runs on the debug kernel missed
	@tests/kselftest/debug-kernel/report-counts '$(BUILD)/debug-guest'

check-newest-kernel: guest kselftest packages-debug ## Run the kselftests on Debian's newest kernel
	@tests/kselftest/newest-kernel '$(BUILD)/newest-guest'
	@$(call run-kselftests,newest)
