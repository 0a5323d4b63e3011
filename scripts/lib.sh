# SPDX-License-Identifier: MIT
# shellcheck shell=bash
#
# Helpers for the scripts that fetch and build other projects. They set ROOT (the checkout),
# BUILD (the staged tree) and CACHE (what outlives a checkout), all absolute.

set -euo pipefail
shopt -s inherit_errexit

ROOT=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
BUILD=$(realpath -m "${BUILD:-$ROOT/build}")
CACHE=$(realpath -m "${FERRY_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/ferry}")

[[ $CACHE != *[[:space:]:]* ]] || {
	echo "Linux and QEMU cannot be built below '$CACHE'; set FERRY_CACHE to a path with no space or colon" >&2
	exit 1
}

# A build that a script starts is no part of the make that started the script.
unset MAKEFLAGS MAKELEVEL MFLAGS DESTDIR

say() {
	printf '==> %s\n' "$*" >&2
}

die() {
	printf '%s: %s\n' "${0##*/}" "$*" >&2
	exit 1
}

# cache_key WORD... [-- FILE...]: a short hash of the words and of the files' contents.
cache_key() {
	{
		while [ $# -gt 0 ] && [ "$1" != -- ]; do
			printf '%s\0' "$1"
			shift
		done
		[ $# -le 1 ] || cat "$@"
	} | sha256sum | cut -c1-12
}

# lock PATH: hold PATH's lock until this shell or subshell ends.
lock() {
	local fd

	mkdir -p "$(dirname "$1")"
	exec {fd}>"$1.lock"
	flock -n "$fd" && return
	say "Waiting for another build of $1"
	flock "$fd"
}

# cached DIR COMMAND...: run COMMAND in an empty DIR, unless that has succeeded before.
cached() {
	local dir=$1

	shift
	[ ! -e "$dir/.complete" ] || return 0
	(
		lock "$dir"
		[ ! -e "$dir/.complete" ] || exit 0
		rm -rf "$dir"
		mkdir -p "$dir"
		cd "$dir"
		"$@"
		touch "$dir/.complete"
	)
}

# step TITLE LOG PROGRAM...: run PROGRAM with its output in LOG. Show the log's last line every
# so often, and its end on failure.
step() {
	local title=$1 log=$2 start=$SECONDS status=0 ticker

	shift 2
	say "$title"
	(
		# A sleep(1) would outlive this subshell, and keep the caller's locks.
		while ! read -rt 15 <> <(:) && kill -0 $$ 2>/dev/null; do
			printf '    %4d s  %.70s\n' $((SECONDS - start)) "$(tail -n1 "$log")" >&2
		done
	) &
	ticker=$!
	"$@" >"$log" 2>&1 </dev/null || status=$?
	kill "$ticker"
	[ "$status" != 0 ] || return 0
	tail -n 40 "$log" >&2
	die "$title failed. The whole log is $log"
}

# debian_mirror SUITE: the address from which this machine's apt takes SUITE, if it does.
debian_mirror() {
	# shellcheck disable=SC2016
	apt-get indextargets --no-release-info --format '$(REPO_URI)' \
		"Release: $1" 'Component: main' 'Identifier: Packages' | sed -n '1s,/*$,,p'
}

# debian_apt SUITE apt-get|apt-cache ARGUMENT...: run apt on SUITE and its security updates, in
# a private state that needs no root and leaves the machine's own as it is. DEBIAN_ARCH names
# another architecture than the machine's.
debian_apt() (
	local suite=$1 tool=$2 state=$CACHE/apt/$1${DEBIAN_ARCH:+-$DEBIAN_ARCH} host main security type options

	shift 2
	options=(-o "Dir::Etc::SourceList=$state/sources.list" -o Dir::Etc::SourceParts=-
		-o "Dir::State::Lists=$state/lists" -o "Dir::State::Status=$state/status"
		-o "Dir::Cache=$state/cache" -o "APT::Sandbox::User=$(id -un)"
		-o Acquire::Languages=none -o Acquire::Retries=3)
	[ -z "${DEBIAN_ARCH:-}" ] || options+=(-oAPT::Architecture{,s}"=$DEBIAN_ARCH")
	lock "$state"
	# The archive drops superseded versions, so old lists name files that are gone.
	if [ -z "$(find "$state/status" -mmin -720 2>/dev/null)" ]; then
		host=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
		main=${DEBIAN_MIRROR:-$(debian_mirror "$host")}
		[ -n "$main" ] || die "apt has no source for $host; set DEBIAN_MIRROR to a Debian mirror"
		security=$(debian_mirror "$host-security")
		mkdir -p "$state/lists/partial" "$state/cache"
		for type in deb deb-src; do
			echo "$type $main $suite main"
			[[ $suite == *-backports ]] ||
				echo "$type ${security:-$main-security} $suite-security main"
		done >"$state/sources.list"
		touch -d @0 "$state/status"
		step "Reading Debian's package lists for $suite" "$state/update.log" \
			apt-get "${options[@]}" --error-on=any update
		touch "$state/status"
	fi
	"$tool" "${options[@]}" "$@"
)

# fetch_source SUITE PACKAGE[=VERSION] DIR: unpack a source package, with Debian's patches, as
# DIR. The downloaded files stay in DIR.download.
fetch_source() {
	say "Fetching the source of $2 from Debian $1"
	mkdir -p "$3.download"
	(cd "$3.download" && debian_apt "$1" apt-get -qq source --download-only --only-source "$2") \
		>/dev/null
	dpkg-source -q --no-check --no-copy -x "$3.download"/*.dsc "$3" >/dev/null
}

# fetch_binaries SUITE DIR PACKAGE...: unpack binary packages into DIR, without installing them.
fetch_binaries() {
	local suite=$1 dir=$2 deb

	shift 2
	say "Fetching from Debian $suite, to unpack and not to install: $*"
	mkdir -p "$dir.download"
	(cd "$dir.download" && debian_apt "$suite" apt-get -qq download "$@")
	for deb in "$dir.download"/*.deb; do
		dpkg-deb -x "$deb" "$dir"
	done
	rm -r "$dir.download"
}
