# SPDX-License-Identifier: MIT

.PHONY: libaccel-man

all: libaccel-man

libaccel-man: linux-source
	@libaccel/write-man '$(BUILD)/linux-source/scripts/kernel-doc' '$(BUILD)/share/man/man3'
