# SPDX-License-Identifier: MIT
# shellcheck shell=bash
#
# Completion for ferry(1). The commands and options come from its --help.

_ferry() {
	local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} choices i

	for ((i = 2; i < COMP_CWORD; i++)); do
		if [ "${COMP_WORDS[i]}" = -- ]; then
			[ "${COMP_WORDS[1]}" = compile ] || _command_offset $((i + 1))
			return
		fi
	done

	if [ "$COMP_CWORD" = 1 ]; then
		choices=$("$1" --help | sed -n 's/^  \([a-z]\+\) .*/\1/p')
	elif [ "$previous" = --dma ]; then
		choices="async deferred blocking"
	elif [ "$previous" = --bus ]; then
		choices="pci platform"
	elif [ "$previous" = --chip ]; then
		choices="host manycore cluster fpga rv64 rv64v rv32"
	elif [ "$previous" = --device-type ]; then
		choices="accelerator gpu cpu"
	elif [[ $word = -* ]]; then
		choices=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null |
			sed -n 's/^  \(-., \)\?\(--[a-z-]*\).*/\2/p')
	fi
	mapfile -t COMPREPLY < <(compgen -W "${choices-}" -- "$word")
}

complete -o default -F _ferry ferry
