/* arm64 instructions: arithmetic and control flow. */
#include "arch/arm64/encoding.h"
#include "arch/arm64/text.h"
#include "util/base/parse.h"

static bool is_wide(uint32_t word)
{
	return bit_of(word, 31);
}

static void set(uint32_t word, struct insn *insn, enum insn_op op, uint8_t dest,
		struct insn_sum sum)
{
	insn_add_effect(insn, op, dest, is_wide(word) ? 8 : 4, sum, ARCH_NO_REG);
}

static void set_number(struct insn *insn, uint8_t dest)
{
	insn_add_effect(insn, OP_NUMBER, dest, 8, sum_of(ARCH_NO_REG, 0), ARCH_NO_REG);
}

/* An instruction that sets the flags writes the zero register where others write sp. */
static uint8_t dest_beside_flags(uint32_t word, bool sets_flags, struct insn *insn)
{
	if (!sets_flags)
		return reg_or_sp(word, 0);
	insn->traits |= INSN_SETS_FLAGS;
	return reg_or_zero(word, 0);
}

static void compare_constant(uint32_t word, struct insn *insn, uint8_t left, int64_t constant,
			     bool masks)
{
	if (insn->traits & INSN_SETS_FLAGS && left != ARCH_NO_REG)
		insn->compare = (struct insn_compare){ constant, left, ARCH_NO_REG,
						       is_wide(word) ? 8 : 4, masks };
}

/* cmp, subs, tst and ands, if they shift nothing. */
static void compare_registers(uint32_t word, struct insn *insn, bool masks)
{
	if (bit_of(word, 30) && !bit_of(word, 21) && !bits_of(word, 15, 10)) {
		compare_constant(word, insn, reg_or_zero(word, 5), 0, masks);
		insn->compare.right = reg_or_zero(word, 16);
	}
}

static void pc_relative(uint32_t word, struct insn *insn)
{
	int64_t distance = signed_bits_of(word, 23, 5) * 4 + bits_of(word, 30, 29);
	struct insn_sum sum =
		sum_of(ARCH_NO_REG, bit_of(word, 31) ? (insn->address & -4096) + distance * 4096
						     : insn->address + distance);
	sum.origin = ORIGIN_PC;
	insn->traits |= bit_of(word, 31) ? INSN_PAGE : 0;
	insn_add_effect(insn, OP_SUM, reg_or_zero(word, 0), 8, sum, ARCH_NO_REG);
}

static void add_immediate(uint32_t word, struct insn *insn)
{
	int64_t value = (int64_t)bits_of(word, 21, 10) << 12 * bit_of(word, 22);
	set(word, insn, OP_SUM, dest_beside_flags(word, bit_of(word, 29), insn),
	    sum_of(reg_or_sp(word, 5), bit_of(word, 30) ? -value : value));
	compare_constant(word, insn, reg_or_sp(word, 5), bit_of(word, 30) ? value : -value, false);
	insn->compare.carry_differs = !bit_of(word, 30);
}

/* A run of ones, rotated within an element that repeats through the register. */
static uint64_t bit_mask(uint32_t word)
{
	unsigned int ones = bits_of(word, 15, 10), pattern = bit_of(word, 22) << 6 | (~ones & 63);
	unsigned int width = 1U << (31 - __builtin_clz(pattern | 2));
	uint64_t mask = UINT64_MAX >> (63 - (ones & (width - 1)));
	for (unsigned int filled = width; filled < 64; filled *= 2)
		mask |= mask << filled;
	unsigned int turn = bits_of(word, 21, 16);
	mask = mask >> turn | mask << (-turn & 63);
	return is_wide(word) ? mask : (uint32_t)mask;
}

