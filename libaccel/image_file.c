// SPDX-License-Identifier: MIT
/*
 * Checks an image against the rules in ferry_core.h, to say why the cores would refuse it. The
 * cores trust no host and check again; the fuzzer in tests/fuzz/image.c keeps the two in agreement.
 *
 * The cores go by the program headers and read the loaded memory, so this does the same. A general
 * ELF library goes by the sections, which the cores ignore.
 */
#include "image_file.h"

#include <inttypes.h>

#include "elf_class.h"
#include "ferry_cpus.h"

/**
 * struct machine - What differs between instruction sets.
 * @arch: How its LLVM triples start.
 * @elf: Its number in an ELF header.
 * @class: The ELF class for its pointers.
 * @relative: The relocation that adds the image's address.
 * @symbolic: The relocations that add a symbol's address.
 * @cpus: Its CPUs, each of which runs the code of those after it, and then NULL.
 */
struct machine {
	const char *arch;
	uint16_t elf;
	int class;
	uint32_t relative;
	uint32_t symbolic[3];
	const char *const *cpus;
};

static const struct machine machines[] = {
	{
		.arch = "x86_64-",
		.elf = EM_X86_64,
		.class = ELFCLASS64,
		.relative = R_X86_64_RELATIVE,
		.symbolic = { R_X86_64_64, R_X86_64_GLOB_DAT, R_X86_64_JUMP_SLOT },
		.cpus = (const char *const[]){ FERRY_X86_64_CPUS, NULL },
	},
	{
		.arch = "riscv64-",
		.elf = EM_RISCV,
		.class = ELFCLASS64,
		.relative = R_RISCV_RELATIVE,
		/* Its table of addresses takes the same relocation as other data. */
		.symbolic = { R_RISCV_64, R_RISCV_64, R_RISCV_JUMP_SLOT },
		.cpus = (const char *const[]){ FERRY_RISCV64_CPUS, NULL },
	},
	{
		.arch = "riscv32-",
		.elf = EM_RISCV,
		.class = ELFCLASS32,
		.relative = R_RISCV_RELATIVE,
		.symbolic = { R_RISCV_32, R_RISCV_32, R_RISCV_JUMP_SLOT },
		.cpus = (const char *const[]){ FERRY_RV32IMAFC, NULL },
	},
};

static bool holds(uint64_t start, uint64_t size, uint64_t at, uint64_t bytes)
{
	return bytes <= size && at - start <= size - bytes;
}

bool image_file_read(const struct image_file *file, uint64_t offset, void *to, uint64_t bytes)
{
	if (!holds(0, file->size, offset, bytes))
		return false;
	memcpy(to, file->data + offset, bytes);
	return true;
}

/* The loaded segment with all of these @flags that holds these bytes, or NULL. */
static const Elf64_Phdr *find_segment(const struct image_file *file, uint64_t address,
				      uint64_t bytes, uint32_t flags)
{
	for (unsigned int i = 0; i < file->loaded_count; i++) {
		const Elf64_Phdr *segment = &file->loaded[i];

		if ((segment->p_flags & flags) == flags &&
		    holds(segment->p_vaddr, segment->p_memsz, address, bytes))
			return segment;
	}
	return NULL;
}

/* Copy what the cores would have at an ELF address. Past the file's part, a segment is zeros. */
static bool read_loaded(const struct image_file *file, uint64_t address, void *to, uint64_t bytes)
{
	const Elf64_Phdr *segment = find_segment(file, address, bytes, PF_R);
	uint64_t at;

	if (!segment)
		return false;
	at = address - segment->p_vaddr;
	memset(to, 0, bytes);
	return at >= segment->p_filesz || image_file_read(file, segment->p_offset + at, to,
							  MIN(bytes, segment->p_filesz - at));
}

static size_t size_of(const struct image_file *file, Elf_Type type)
{
	return elf_class_size(file->machine->class, type);
}

