# SPDX-License-Identifier: MIT

.PHONY: pocl pocl-peer

user: pocl

pocl: packages-demo
	@scripts/build-pocl

bench: pocl-peer

pocl-peer:
	@scripts/fetch-peer