static void logical_immediate(uint32_t word, struct insn *insn)
{
	unsigned int kind = bits_of(word, 30, 29);
	uint8_t source = reg_or_zero(word, 5);
	enum insn_op op = kind == 2		  ? OP_NUMBER
			  : kind != 1		  ? OP_AND
			  : source == ARCH_NO_REG ? OP_SUM
						  : OP_OR;
	set(word, insn, op, dest_beside_flags(word, kind == 3, insn),
	    sum_of(source, bit_mask(word)));
	compare_constant(word, insn, source, bit_mask(word), true);
}

static void move_wide(uint32_t word, struct insn *insn)
{
	uint8_t dest = reg_or_zero(word, 0);
	uint64_t value = (uint64_t)bits_of(word, 20, 5) << 16 * bits_of(word, 22, 21);
	if (!bit_of(word, 30))
		value = is_wide(word) ? ~value : (uint32_t)~value;
	if (bit_of(word, 29)) /* movk */
		set_number(insn, dest);
	else
		set(word, insn, OP_SUM, dest, sum_of(ARCH_NO_REG, value));
}

/* Left shifts and extensions are sums; the rest take bits apart. */
static void bit_field(uint32_t word, struct insn *insn)
{
	unsigned int width = is_wide(word) ? 64 : 32, kind = bits_of(word, 30, 29);
	unsigned int turn = bits_of(word, 21, 16), kept = bits_of(word, 15, 10) + 1;
	unsigned int shift = (width - turn) & (width - 1);
	bool is_whole = shift + kept == width, extends = kept == 8 || kept == 16 || kept == 32;
	uint8_t dest = reg_or_zero(word, 0);
	if (kind == 1) { /* bfi keeps the rest of a register that may be a pointer */
		note_write(insn, dest);
	} else if ((turn && kept > turn) || shift > 30 || (!is_whole && !extends)) {
		set_number(insn, dest);
	} else {
		enum insn_extend extend =
			is_whole ? EXTEND_NONE
				 : (kind ? EXTEND_U8 : EXTEND_S8) + __builtin_ctz(kept / 8);
		set(word, insn, OP_SUM, dest,
		    sum_indexed(ARCH_NO_REG, reg_or_zero(word, 5), extend, 1 << shift));
	}
}

static void logical_register(uint32_t word, struct insn *insn)
{
	if (bits_of(word, 30, 29) == 3)
		insn->traits |= INSN_SETS_FLAGS;
	compare_registers(word, insn, true);
	if ((word & 0x7fe0ffe0) == 0x2a0003e0) /* mov */
		set(word, insn, OP_SUM, reg_or_zero(word, 0), sum_of(reg_or_zero(word, 16), 0));
	else
		set_number(insn, reg_or_zero(word, 0));
}

static void add_shifted(uint32_t word, struct insn *insn)
{
	unsigned int shift = bits_of(word, 15, 10);
	uint8_t dest = reg_or_zero(word, 0);
	if (bit_of(word, 29))
		insn->traits |= INSN_SETS_FLAGS;
	compare_registers(word, insn, false);
	if (bits_of(word, 23, 22) || shift > 30)
		note_write(insn, dest);
	else
		set(word, insn, OP_SUM, dest,
		    sum_indexed(reg_or_zero(word, 5), reg_or_zero(word, 16), EXTEND_NONE,
				(bit_of(word, 30) ? -1 : 1) * (1 << shift)));
}

static void add_extended(uint32_t word, struct insn *insn)
{
	set(word, insn, OP_SUM, dest_beside_flags(word, bit_of(word, 29), insn),
	    sum_indexed(reg_or_sp(word, 5), reg_or_zero(word, 16), extend_of(word),
			(bit_of(word, 30) ? -1 : 1) * (1 << bits_of(word, 12, 10))));
}

