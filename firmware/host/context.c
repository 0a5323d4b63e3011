// SPDX-License-Identifier: MIT
/*
 * Reads the registers that Linux saves for a signal's handler.
 *
 * A page fault comes with its address. A misaligned vector, and an address beyond the 48 bits that
 * the CPU has, raise a protection fault instead, which comes with none. For those the instruction
 * is decoded, and its address computed again.
 */
#include <Zydis/Zydis.h>
#include <cpuid.h>
#include <string.h>

#include "signals.h"
#include "util.h"

#define TRAP_PAGE_FAULT 14
#define PAGE_FAULT_WRITE (1U << 1)
#define PAGE_FAULT_FETCH (1U << 4)

#define ADDRESS_BITS 48

/* The parts of the XSAVE area, and where its header says which of them are not all zero. */
#define XSAVE_LEAF 0xd
#define XSAVE_HEADER 512
enum xsave_part {
	PART_XMM = 1,
	PART_YMM = 2,
	PART_MASKS = 5,
	PART_ZMM = 6,
	PART_HIGH_ZMM = 7
};

#define XMM_BYTES 16
#define YMM_BYTES 32
#define ZMM_BYTES 64
#define LOW_VECTORS 16

__u64 context_stack_pointer(const ucontext_t *context)
{
	return context->uc_mcontext.gregs[REG_RSP];
}

static bool is_canonical(__u64 address)
{
	return (address + (1ULL << (ADDRESS_BITS - 1))) >> ADDRESS_BITS == 0;
}

/* Copy element @index of @bytes from a part of the XSAVE area. @to stays zero if it has none. */
static void read_part(const ucontext_t *context, enum xsave_part part, unsigned int index, void *to,
		      size_t bytes)
{
	const char *area = (const char *)context->uc_mcontext.fpregs;
	unsigned int size, offset = offsetof(struct _libc_fpstate, _xmm), unused;

	if (!(area[XSAVE_HEADER] >> part & 1))
		return;
	if (part != PART_XMM)
		__cpuid_count(XSAVE_LEAF, part, size, offset, unused, unused);
	memcpy(to, area + offset + index * bytes, bytes);
}

static void read_vector(const ucontext_t *context, ZydisRegister name, char to[ZMM_BYTES])
{
	unsigned int number = (ZyanU8)ZydisRegisterGetId(name);

	memset(to, 0, ZMM_BYTES);
	if (number >= LOW_VECTORS) {
		read_part(context, PART_HIGH_ZMM, number - LOW_VECTORS, to, ZMM_BYTES);
		return;
	}
	read_part(context, PART_XMM, number, to, XMM_BYTES);
	read_part(context, PART_YMM, number, to + XMM_BYTES, XMM_BYTES);
	read_part(context, PART_ZMM, number, to + YMM_BYTES, YMM_BYTES);
}

static __u64 read_register(const ucontext_t *context, ZydisRegister name)
{
	static const int slots[] = { REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP,
				     REG_RSI, REG_RDI, REG_R8,	REG_R9,	 REG_R10, REG_R11,
				     REG_R12, REG_R13, REG_R14, REG_R15 };

	if (ZydisRegisterGetClass(name) != ZYDIS_REGCLASS_GPR64)
		return 0;
	return context->uc_mcontext.gregs[slots[ZydisRegisterGetId(name)]];
}

/**
 * struct instruction - The instruction that has faulted.
 * @context: The registers.
 * @decoded: The instruction.
 * @operands: Its operands.
 */
struct instruction {
	const ucontext_t *context;
	ZydisDecodedInstruction decoded;
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

/* Whether a gather or a scatter uses a lane. AVX2 has the mask in the last operand's sign bits. */
static bool uses_lane(const struct instruction *in, unsigned int lane, size_t element_bytes)
{
	char vector[ZMM_BYTES];
	__u64 mask = 0;

	if (in->decoded.encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX) {
		read_part(in->context, PART_MASKS, ZydisRegisterGetId(in->decoded.avx.mask.reg),
			  &mask, sizeof(mask));
		return mask >> lane & 1;
	}
	read_vector(in->context, in->operands[in->decoded.operand_count_visible - 1].reg.value,
		    vector);
	return vector[(lane + 1) * element_bytes - 1] < 0;
}

/* The first address of a gather or a scatter that is out of range; otherwise @base. */
static __u64 first_bad_lane(const struct instruction *in, const ZydisDecodedOperand *operand,
			    __u64 base)
{
	/* An odd opcode has indices of 64 bits. Those of 32 bits cannot get far from the base. */
	unsigned int bits = ZydisRegisterGetWidth(in->decoded.machine_mode, operand->mem.index);
	unsigned int lanes = in->decoded.opcode & 1 ? bits / 64 : 0;
	__u64 indices[ZMM_BYTES / sizeof(__u64)];

	read_vector(in->context, operand->mem.index, (char *)indices);
	for (unsigned int lane = 0; lane < lanes; lane++) {
		__u64 address = base + indices[lane] * operand->mem.scale;

		if (!is_canonical(address) && uses_lane(in, lane, operand->size / 8))
			return address;
	}
	return base;
}

static __u64 address_of(const struct instruction *in, const ZydisDecodedOperand *operand)
{
	__u64 address = operand->mem.disp.value + read_register(in->context, operand->mem.base);

	if (operand->mem.base == ZYDIS_REGISTER_RIP)
		address += in->context->uc_mcontext.gregs[REG_RIP] + in->decoded.length;
	if (operand->mem.type == ZYDIS_MEMOP_TYPE_VSIB)
		return first_bad_lane(in, operand, address);
	return address + read_register(in->context, operand->mem.index) * operand->mem.scale;
}

static struct fault_access decode_access(const ucontext_t *context)
{
	const void *code = to_pointer(context->uc_mcontext.gregs[REG_RIP]);
	struct instruction in = { .context = context };
	ZydisDecoder decoder;

	ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	if (ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder, code, ZYDIS_MAX_INSTRUCTION_LENGTH,
					       &in.decoded, in.operands)))
		in.decoded.operand_count = 0;

	for (unsigned int i = 0; i < in.decoded.operand_count; i++) {
		const ZydisDecodedOperand *operand = &in.operands[i];
		bool writes = operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
		struct fault_access access;

		if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY || !operand->actions)
			continue;
		access = (struct fault_access){ address_of(&in, operand), operand->size / 8,
						writes ? FERRY_CRASH_WRITE : FERRY_CRASH_READ };
		if (!is_canonical(access.address))
			return access;
		access.flags |= FERRY_CRASH_MISALIGNED;
		if (access.bytes >= XMM_BYTES && access.address % access.bytes)
			return access;
	}
	return (struct fault_access){ .flags = FERRY_CRASH_NO_ADDRESS };
}

struct fault_access context_access(const ucontext_t *context, __u64 address)
{
	const greg_t *registers = context->uc_mcontext.gregs;
	struct fault_access access = { .address = address };

	if (registers[REG_TRAPNO] != TRAP_PAGE_FAULT)
		return decode_access(context);
	if (!(registers[REG_ERR] & PAGE_FAULT_FETCH))
		access.flags = registers[REG_ERR] & PAGE_FAULT_WRITE ? FERRY_CRASH_WRITE :
								       FERRY_CRASH_READ;
	return access;
}
