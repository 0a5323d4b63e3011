# SPDX-License-Identifier: MIT
# shellcheck shell=bash
#
# Makes a fresh Debian 12 in $root, and defines "inside". The root goes when the script ends,
# unless KEEP_ROOT names a directory for it: then it is made once, and used again.

# shellcheck source=scripts/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../../scripts/lib.sh"

[ "$(id -u)" = 0 ] || die "debootstrap and chroot need root"
mirror=${DEBIAN_MIRROR:-$(debian_mirror bookworm)}
if [ -n "${KEEP_ROOT:-}" ]; then
	root=$(realpath -m "$KEEP_ROOT")
	[ ! -e "$root" ] || [ -e "$root/.made" ] || die "$root is no root that this script has made"
else
	root=$(mktemp -d "${TMPDIR:-/var/tmp}/ferry-root-XXXXXX")
	trap 'rm -rf --one-file-system "$root" "$root.log"' EXIT
fi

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
[ ! -e "$root/.made" ] || return 0
install -d -m755 "$root"
step "Making a fresh Debian 12" "$root.log" \
	/usr/sbin/debootstrap --variant=minbase bookworm "$root" "$mirror"
printf '#!/bin/sh\nexit 101\n' >"$root/usr/sbin/policy-rc.d"
chmod +x "$root/usr/sbin/policy-rc.d"
echo force-unsafe-io >"$root/etc/dpkg/dpkg.cfg.d/throwaway"
touch "$root/.made"
