# SPDX-License-Identifier: MIT
#
# The front door. "make help" lists the targets; each room adds its own in a .mk file.

BUILD ?= build
MESON_FLAGS ?=
FERRY := $(BUILD)/bin/ferry
STAGE = ninja -C '$(BUILD)/obj' && meson install -C '$(BUILD)/obj' --no-rebuild --only-changed --quiet
export BUILD
# CHIP as one word of the shell.
CHIP_WORD = '$(subst ','\'',$(CHIP))'

# The steps are parallel inside, and share apt and the terminal.
.NOTPARALLEL:
.PHONY: all user host demo help clean

all: host ## Build everything

# All that the embedded device needs.
host: user

user: packages-demo $(BUILD)/obj/build.ninja ## Build only what Meson builds, and stage it in build/
	@$(STAGE)

$(BUILD)/obj/build.ninja:
	meson setup '$(BUILD)/obj' --prefix="$$(realpath -m '$(BUILD)')" $(MESON_FLAGS)

demo: host $(if $(filter-out 0,$(VM)),guest) ## Run the convolution; with VM=1, through the driver; or on a CHIP
	@scripts/demo $(if $(CHIP),--chip $(CHIP_WORD)) $(if $(filter-out 0,$(VM)),--vm)

packages-%:
	@scripts/install-packages $*

clean: ## Remove build/, but not the cache
	rm -rf '$(BUILD)'

help: ## List the targets
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' $(MAKEFILE_LIST) | sort | expand -t 18

include $(sort $(wildcard [!b]*/*.mk bench/*.mk tests/*/*.mk))
