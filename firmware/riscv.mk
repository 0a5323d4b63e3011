# SPDX-License-Identifier: MIT

.PHONY: riscv

all: riscv

riscv: user packages-riscv ## Build what RISC-V cores need
	@scripts/build-pocl riscv
	@[ -d '$(BUILD)/obj/firmware/riscv' ] || meson configure '$(BUILD)/obj' -Driscv=true
	@$(STAGE)

demo: $(if $(CHIP),$(if $(shell grep -Eils 'isa\s*=\W*rv' $(CHIP_WORD) chips/$(CHIP_WORD).chip),riscv))
