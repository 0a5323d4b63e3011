# SPDX-License-Identifier: MIT

.PHONY: docs

docs: packages-docs linux-source ## Build the manual, in build/html
	@/usr/bin/python3 -m sphinx -q -W --keep-going -d '$(BUILD)/obj/sphinx' Documentation \
		'$(BUILD)/html'
