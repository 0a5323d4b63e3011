// SPDX-License-Identifier: MIT
/* What an x86-64 guest can take over from a host of the same kind. */
#include "host.h"

#ifdef __x86_64__
#include <cpuid.h>
#include <stdint.h>
#include <unistd.h>
#include <x86gprintrin.h>

#define CLOCK_READINGS 8
#define CALIBRATION_MICROSECONDS 5000
#define MS_PER_JIFFY 4
#define CPUID_VMX (1 << 5)
#define CPUID_SVM (1 << 2)

/* /dev/kvm can exist without the CPU feature, and then a stock kernel hangs on it. */
bool host_has_x86_kvm(void)
{
	unsigned int eax, ebx, intel = 0, amd = 0, edx;

	__get_cpuid(1, &eax, &ebx, &intel, &edx);
	__get_cpuid(0x80000001, &eax, &ebx, &amd, &edx);
	return ((intel & CPUID_VMX) || (amd & CPUID_SVM)) && !access("/dev/kvm", R_OK | W_OK);
}

/* Read the time stamp counter and the clock together, with no preemption in between. */
static void read_clocks(double *ticks, double *ms)
{
	uint64_t least = UINT64_MAX;
	struct timespec now;

	for (int i = 0; i < CLOCK_READINGS; i++) {
		uint64_t before = __rdtsc(), taken;

		clock_gettime(CLOCK_MONOTONIC, &now);
		taken = __rdtsc() - before;
		if (taken < least) {
			least = taken;
			*ticks = (double)before + (double)taken / 2;
			*ms = (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
		}
	}
}

/* An emulated guest reads the host's counter, and on a busy host it would measure it wrongly. */
void host_add_clock_rate(GString *line)
{
	double ticks[2] = {}, ms[2] = {}, khz;

	read_clocks(&ticks[0], &ms[0]);
	g_usleep(CALIBRATION_MICROSECONDS);
	read_clocks(&ticks[1], &ms[1]);
	khz = (ticks[1] - ticks[0]) / (ms[1] - ms[0]);
	g_string_append_printf(line, " tsc_early_khz=%.0f lpj=%.0f", khz, khz * MS_PER_JIFFY);
}
#else
bool host_has_x86_kvm(void)
{
	return false;
}

void host_add_clock_rate(GString *line)
{
}
#endif
