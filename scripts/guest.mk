# SPDX-License-Identifier: MIT

.PHONY: guest qemu module linux-source

all: guest

guest: module qemu ## Build what --vm needs: the module, its guest and QEMU

module: user packages-guest
	@scripts/build-guest

qemu: user packages-guest
	@scripts/build-qemu

linux-source:
	@scripts/fetch-linux-source