/**
 * struct elf_table - An array of one of ELF's structures.
 * @type: Which.
 * @read: image_file_read() or read_loaded().
 * @start: Its offset or address, as @read takes it.
 */
struct elf_table {
	Elf_Type type;
	bool (*read)(const struct image_file *file, uint64_t at, void *to, uint64_t bytes);
	uint64_t start;
};

/* Read an element into its Elf64 structure, whatever the file's class. */
static bool read_element(const struct image_file *file, struct elf_table table, uint64_t index,
			 void *element)
{
	size_t bytes = size_of(file, table.type);
	union elf_stored stored;

	if (!table.read(file, table.start + index * bytes, &stored, bytes))
		return false;
	elf_class_widen(file->machine->class, table.type, &stored, element);
	return true;
}

static bool read_program_headers(struct image_file *file)
{
	const struct elf_table table = { ELF_T_PHDR, image_file_read, file->elf.e_phoff };

	if (file->elf.e_phentsize != size_of(file, ELF_T_PHDR) || table.start > file->size)
		return false;
	for (unsigned int i = 0; i < file->elf.e_phnum; i++) {
		if (!read_element(file, table, i, &file->headers[i]))
			return false;
	}
	return true;
}

static int read_headers(struct image_file *file, const char *triple)
{
	Elf64_Ehdr *elf = &file->elf;

	if (file->size < SELFMAG || memcmp(file->data, ELFMAG, SELFMAG) != 0)
		return bad_image("is not an ELF file; make one with \"ferry compile\"");
	if (!read_element(file, (struct elf_table){ ELF_T_EHDR, image_file_read, 0 }, 0, elf))
		return bad_image("is cut short in its ELF header");
	if (elf->e_ident[EI_CLASS] != file->machine->class || elf->e_ident[EI_DATA] != ELFDATA2LSB)
		return bad_image(
			"is for the wrong machine: it is not %zu-bit and little-endian, as %s is",
			8 * size_of(file, ELF_T_ADDR), triple);
	if (elf->e_machine != file->machine->elf)
		return bad_image("is for the wrong machine: ELF machine %u, and the cores are %s",
				 elf->e_machine, triple);
	if (elf->e_type != ET_DYN)
		return bad_image("is not a shared object; link it with -shared");
	if (elf->e_phnum > FERRY_MAX_PROGRAM_HEADERS)
		return bad_image("has %u program headers, and the limit is %d", elf->e_phnum,
				 FERRY_MAX_PROGRAM_HEADERS);
	if (!read_program_headers(file))
		return bad_image("is cut short or damaged in its program headers");
	return 0;
}

/**
 * struct note_walk - A place among the notes of all note segments. Start with zeros and a @limit.
 * @limit: How far into each segment to look.
 * @header: The segment's index.
 * @next: Where the next note starts in it.
 * @note: The start of the last note that was found. Only an ABI note has the versions.
 * @contents: What follows its name.
 */
struct note_walk {
	uint64_t limit;
	unsigned int header;
	uint64_t next;
	struct ferry_abi_note note;
	struct extent contents;
};

static bool next_note(const struct image_file *file, struct note_walk *walk)
{
	for (; walk->header < file->elf.e_phnum; walk->header++, walk->next = 0) {
		const Elf64_Phdr *segment = &file->headers[walk->header];
		uint64_t align = segment->p_align == 8 ? 8 : 4;
		struct ferry_abi_note *note = &walk->note;
		uint64_t at = walk->next;

		if (segment->p_type != PT_NOTE ||
		    at + sizeof(*note) > MIN(segment->p_filesz, walk->limit) ||
		    !image_file_read(file, segment->p_offset + at, note, sizeof(*note)))
			continue;
		at = roundup(at + sizeof(Elf64_Nhdr) + note->name_bytes, align);
		walk->contents = (struct extent){ segment->p_offset + at, note->version_bytes };
		walk->next = roundup(at + note->version_bytes, align);
		return true;
	}
	return false;
}

