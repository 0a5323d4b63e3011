# SPDX-License-Identifier: MIT
# shellcheck shell=bash
#
# Makes a fresh Debian 12 in $root, which goes when the script ends, and defines "inside".

# shellcheck source=scripts/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../../scripts/lib.sh"

[ "$(id -u)" = 0 ] || die "debootstrap and chroot need root"
mirror=${DEBIAN_MIRROR:-$(debian_mirror bookworm)}
root=$(mktemp -d "${TMPDIR:-/var/tmp}/ferry-root-XXXXXX")
trap 'rm -rf --one-file-system "$root" "$root.log"' EXIT
chmod 755 "$root"

# inside COMMAND...: the mounts last only as long as the command.
inside() {
	# shellcheck disable=SC2016
	unshare --mount --pid --fork --kill-child sh -ec '
		mount --rbind "$0" "$0"
		mount -t proc proc "$0/proc"
		mount --rbind /dev "$0/dev"
		mount --rbind /sys "$0/sys"
		exec chroot "$0" "$@"' "$root" env -i HOME=/root LANG=C.UTF-8 \
		PATH=/usr/sbin:/usr/bin DEBIAN_FRONTEND=noninteractive "${proxy[@]}" "$@"
}

mapfile -t proxy < <(env | grep -E '^https?_proxy=')
step "Making a fresh Debian 12" "$root.log" \
	/usr/sbin/debootstrap --variant=minbase bookworm "$root" "$mirror"
printf '#!/bin/sh\nexit 101\n' >"$root/usr/sbin/policy-rc.d"
chmod +x "$root/usr/sbin/policy-rc.d"
echo force-unsafe-io >"$root/etc/dpkg/dpkg.cfg.d/throwaway"
