// SPDX-License-Identifier: MIT
/* The devices of QEMU's virt board. A port to another board replaces this file. */
#include "monitor.h"

#define FINISHER 0x100000
#define FINISHER_OFF 0x5555

#define CLINT_SOFTWARE(hart) (0x2000000 + 4 * (hart))
#define CLINT_ALARM(hart) (0x2004000 + 8 * (hart))

/* These are the PLIC's registers for the first hart's machine mode. */
#define PLIC_PRIORITY(source) (0xc000000 + 4 * (source))
#define PLIC_ENABLE 0xc002000
#define PLIC_THRESHOLD 0xc200000
#define PLIC_CLAIM 0xc200004

#define UART_SOURCE 10
#define UART_DATA 0x10000000
#define UART_INTERRUPTS 0x10000001
#define UART_STATUS 0x10000005
#define UART_RECEIVED 1

#define device(type, address) (*(volatile type *)to_pointer(address))

/* Orders accesses to devices with those to memory. */
static void fence(void)
{
	__asm__ volatile("fence" : : : "memory");
}

void board_init(void)
{
	device(__u32, PLIC_PRIORITY(UART_SOURCE)) = 1;
	device(__u32, PLIC_THRESHOLD) = 0;
	device(__u32, PLIC_ENABLE) = 1U << UART_SOURCE;
	device(__u8, UART_INTERRUPTS) = UART_RECEIVED;
}

void board_signal_hart(unsigned long hart, bool raised)
{
	fence();
	device(__u32, CLINT_SOFTWARE(hart)) = raised;
	fence();
}

void board_set_alarm(unsigned long hart, __u64 tick)
{
	device(__u64, CLINT_ALARM(hart)) = tick;
}

void board_ring(void)
{
	fence();
	device(__u8, UART_DATA) = FERRY_DOORBELL_FIRST;
}

unsigned int board_take_doorbells(void)
{
	__u32 source = device(__u32, PLIC_CLAIM);
	unsigned int rung = 0;

	/* The PLIC passes on no new interrupt until this is done, so it comes before the reading. */
	device(__u32, PLIC_CLAIM) = source;
	while (device(__u8, UART_STATUS) & UART_RECEIVED)
		rung |= 1U << device(__u8, UART_DATA) % 32;
	fence();
	return rung;
}

void board_off(void)
{
	for (;;)
		device(__u32, FINISHER) = FINISHER_OFF;
}
