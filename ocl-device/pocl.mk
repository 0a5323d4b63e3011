# SPDX-License-Identifier: MIT

.PHONY: pocl

user: pocl

pocl: packages-demo
	@scripts/build-pocl
