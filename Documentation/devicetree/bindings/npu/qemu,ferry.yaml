# SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause)
%YAML 1.2
---
$id: http://devicetree.org/schemas/npu/qemu,ferry.yaml#
$schema: http://devicetree.org/meta-schemas/core.yaml#

title: Ferry multicore accelerator

maintainers:
  - The Ferry developers <ferry@example.org>

description:
  Ferry is an accelerator whose cores have scratchpads and DMA units. Its
  registers tell its version, cores and memory, so this node has none of those.

properties:
  compatible:
    const: qemu,ferry

  reg:
    items:
      - description: The chip's registers, 32 KiB
      - description: The bus interface, which switches the chip's DMA, 4 KiB

  reg-names:
    items:
      - const: chip
      - const: bus

  interrupts:
    description: Each is a pulse, so it must be edge-triggered.
    items:
      - description: An admin command has ended
      - description: A job has ended

  interrupt-names:
    items:
      - const: admin
      - const: completion

  clocks:
    maxItems: 1

  resets:
    description: Resets the chip and its bus interface.
    maxItems: 1

  power-domains:
    maxItems: 1

  memory-region:
    description: A restricted DMA pool, through which all of the chip's DMA bounces.
    maxItems: 1

  dma-coherent: true

  dma-noncoherent: true

  iommus:
    maxItems: 1

required:
  - compatible
  - reg
  - reg-names
  - interrupts
  - interrupt-names

additionalProperties: false

examples:
  - |
    #include <dt-bindings/interrupt-controller/arm-gic.h>

    accelerator@c000000 {
        compatible = "qemu,ferry";
        reg = <0x0c000000 0x8000>, <0x0c008000 0x1000>;
        reg-names = "chip", "bus";
        interrupts = <GIC_SPI 112 IRQ_TYPE_EDGE_RISING>,
                     <GIC_SPI 113 IRQ_TYPE_EDGE_RISING>;
        interrupt-names = "admin", "completion";
        clocks = <&accelerator_clock>;
        resets = <&reset_controller 0>;
        dma-coherent;
    };
