# SPDX-License-Identifier: MIT

.PHONY: docs

# Sphinx caches a page that had warnings, and would pass it in silence the next time.
docs: packages-docs linux-source ## Build the manual, in build/html
	@/usr/bin/python3 -m sphinx -q -W --keep-going -d '$(BUILD)/obj/sphinx' Documentation \
		'$(BUILD)/html' || { rm -rf '$(BUILD)/obj/sphinx'; false; }
