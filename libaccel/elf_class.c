// SPDX-License-Identifier: MIT
/* libelf converts only what lies in sections, and the cores go by an image's segments. */
#include "elf_class.h"

#include <string.h>

size_t elf_class_size(int class, Elf_Type type)
{
	return (class == ELFCLASS32 ? elf32_fsize : elf64_fsize)(type, 1, EV_CURRENT);
}

static void widen_header(const Elf32_Ehdr *from, Elf64_Ehdr *to)
{
	*to = (Elf64_Ehdr){ .e_type = from->e_type,
			    .e_machine = from->e_machine,
			    .e_entry = from->e_entry,
			    .e_phoff = from->e_phoff,
			    .e_shoff = from->e_shoff,
			    .e_phentsize = from->e_phentsize,
			    .e_phnum = from->e_phnum,
			    .e_shnum = from->e_shnum };
	memcpy(to->e_ident, from->e_ident, sizeof(to->e_ident));
}

static void widen_segment(const Elf32_Phdr *from, Elf64_Phdr *to)
{
	*to = (Elf64_Phdr){ .p_type = from->p_type,
			    .p_flags = from->p_flags,
			    .p_offset = from->p_offset,
			    .p_vaddr = from->p_vaddr,
			    .p_filesz = from->p_filesz,
			    .p_memsz = from->p_memsz,
			    .p_align = from->p_align };
}

static void widen_symbol(const Elf32_Sym *from, Elf64_Sym *to)
{
	*to = (Elf64_Sym){ .st_name = from->st_name,
			   .st_info = from->st_info,
			   .st_shndx = from->st_shndx,
			   .st_value = from->st_value };
}

static void widen_relocation(const Elf32_Rela *from, Elf64_Rela *to)
{
	*to = (Elf64_Rela){ from->r_offset,
			    ELF64_R_INFO(ELF32_R_SYM(from->r_info), ELF32_R_TYPE(from->r_info)),
			    from->r_addend };
}

/* Fields that libaccel never reads are left zero. */
void elf_class_widen(int class, Elf_Type type, const union elf_stored *stored, void *wide)
{
	if (class == ELFCLASS64)
		memcpy(wide, stored, elf_class_size(class, type));
	else if (type == ELF_T_EHDR)
		widen_header(&stored->header, wide);
	else if (type == ELF_T_PHDR)
		widen_segment(&stored->segment, wide);
	else if (type == ELF_T_SYM)
		widen_symbol(&stored->symbol, wide);
	else if (type == ELF_T_RELA)
		widen_relocation(&stored->relocation, wide);
	else if (type == ELF_T_DYN)
		*(Elf64_Dyn *)wide = (Elf64_Dyn){ stored->dynamic.d_tag,
						  { stored->dynamic.d_un.d_val } };
	else
		*(Elf64_Shdr *)wide = (Elf64_Shdr){ .sh_type = stored->section.sh_type,
						    .sh_size = stored->section.sh_size };
}