static void select_by_flags(uint32_t word, struct insn *insn)
{
	uint8_t dest = reg_or_zero(word, 0), first = reg_or_zero(word, 5);
	uint8_t second = reg_or_zero(word, 16);
	if (!bit_of(word, 30) && !bit_of(word, 10))
		insn_add_effect(insn, OP_SELECT, dest, is_wide(word) ? 8 : 4, sum_of(first, 0),
				second);
	else if (first == ARCH_NO_REG && second == ARCH_NO_REG) /* cset */
		set_number(insn, dest);
	else
		note_write(insn, dest);
}

static void multiply(uint32_t word, struct insn *insn)
{
	unsigned int kind = bits_of(word, 23, 21);
	uint8_t dest = reg_or_zero(word, 0), factor = reg_or_zero(word, 16);
	enum insn_extend extend = kind == 1 ? EXTEND_S32 : kind == 5 ? EXTEND_U32 : EXTEND_NONE;
	struct insn_sum sum = sum_indexed(reg_or_zero(word, 10), reg_or_zero(word, 5), extend,
					  bit_of(word, 15) ? -1 : 1);
	if (kind & 2 || factor == ARCH_NO_REG || sum.index == ARCH_NO_REG)
		set_number(insn, dest);
	else
		insn_add_effect(insn, OP_PRODUCT, dest, is_wide(word) ? 8 : 4, sum, factor);
}

static void gives_number(uint32_t word, struct insn *insn)
{
	set_number(insn, reg_or_zero(word, 0));
}

static void gives_anything(uint32_t word, struct insn *insn)
{
	note_write(insn, reg_or_zero(word, 0));
}

static void retags(uint32_t word, struct insn *insn)
{
	note_write(insn, reg_or_sp(word, 0));
}

static void compares(uint32_t word, struct insn *insn)
{
	insn->traits |= INSN_SETS_FLAGS;
}

static void with_carry(uint32_t word, struct insn *insn)
{
	gives_anything(word, insn);
	compares(word, insn);
}

static void from_float(uint32_t word, struct insn *insn)
{
	unsigned int kind = bits_of(word, 18, 16);
	if (kind == 6) /* fmov: compilers park pointers in vector registers too */
		gives_anything(word, insn);
	else if (!(kind & 2))
		gives_number(word, insn);
}

static void jump(uint32_t word, struct insn *insn)
{
	insn->flow = bit_of(word, 31) ? FLOW_CALL : FLOW_JUMP;
	insn->target = insn->address + 4 * signed_bits_of(word, 25, 0);
	if (insn->flow == FLOW_CALL)
		note_write(insn, ARM64_LR);
}

static void branch_on_flags(uint32_t word, struct insn *insn)
{
	insn->flow = FLOW_BRANCH;
	insn->target = insn->address + 4 * signed_bits_of(word, 23, 5);
	insn->condition = CONDITION_FLAGS;
	insn->condition_code = bits_of(word, 3, 0);
}

static void branch_on_register(uint32_t word, struct insn *insn)
{
	bool tests_bit = bit_of(word, 25);
	insn->flow = FLOW_BRANCH;
	insn->target = insn->address + 4 * signed_bits_of(word, tests_bit ? 18 : 23, 5);
	insn->condition = bit_of(word, 24) ? CONDITION_NOT_ZERO : CONDITION_ZERO;
	insn->tested = reg_or_zero(word, 0);
	insn->tested_mask = tests_bit	    ? REG_BIT(is_wide(word) << 5 | bits_of(word, 23, 19))
			    : is_wide(word) ? UINT64_MAX
					    : UINT32_MAX;
}

/* cbne and its kin, from Armv9.6. */
static void compare_and_branch(uint32_t word, struct insn *insn)
{
	insn->flow = FLOW_BRANCH;
	insn->target = insn->address + 4 * signed_bits_of(word, 13, 5);
	insn->condition = CONDITION_UNDECIDED;
}

