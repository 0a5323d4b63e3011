# SPDX-License-Identifier: MIT

FUZZ_SEED ?= $(shell date +%s)

.PHONY: fuzz-driver

check-debug: fuzz-driver

# The time limit leaves half an hour for the boot, the last round and kmemleak's scans.
fuzz-driver: debug-guest ## Fuzz the driver under KASAN and lockdep, from FUZZ_SEED for FUZZ_SECONDS
	@mkdir -p '$(BUILD)/logs'
	timeout --foreground $$(($(FUZZ_SECONDS) + 1800)) \
		'$(FERRY)' run --vm --guest '$(BUILD)/debug-guest' \
		--qmp --devices 2 --vm-memory 1G --console '$(BUILD)/logs/fuzz-driver.console' -- \
		sh -c '"$$@" && cd tests/kselftest/debug-kernel && ./checkers && ./save-counts' sh \
		'$(BUILD)/tests/driver-fuzz' --seed $(FUZZ_SEED) --seconds $(FUZZ_SECONDS) </dev/null
