/* SPDX-License-Identifier: MIT */
/* ELF's structures as either class stores them, read into those of the 64-bit class. */
#ifndef ACCEL_ELF_CLASS_H
#define ACCEL_ELF_CLASS_H

#include <gelf.h>

/* Room for any of the structures, in either class. */
union elf_stored {
	Elf64_Ehdr largest;
	Elf32_Ehdr header;
	Elf32_Phdr segment;
	Elf32_Shdr section;
	Elf32_Dyn dynamic;
	Elf32_Sym symbol;
	Elf32_Rela relocation;
};

/* The size in a file of an ELF_T_EHDR, _PHDR, _SHDR, _DYN, _SYM, _RELA or _ADDR. */
size_t elf_class_size(int class, Elf_Type type);

/* Fill in @wide, the Elf64 structure of that type. */
void elf_class_widen(int class, Elf_Type type, const union elf_stored *stored, void *wide);

#endif /* ACCEL_ELF_CLASS_H */