static void jump_to_register(uint32_t word, struct insn *insn)
{
	unsigned int kind = bits_of(word, 23, 21);
	insn->flow = kind == 0 ? FLOW_JUMP : kind == 1 ? FLOW_CALL : FLOW_RETURN;
	if (insn->flow != FLOW_RETURN)
		insn->target_reg = reg_or_zero(word, 5);
	if (insn->flow == FLOW_CALL)
		note_write(insn, ARM64_LR);
}

static void exception(uint32_t word, struct insn *insn)
{
	insn->flow = bits_of(word, 23, 21) ? FLOW_STOP : FLOW_SYSTEM_CALL;
	if (insn->flow == FLOW_SYSTEM_CALL)
		note_write(insn, 0);
}

static void hint(uint32_t word, struct insn *insn)
{
	unsigned int number = bits_of(word, 11, 5);
	if (number == 0)
		insn->traits |= INSN_PADDING;
	else if (number <= 3) /* yield, wfe, wfi */
		insn->traits |= INSN_BARRIER;
	else if (number == 7 || number >> 3 == 3) /* xpaclri, paciasp and their kin */
		note_write(insn, ARM64_LR);
	else if (number >> 3 == 1 && !(number & 1)) /* pacia1716 */
		note_write(insn, 17);
}

static void barrier(uint32_t word, struct insn *insn)
{
	insn->traits |= INSN_BARRIER;
}

/* dc zva: only the hardware knows the block's size. */
static void zero_block(uint32_t word, struct insn *insn)
{
	insn->access.flags = ACCESS_STORE;
	insn->access.address = sum_of(reg_or_zero(word, 0), 0);
}

static void read_system_register(uint32_t word, struct insn *insn)
{
	struct insn_sum sum = sum_of(ARCH_NO_REG, 0);
	uint32_t name = word & ~31U;
	sum.origin = name == 0xd53bd040				? ORIGIN_THREAD
		     : name == 0xd538d080 || name == 0xd53cd040 ? ORIGIN_PER_CPU
								: ORIGIN_NONE;
	if (sum.origin)
		set(word, insn, OP_SUM, reg_or_zero(word, 0), sum);
	else
		gives_anything(word, insn);
}

static void undefined(uint32_t word, struct insn *insn)
{
	insn->flow = FLOW_STOP;
}

/* The first that fits. Any other instruction changes no integer register. */
static const struct {
	uint32_t mask, value;
	void (*decode)(uint32_t word, struct insn *insn);
} classes[] = {
	{ 0x0a000000, 0x08000000, arm64_decode_access },
	{ 0x1f800000, 0x11000000, add_immediate },
	{ 0x1f000000, 0x0a000000, logical_register },
	{ 0x7c000000, 0x14000000, jump },
	{ 0x1f800000, 0x12800000, move_wide },
	{ 0xff000000, 0x54000000, branch_on_flags },
	{ 0x7c000000, 0x34000000, branch_on_register },
	{ 0x7e000000, 0x74000000, compare_and_branch },
	{ 0x1f000000, 0x10000000, pc_relative },
	{ 0x1f200000, 0x0b000000, add_shifted },
	{ 0x1f200000, 0x0b200000, add_extended },
	{ 0x1f800000, 0x12000000, logical_immediate },
	{ 0x1f800000, 0x13000000, bit_field },
	{ 0x1f800000, 0x13800000, gives_number }, /* extr */
	{ 0x1fc00000, 0x11800000, retags },	  /* addg */
	{ 0x1fc00000, 0x11c00000, gives_number }, /* smax */
	{ 0x1fe00000, 0x1a800000, select_by_flags },
	{ 0x1f000000, 0x1b000000, multiply },
	{ 0x1fe0fc00, 0x1a000000, with_carry },
	{ 0x1fa00000, 0x1a000000, compares },	    /* ccmp, rmif */
	{ 0xffe0fc00, 0x9ac01000, retags },	    /* irg */
	{ 0xffff0000, 0xdac10000, gives_anything }, /* pacia */
	{ 0x1fe00000, 0x1ac00000, gives_number },   /* udiv, lslv, clz, crc32 */
	{ 0xfe000000, 0xd6000000, jump_to_register },
	{ 0xfffff01f, 0xd503201f, hint },
	{ 0xfffff01f, 0xd503301f, barrier },
	{ 0xffffffe0, 0xd50b7420, zero_block },
	{ 0xffe00000, 0xd5200000, read_system_register },
	{ 0xff000000, 0xd4000000, exception },
	{ 0x5f20fc00, 0x1e200000, from_float },
	{ 0x5f200000, 0x1e000000, from_float },
	{ 0xbfe0ec00, 0x0e002c00, gives_anything }, /* umov, smov */
	{ 0x5f203c00, 0x1e202000, compares },	    /* fcmp */
	{ 0x5f200c00, 0x1e200400, compares },	    /* fccmp */
	{ 0x1e000000, 0x04000000, arm64_decode_sve },
	{ 0x9e000000, 0x80000000, arm64_decode_sme },
	{ 0x1c000000, 0x00000000, undefined },
};