bool image_file_find_note(const struct image_file *file, uint32_t type, struct extent *contents)
{
	struct note_walk walk = { .limit = file->size };

	while (next_note(file, &walk)) {
		if (walk.note.type == type && walk.note.name_bytes == sizeof(FERRY_NOTE_NAME) &&
		    !memcmp(walk.note.name, FERRY_NOTE_NAME, sizeof(FERRY_NOTE_NAME))) {
			*contents = walk.contents;
			return true;
		}
	}
	return false;
}

static int check_abi(const struct image_file *file)
{
	static const struct ferry_abi_note ours = FERRY_ABI_NOTE_INIT;
	struct note_walk walk = { .limit = FERRY_MAX_NOTE_BYTES };
	struct ferry_abi_note other = {};

	while (next_note(file, &walk)) {
		if (memcmp(&walk.note, &ours, offsetof(struct ferry_abi_note, major)) != 0)
			continue;
		if (walk.note.major == ours.major && walk.note.minor <= ours.minor)
			return 0;
		other = walk.note;
	}
	if (!other.type)
		return bad_image("has no Ferry ABI note; make it with \"ferry compile\"");
	return bad_image("is for core ABI %u.%u, and the cores have %u.%u; compile it again",
			 other.major, other.minor, ours.major, ours.minor);
}

static int add_segment(struct image_file *file, const Elf64_Phdr *segment)
{
	const Elf64_Phdr *last = file->loaded_count ? &file->loaded[file->loaded_count - 1] : NULL;

	if (!segment->p_memsz)
		return 0;
	if (file->loaded_count == FERRY_MAX_LOADED_SEGMENTS)
		return bad_image("has more than %d loaded segments", FERRY_MAX_LOADED_SEGMENTS);
	if (!holds(0, FERRY_MAX_IMAGE_BYTES, segment->p_vaddr, segment->p_memsz))
		return bad_image(
			"is over the size limit of %u MiB when loaded; move data to buffers",
			FERRY_MAX_IMAGE_BYTES >> 20);
	if (last && segment->p_vaddr < roundup(last->p_vaddr + last->p_memsz, FERRY_PAGE_SIZE))
		return bad_image("has segments that share a page or are out of order");
	if ((segment->p_flags & PF_W) && (segment->p_flags & PF_X))
		return bad_image("has a segment that is both writable and executable");
	if (segment->p_filesz > segment->p_memsz ||
	    !holds(0, file->size, segment->p_offset, segment->p_filesz))
		return bad_image("is cut short or damaged in its segment at %#" PRIx64,
				 segment->p_vaddr);
	file->loaded[file->loaded_count++] = *segment;
	return 0;
}

/* Copy a dynamic string, or as much of it as an import's name may have. */
static bool read_name(const struct image_file *file, uint64_t offset,
		      char name[FERRY_MAX_IMPORT_NAME + 1])
{
	uint64_t bytes = file->dynamic[DT_STRSZ];

	memset(name, 0, FERRY_MAX_IMPORT_NAME + 1);
	return offset < bytes && read_loaded(file, file->dynamic[DT_STRTAB] + offset, name,
					     MIN(bytes - offset, FERRY_MAX_IMPORT_NAME));
}

static int check_dynamic_tags(const struct image_file *file, const bool has[DT_NUM])
{
	char name[FERRY_MAX_IMPORT_NAME + 1];

	if (has[DT_NEEDED])
		return bad_image("needs the library '%s'; link it with -nostdlib",
				 read_name(file, file->dynamic[DT_NEEDED], name) ? name : "?");
	if (has[DT_INIT] || has[DT_INIT_ARRAY] || has[DT_PREINIT_ARRAY])
		return bad_image("has a constructor, which the cores do not run");
	if (has[DT_TEXTREL])
		return bad_image("has text relocations; compile it with -fPIC");
	if (has[DT_REL] || has[DT_RELR])
		return bad_image("has REL or packed relocations, and the cores take only RELA");
	return 0;
}

