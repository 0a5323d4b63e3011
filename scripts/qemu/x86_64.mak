# SPDX-License-Identifier: GPL-2.0-or-later
# What "ferry run --vm" uses, and a disk and a network for other guest images.
CONFIG_Q35=y
CONFIG_VTD=y
CONFIG_PCI_DEVICES=y
CONFIG_PCIE_PORT=y
CONFIG_VIRTIO_PCI=y
CONFIG_VIRTIO_9P=y
CONFIG_VIRTIO_SERIAL=y
CONFIG_VIRTIO_BLK=y
CONFIG_VIRTIO_NET=y
