#!/bin/sh
# SPDX-License-Identifier: MIT
#
# Run the tests, except those that need a guest of their own or a debug kernel.

ksft_skip=4
if [ -z "$FERRY_QMP" ] || [ ! -d /sys/module/ferry ]; then
	echo "SKIP: needs 'ferry run --vm --qmp --devices 2 --kernel-arg iomem=relaxed'"
	exit $ksft_skip
fi

status=0
for test in ./*; do
	case $test in
	./*.* | ./allocation | ./reboot | ./suspend | ./lifecycle) ;;
	*) [ ! -x "$test" ] || "$test" || status=1 ;;
	esac
done
# This one replaces the first device, so it comes last.
./lifecycle || status=1
exit $status
