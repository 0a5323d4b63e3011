// SPDX-License-Identifier: MIT
#include "damage.h"

#include <elf.h>
#include <string.h>

#include "ferry_core.h"

static Elf64_Phdr *segment(Elf64_Ehdr *elf, __u32 type, __u32 flags)
{
	Elf64_Phdr *header = (void *)((char *)elf + elf->e_phoff);

	while (header->p_type != type || (header->p_flags & flags) != flags)
		header++;
	return header;
}

static Elf64_Dyn *dynamic_entry(Elf64_Ehdr *elf, int tag)
{
	Elf64_Dyn *entry = (void *)((char *)elf + segment(elf, PT_DYNAMIC, 0)->p_offset);

	while (entry->d_tag != tag)
		entry++;
	return entry;
}

struct damage damage_image(int which, void *image, __u64 *size)
{
	static const struct ferry_abi_note good_note = FERRY_ABI_NOTE_INIT;
	struct ferry_abi_note *note = memmem(image, *size, &good_note, sizeof(good_note));
	Elf64_Ehdr *elf = image;
	Elf64_Phdr *code = segment(elf, PT_LOAD, PF_X);
	/* The loader ignores these two, so they are free to become something else. */
	Elf64_Phdr *spare_header = segment(elf, PT_GNU_STACK, 0);
	Elf64_Dyn *spare_entry = dynamic_entry(elf, DT_SYMENT);
	/* In the first segment, an address is also an offset in the file. */
	Elf64_Rela *relocation = (void *)((char *)elf + dynamic_entry(elf, DT_JMPREL)->d_un.d_ptr);

	switch (which) {
	case 0:
		elf->e_machine = EM_RISCV;
		return (struct damage){ "another instruction set",
					"wrong machine: ELF machine 243" };
	case 1:
		note->major++;
		return (struct damage){ "another major version", "core ABI" };
	case 2:
		note->minor++;
		return (struct damage){ "a later minor version", "core ABI" };
	case 3:
		note->name[0]++;
		return (struct damage){ "no ABI note", "no Ferry ABI note" };
	case 4:
		memcpy(memmem(elf, *size, "powf", 4), "puts", sizeof("puts"));
		return (struct damage){ "an import that is not on the list",
					"undefined symbol 'puts'" };
	case 5:
		code->p_flags |= PF_W;
		return (struct damage){ "writable code", "writable and executable" };
	case 6:
		code->p_memsz = UINT64_MAX;
		return (struct damage){ "a segment that wraps", "size limit" };
	case 7:
		*size = code->p_offset + 1;
		return (struct damage){ "its end cut off", "cut short" };
	case 8:
		segment(elf, PT_LOAD, PF_W)->p_memsz = FERRY_MAX_IMAGE_BYTES;
		return (struct damage){ "too much data", "size limit of 256 MiB" };
	case 9:
		elf->e_ident[EI_MAG0] = 'k';
		return (struct damage){ "no ELF signature", "not an ELF file" };
	case 10:
		elf->e_ident[EI_CLASS] = ELFCLASS32;
		return (struct damage){ "32-bit headers", "wrong machine" };
	case 11:
		elf->e_type = ET_REL;
		return (struct damage){ "the type of an object file", "-shared" };
	case 12:
		elf->e_phnum = FERRY_MAX_PROGRAM_HEADERS + 1;
		return (struct damage){ "too many program headers", "program headers" };
	case 13:
		code->p_vaddr = 1;
		return (struct damage){ "overlapping segments", "share a page" };
	case 14:
		spare_header->p_type = PT_TLS;
		return (struct damage){ "thread-local data", "thread-local" };
	case 15:
		spare_header->p_type = PT_INTERP;
		return (struct damage){ "an interpreter", "interpreter" };
	case 16:
		segment(elf, PT_DYNAMIC, 0)->p_type = PT_NULL;
		return (struct damage){ "no dynamic section", "no dynamic section" };
	case 17:
		spare_entry->d_tag = DT_NEEDED;
		return (struct damage){ "a needed library", "needs the library" };
	case 18:
		spare_entry->d_tag = DT_INIT_ARRAY;
		return (struct damage){ "a constructor", "constructor" };
	case 19:
		spare_entry->d_tag = DT_TEXTREL;
		return (struct damage){ "text relocations", "-fPIC" };
	case 20:
		spare_entry->d_tag = DT_RELR;
		return (struct damage){ "packed relocations", "RELA" };
	case 21:
		relocation->r_offset = code->p_vaddr;
		return (struct damage){ "a relocation in its code", "not writable" };
	case 22:
		relocation->r_info = ELF64_R_INFO(0, R_X86_64_IRELATIVE);
		return (struct damage){ "an unknown relocation", "relocation of type 37" };
	default:
		return (struct damage){};
	}
}
