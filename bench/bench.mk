# SPDX-License-Identifier: MIT

.PHONY: bench

bench: all packages-bench ## Measure every benchmark beside its peer, or those that match ROWS
	@set -f; bench/run $(ROWS)
