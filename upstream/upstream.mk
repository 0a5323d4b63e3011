# SPDX-License-Identifier: MIT

.PHONY: patches

test: packages-patches packages-debug

patches: packages-patches ## Write the driver as a patch series for Linux, in build/patches
	@upstream/write-patches '$(BUILD)/patches'