static int read_dynamic(struct image_file *file, const Elf64_Phdr *header)
{
	const struct elf_table table = { ELF_T_DYN, read_loaded, header->p_vaddr };
	bool has[DT_NUM] = {};
	Elf64_Dyn entry;

	for (uint64_t i = 0; i < header->p_filesz / size_of(file, ELF_T_DYN); i++) {
		if (!read_element(file, table, i, &entry))
			break;
		if (entry.d_tag == DT_NULL)
			return check_dynamic_tags(file, has);
		if (entry.d_tag > 0 && entry.d_tag < DT_NUM) {
			has[entry.d_tag] = true;
			file->dynamic[entry.d_tag] = entry.d_un.d_val;
		}
	}
	return bad_image("has a damaged dynamic section");
}

static int read_segments(struct image_file *file)
{
	const Elf64_Phdr *dynamic = NULL;

	for (unsigned int i = 0; i < file->elf.e_phnum; i++) {
		const Elf64_Phdr *header = &file->headers[i];

		if (header->p_type == PT_INTERP)
			return bad_image("is a program with an interpreter; link it with -shared");
		if (header->p_type == PT_TLS)
			return bad_image("has thread-local data, which the cores do not support");
		if (header->p_type == PT_LOAD && add_segment(file, header))
			return -EINVAL;
		if (header->p_type == PT_DYNAMIC)
			dynamic = header;
	}
	if (!dynamic)
		return bad_image("has no dynamic section; link it with -shared");
	return read_dynamic(file, dynamic);
}

static bool is_listed(const char *const *names, const char *name)
{
	while (*names && strcmp(*names, name) != 0)
		names++;
	return *names;
}

static bool is_import(const struct image_file *file, const char *name)
{
#define FERRY_IMPORT(name) #name,
	static const char *const imports[] = { FERRY_IMPORTS NULL };
	static const char *const imports_32[] = { FERRY_32_BIT_IMPORTS NULL };
	static const char *const imports_64[] = { FERRY_64_BIT_IMPORTS NULL };
#undef FERRY_IMPORT

	return is_listed(imports, name) ||
	       is_listed(file->machine->class == ELFCLASS32 ? imports_32 : imports_64, name);
}

static bool read_symbol(const struct image_file *file, uint64_t index, Elf64_Sym *symbol)
{
	const struct elf_table table = { ELF_T_SYM, read_loaded, file->dynamic[DT_SYMTAB] };

	return read_element(file, table, index, symbol);
}

static int check_symbol(const struct image_file *file, uint64_t index)
{
	char name[FERRY_MAX_IMPORT_NAME + 1];
	Elf64_Sym symbol;
	bool named;

	if (!read_symbol(file, index, &symbol))
		return bad_image("has a damaged symbol table");
	named = read_name(file, symbol.st_name, name);
	if (ELF64_ST_TYPE(symbol.st_info) > STT_FUNC)
		return bad_image("has the symbol '%s', which is not a plain function or variable",
				 name);
	if (symbol.st_shndx != SHN_UNDEF)
		return find_segment(file, symbol.st_value, 0, 0) ?
			       0 :
			       bad_image("has the symbol '%s' outside its segments", name);
	if (!named)
		return bad_image("has a damaged string table");
	if (!is_import(file, name))
		return bad_image("has the undefined symbol '%s', which the cores do not provide",
				 name);
	return 0;
}

static int check_relocation(const struct image_file *file, const Elf64_Rela *relocation)
{
	const struct machine *machine = file->machine;
	uint32_t type = ELF64_R_TYPE(relocation->r_info);

	if (!find_segment(file, relocation->r_offset, size_of(file, ELF_T_ADDR), PF_W))
		return bad_image("has a relocation at %#" PRIx64 ", which is not writable data",
				 relocation->r_offset);
	if (type == machine->relative)
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(machine->symbolic); i++) {
		if (type == machine->symbolic[i])
			return check_symbol(file, ELF64_R_SYM(relocation->r_info));
	}
	return bad_image("has a relocation of type %u, which the cores do not apply", type);
}

