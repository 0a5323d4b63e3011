# SPDX-License-Identifier: MIT
#
# The driver's tests on other hosts than the standard guest. None of this is part of "make check".

.PHONY: arm64-guest cross-arm64 check-arm64 check-bounce check-32-bit

# $(call run-in-guest,TREE,GUEST,LOGS,GUEST OPTIONS,ARGUMENTS): run the tests that were built in
# $(BUILD)/TREE, in the guest at $(BUILD)/GUEST. Some bring their own bus, or suspend to RAM.
run-in-guest = HOST_BUILD='$(BUILD)' BUILD='$(BUILD)/$(1)' tests/run --slow 3 \
	--logs '$(BUILD)/logs/$(3)' --guest-options="--guest '$(BUILD)/$(2)' $(4)" $(5) \
	-x :embedded -x :host -x kselftest/bounce $(TESTS)

DRIVER_TESTS = -m tests/kselftest/kselftest.tests -m tests/user/user.tests
ARM64_TESTS = $(DRIVER_TESTS) -m tests/hosts/cross.manifest -m tests/hosts/arm64.manifest
PLATFORM_TESTS = $(ARM64_TESTS) -m tests/hosts/platform.manifest \
	-x kselftest/iommu -x kselftest/recovery -x kselftest/lifecycle
# $(call chip-has,PROPERTY=VALUE): set a property of each device on the platform bus.
chip-has = --qemu-arg=-global --qemu-arg=ferry-sysbus.$(1)
BOUNCE = --kernel-arg swiotlb=force

cross-arm64: user linux-source packages-guest packages-debug packages-arm64
	@scripts/build-cross arm64 kselftest
	@scripts/build-qemu aarch64

arm64-guest: arm64-guest-4k ## Build an arm64 guest in build/arm64-4k-guest, and its QEMU

arm64-guest-%: cross-arm64
	@tree=$$(scripts/build-kernel arm64-$* arm64 CONFIG_ARM64_$(subst k,K,$*)_PAGES=y) && \
		KDIR="$$tree" scripts/build-guest '$(BUILD)/arm64-$*-guest'

# Each run has another kind of board.
ARM64_RUNS = $(addprefix check-arm64-,tree 4k 16k 64k pci)
.PHONY: $(ARM64_RUNS)
check-arm64: $(ARM64_RUNS) ## Run the driver's tests in arm64 guests, on both buses
$(ARM64_RUNS): rv64-image

check-arm64-tree: arm64-guest-4k packages-bindings
	@tests/run --logs '$(BUILD)/logs/arm64' -m tests/hosts/tree.manifest

check-arm64-4k: arm64-guest-4k
	@$(call run-in-guest,arm64,arm64-4k-guest,arm64-4k,--bus platform \
		$(call chip-has,dma-coherent=off) $(BOUNCE),$(PLATFORM_TESTS))

check-arm64-16k: arm64-guest-16k
	@$(call run-in-guest,arm64,arm64-16k-guest,arm64-16k,--bus platform,$(PLATFORM_TESTS))

check-arm64-64k: arm64-guest-64k
	@$(call run-in-guest,arm64,arm64-64k-guest,arm64-64k,--bus platform \
		$(call chip-has,dma-coherent=off) $(call chip-has,clock=off) \
		$(call chip-has,reset-line=off),$(PLATFORM_TESTS))

check-arm64-pci: arm64-guest-4k
	@$(call run-in-guest,arm64,arm64-4k-guest,arm64-pci,,$(ARM64_TESTS))

.PHONY: rv64-image
rv64-image: riscv cross-arm64
	@'$(FERRY)' compile --chip rv64 examples/saxpy.cl -o '$(BUILD)/arm64/examples/saxpy-rv64.img'

check-bounce: guest kselftest packages-debug ## Test with bounce buffers and DMA API debugging
	@tree=$$(scripts/build-kernel dma-debug x86 dma-debug) && \
		KDIR="$$tree" scripts/build-guest '$(BUILD)/dma-debug-guest'
	@$(call run-in-guest,.,dma-debug-guest,bounce,$(BOUNCE),$(DRIVER_TESTS) \
		-m tests/hosts/opencl.manifest -m tests/hosts/dma-debug.manifest -x kselftest/iommu)

# The standard guest's kernel, with nothing but 32-bit programs.
check-32-bit: guest linux-source packages-i386 ## Run libaccel's tests as 32-bit programs
	@scripts/build-cross i386
	@ln -sf -t '$(BUILD)/i386' ../lib/ferry/guest/kernel ../lib/ferry/guest/initramfs
	@$(call run-in-guest,i386,i386,i386,,-m tests/user/user.tests -m tests/hosts/cross.manifest)
