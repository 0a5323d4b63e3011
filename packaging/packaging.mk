# SPDX-License-Identifier: MIT

.PHONY: install uninstall deb check-packages check-fresh

# Under sudo, a build would start again in root's cache, and leave root's files in build/.
install: $(if $(SUDO_USER),,all) ## Install into PREFIX (/usr/local), below DESTDIR
	@scripts/install-tree

uninstall: ## Remove what "make install" put there
	@scripts/install-tree --remove

deb: all packages-deb ## Make Debian packages, in build/deb
	@scripts/build-debs

check-packages: deb packages-root ## As root: try the Debian packages in a fresh Debian 12
	@tests/packaging/packages

check-fresh: packages-root ## As root: run "make demo" and "make check" in a fresh Debian 12
	@tests/packaging/fresh