static int check_relocations(const struct image_file *file, int table_tag, int size_tag)
{
	const struct elf_table table = { ELF_T_RELA, read_loaded, file->dynamic[table_tag] };
	const uint64_t bytes = file->dynamic[size_tag], each = size_of(file, ELF_T_RELA);
	Elf64_Rela relocation;

	for (uint64_t i = 0; i * each < bytes; i++) {
		if (bytes % each || !read_element(file, table, i, &relocation))
			return bad_image("has a damaged relocation table");
		if (check_relocation(file, &relocation))
			return -EINVAL;
	}
	return 0;
}

static const struct machine *find_machine(const char *triple)
{
	for (size_t i = 0; i < ARRAY_SIZE(machines); i++) {
		if (!strncmp(triple, machines[i].arch, strlen(machines[i].arch)))
			return &machines[i];
	}
	return NULL;
}

int image_file_open(struct image_file *file, const void *data, size_t size, const char *triple)
{
	int error;

	*file = (struct image_file){ .data = data, .size = size, .machine = find_machine(triple) };
	if (!file->machine)
		return fail(-EINVAL, "the cores are %s, whose images need a newer libaccel",
			    triple);

	error = read_headers(file, triple);
	error = error ?: check_abi(file);
	error = error ?: read_segments(file);
	error = error ?: check_relocations(file, DT_RELA, DT_RELASZ);
	return error ?: check_relocations(file, DT_JMPREL, DT_PLTRELSZ);
}

int image_file_check_cpu(const struct image_file *file, const char *code, const char *chip)
{
	const char *const *cpu = file->machine->cpus;

	while (*cpu && strcmp(*cpu, chip) != 0)
		cpu++;
	/* Nothing is known about a chip that is not on the list. */
	if (!*cpu)
		return 0;
	for (; *cpu; cpu++) {
		if (!strcmp(*cpu, code))
			return 0;
	}
	return bad_image("is for the CPU %s, and the cores are %s; compile it with --cpu %s", code,
			 chip, chip);
}

/* The dynamic section does not say how many symbols there are, but a section header does. */
static uint64_t count_symbols(const struct image_file *file)
{
	const struct elf_table table = { ELF_T_SHDR, image_file_read, file->elf.e_shoff };
	Elf64_Shdr section;

	for (unsigned int i = 0; i < file->elf.e_shnum; i++) {
		if (!read_element(file, table, i, &section))
			break;
		if (section.sh_type == SHT_DYNSYM)
			return MIN(section.sh_size, file->size) / size_of(file, ELF_T_SYM);
	}
	return 0;
}

static bool has_name(const struct image_file *file, const Elf64_Sym *symbol, const char *name)
{
	uint64_t address = file->dynamic[DT_STRTAB] + symbol->st_name;
	const Elf64_Phdr *segment = find_segment(file, address, 1, PF_R);
	size_t bytes = strlen(name) + 1;

	return segment && holds(segment->p_vaddr, segment->p_filesz, address, bytes) &&
	       !memcmp(file->data + segment->p_offset + (address - segment->p_vaddr), name, bytes);
}

bool image_file_find_function(const struct image_file *file, const char *name, uint64_t *address)
{
	uint64_t count = count_symbols(file);
	Elf64_Sym symbol;

	for (uint64_t i = 0; i < count && read_symbol(file, i, &symbol); i++) {
		if (symbol.st_shndx != SHN_UNDEF && has_name(file, &symbol, name)) {
			*address = symbol.st_value;
			return find_segment(file, symbol.st_value, 1, PF_X);
		}
	}
	return false;
}