static void decode(const uint8_t *bytes, size_t size, uint64_t address, struct insn *ret)
{
	insn_reset(ret, address, MIN(size, 4));
	if (size < 4) {
		ret->flow = FLOW_STOP;
		ret->traits = INSN_INVALID;
		return;
	}
	uint32_t word = load_u32(bytes);
	for (size_t i = 0; i < ARRAY_LEN(classes); i++) {
		if ((word & classes[i].mask) == classes[i].value) {
			classes[i].decode(word, ret);
			return;
		}
	}
}

static bool flags_satisfy(uint64_t flags, uint8_t condition_code)
{
	bool negative = bit_of(flags, 31), zero = bit_of(flags, 30), carry = bit_of(flags, 29);
	bool overflow = bit_of(flags, 28), at_least = negative == overflow;
	const bool holds[] = { zero,	       carry,	 negative,	   overflow,
			       carry && !zero, at_least, at_least && !zero };
	return condition_code >= 14 || holds[condition_code >> 1] != (condition_code & 1);
}

static uint64_t flags_register(struct insn_flags flags, bool masks)
{
	bool carry = !masks && !flags.borrow;
	return (uint64_t)flags.negative << 31 | flags.zero << 30 | carry << 29 |
	       flags.overflow << 28;
}

/* Outline atomics, such as __aarch64_ldadd8_relax. The pointer comes after the values. */
static bool helper_access(const char *symbol, struct insn_access *ret)
{
	static const char prefix[] = "__aarch64_";
	static const char *const operations[] = {
		"cas", "swp", "ldadd", "ldclr", "ldeor", "ldset"
	};
	if (!starts_with(symbol, prefix))
		return false;
	symbol += strlen(prefix);
	for (size_t i = 0; i < ARRAY_LEN(operations); i++) {
		size_t length = strlen(operations[i]);
		unsigned long size = strncmp(symbol, operations[i], length)
					     ? 0
					     : strtoul(symbol + length, nullptr, 10);
		if (!size || size > 16)
			continue;
		bool compares = i == 0;
		ret->address = sum_of((1 + compares) * (size == 16 ? 2 : 1), 0);
		ret->flags = ACCESS_LOAD | ACCESS_STORE | ACCESS_ATOMIC;
		ret->size = size;
		return true;
	}
	return false;
}

const struct insn_ops arm64_insn_ops = {
	.helper_access = helper_access,
	.flags_satisfy = flags_satisfy,
	.flags_register = flags_register,
	.decode = decode,
	.format = arm64_format,
	.abi = {
		.call_clobbers = (REG_BIT(19) - 1) | REG_BIT(ARM64_LR),
		.arguments = { 0, 1, 2, 3, 4, 5, 6, 7 },
		.argument_count = 8,
		.result = 0,
.second_result = 1,
.result_address = 8,
		.thread_block_gap = 16,
	},
};
