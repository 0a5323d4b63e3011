/* SPDX-License-Identifier: MIT */
/* The monitor comes first, and no other mode sees it. The numbers are those of ferry_harts.h. */
ENTRY(_start)

SECTIONS
{
	. = 0x80000000;
	.monitor : {
		KEEP(*(.start))
		*monitor*.o(.text .text.* .rodata .rodata.* .srodata*)
		/* An emulator slows down where code and data share a page. */
		. = ALIGN(4096);
		*monitor*.o(.data .data.* .sdata* .sbss* .bss .bss.*)
	}

	.text : ALIGN(4096) {
		firmware_text = .;
		*(EXCLUDE_FILE(*libc.a:*) .text EXCLUDE_FILE(*libc.a:*) .text.*)
		library_text = .;
		*(.text .text.*)
	}

	.rodata : ALIGN(4096) {
		firmware_constants = .;
		*(.rodata .rodata.* .srodata*)
	}
	.eh_frame : {
		frame_descriptions = .;
		KEEP(*(.eh_frame))
		LONG(0)
	}

	.tdata : { *(.tdata .tdata.*) }
	.tbss : { *(.tbss .tbss.*) }
	ASSERT(SIZEOF(.tdata) == 0 && SIZEOF(.tbss) <= 256, "thread-local variables do not fit")

	.data : ALIGN(4096) {
		maths_data = .;
		*libc.a:libm_*(.data .data.* .sdata* .sbss* .bss .bss.*)
		. = ALIGN(4096);
		firmware_data = .;
		*(.data .data.* .sdata* .got .got.*)
	}
	.bss : {
		*(.sbss* .bss .bss.*)
		. = ALIGN(16) + 256K;
		first_stack_top = .;
		/* Only the unwinder asks for memory, and it can do without. */
		__heap_start = .;
		__heap_end = .;
		. = ALIGN(4096);
		firmware_end = .;
	}

	/* The alias lies halfway to the mailbox. */
	alias_text = firmware_text + 8M;
	ASSERT(firmware_end <= 0x80000000 + 8M, "the firmware reaches into its alias")
}
