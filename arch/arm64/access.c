/* arm64 loads and stores, classified by mask, since Capstone 4 knows nothing after Armv8.0. */
#include "arch/arm64/encoding.h"

enum indexing {
	INDEX_OFFSET,
	INDEX_AFTER,
	INDEX_BEFORE,
};

enum {
	READ_AND_WRITE = ACCESS_LOAD | ACCESS_STORE | ACCESS_ATOMIC,
};

static unsigned int load_if(bool loads)
{
	return loads ? ACCESS_LOAD : ACCESS_STORE;
}

/* `first` and `second` are the registers of the data. */
static void transfer(struct insn *insn, unsigned int flags, unsigned int size, uint8_t first,
		     uint8_t second)
{
	insn->access.flags = flags;
	insn->access.size = size;
	if (flags & (ACCESS_VECTOR | ACCESS_PREFETCH))
		return;
	uint8_t *regs = flags & ACCESS_LOAD ? insn->access.loaded : insn->access.stored;
	regs[0] = first;
	regs[1] = second;
	if (flags & ACCESS_LOAD) {
		note_write(insn, first);
		note_write(insn, second);
	}
}

static void address_by_offset(uint32_t word, struct insn *insn, int64_t offset,
			      enum indexing indexing)
{
	uint8_t base = reg_or_sp(word, 5);
	insn->access.address = sum_of(base, indexing == INDEX_AFTER ? 0 : offset);
	if (indexing != INDEX_OFFSET)
		insn_add_effect(insn, OP_SUM, base, 8, sum_of(base, offset), ARCH_NO_REG);
}

/* The two bits that most encodings share. */
static enum indexing indexing_of(unsigned int bits)
{
	return bits == 1 ? INDEX_AFTER : bits == 3 ? INDEX_BEFORE : INDEX_OFFSET;
}

static uint8_t next_reg(uint8_t reg)
{
	return reg < ARM64_LR ? reg + 1 : ARCH_NO_REG;
}

static void exclusive(uint32_t word, struct insn *insn)
{
	unsigned int size = 1 << bits_of(word, 31, 30);
	uint8_t data = reg_or_zero(word, 0), status = reg_or_zero(word, 16);
	bool ordered = bit_of(word, 23), loads = bit_of(word, 22), doubled = bit_of(word, 21);
	address_by_offset(word, insn, 0, INDEX_OFFSET);
	if (ordered && doubled) { /* cas */
		transfer(insn, READ_AND_WRITE, size, status, ARCH_NO_REG);
		insn->access.stored[0] = data;
	} else if (doubled && size < 4) { /* casp */
		transfer(insn, READ_AND_WRITE | ACCESS_PAIR, 8 * size, status, next_reg(status));
		insn->access.stored[0] = data;
		insn->access.stored[1] = next_reg(data);
	} else if (ordered) { /* ldar, stlr */
		transfer(insn, load_if(loads), size, data, ARCH_NO_REG);
	} else {
		transfer(insn, load_if(loads) | ACCESS_ATOMIC | (doubled ? ACCESS_PAIR : 0),
			 size << doubled, data, doubled ? reg_or_zero(word, 10) : ARCH_NO_REG);
		if (!loads)
			note_write(insn, status);
	}
}

/* ld1 to ld4 and their stores. */
static void structures(uint32_t word, struct insn *insn)
{
	static const uint8_t registers[16] = { 4, 0, 4, 0, 3, 0, 3, 1, 2, 0, 2 };
	unsigned int size = registers[bits_of(word, 15, 12)] * (8 << bit_of(word, 30));
	if (bit_of(word, 24)) {
		unsigned int lane = bits_of(word, 15, 14);
		lane = lane == 3 ? bits_of(word, 11, 10) : lane + (lane == 2 && bit_of(word, 10));
		size = ((bit_of(word, 13) << 1 | bit_of(word, 21)) + 1) << lane;
	}
	transfer(insn, load_if(bit_of(word, 22)) | ACCESS_VECTOR, size, ARCH_NO_REG, ARCH_NO_REG);
	uint8_t base = reg_or_sp(word, 5), step = reg_or_zero(word, 16);
	insn->access.address = sum_of(base, 0);
	if (bit_of(word, 23))
		insn_add_effect(insn, OP_SUM, base, 8,
				step == ARCH_NO_REG ? sum_of(base, size)
						    : sum_indexed(base, step, EXTEND_NONE, 1),
				ARCH_NO_REG);
}

static void literal(uint32_t word, struct insn *insn)
{
	unsigned int kind = bits_of(word, 31, 30);
	uint8_t data = reg_or_zero(word, 0);
	if (bit_of(word, 26))
		transfer(insn, ACCESS_LOAD | ACCESS_VECTOR, 4 << kind, data, ARCH_NO_REG);
	else if (kind == 3)
		transfer(insn, ACCESS_PREFETCH, 0, data, ARCH_NO_REG);
	else
		transfer(insn, ACCESS_LOAD | (kind == 2 ? ACCESS_SIGNED : 0), kind == 1 ? 8 : 4,
			 data, ARCH_NO_REG);
	insn->access.address = sum_of(ARCH_NO_REG, insn->address + 4 * signed_bits_of(word, 23, 5));
	insn->access.address.origin = ORIGIN_PC;
}

static void pair(uint32_t word, struct insn *insn)
{
	unsigned int kind = bits_of(word, 31, 30), flags = load_if(bit_of(word, 22)) | ACCESS_PAIR;
	unsigned int each = kind == 2 ? 8 : 4, unit = each;
	if (bit_of(word, 26)) {
		flags |= ACCESS_VECTOR;
		each = unit = 4 << kind;
	} else if (kind == 1 && flags & ACCESS_LOAD) {
		flags |= ACCESS_SIGNED;
	} else if (kind == 1) { /* stgp */
		each = 8;
		unit = 16;
	}
	transfer(insn, flags, 2 * each, reg_or_zero(word, 0), reg_or_zero(word, 10));
	address_by_offset(word, insn, signed_bits_of(word, 21, 15) * unit,
			  indexing_of(bits_of(word, 24, 23)));
}

/* What ldr, str and their kin move. Gives the log of the unit of their offsets. */
static unsigned int one_register(uint32_t word, struct insn *insn)
{
	unsigned int scale = bits_of(word, 31, 30), kind = bits_of(word, 23, 22), flags;
	if (bit_of(word, 26)) {
		scale |= (kind & 2) << 1;
		flags = load_if(kind & 1) | ACCESS_VECTOR;
	} else if (kind >= 2) {
		flags = scale == 3 ? ACCESS_PREFETCH : ACCESS_LOAD | ACCESS_SIGNED;
	} else {
		flags = load_if(kind);
	}
	transfer(insn, flags, flags == ACCESS_PREFETCH ? 0 : 1 << scale, reg_or_zero(word, 0),
		 ARCH_NO_REG);
	return scale;
}

static void scaled_offset(uint32_t word, struct insn *insn)
{
	address_by_offset(word, insn, bits_of(word, 21, 10) << one_register(word, insn),
			  INDEX_OFFSET);
}

static void unscaled_offset(uint32_t word, struct insn *insn)
{
	one_register(word, insn);
	address_by_offset(word, insn, signed_bits_of(word, 20, 12),
			  indexing_of(bits_of(word, 11, 10)));
}

static void register_offset(uint32_t word, struct insn *insn)
{
	unsigned int scale = one_register(word, insn);
	insn->access.address = sum_indexed(reg_or_sp(word, 5), reg_or_zero(word, 16),
					   extend_of(word), 1 << (bit_of(word, 12) ? scale : 0));
}

/* ldraa and ldrab. */
static void authenticated(uint32_t word, struct insn *insn)
{
	transfer(insn, ACCESS_LOAD, 8, reg_or_zero(word, 0), ARCH_NO_REG);
	address_by_offset(word, insn, 8 * ((int64_t)bits_of(word, 20, 12) - 512 * bit_of(word, 22)),
			  bit_of(word, 11) ? INDEX_BEFORE : INDEX_OFFSET);
}

static void atomic(uint32_t word, struct insn *insn)
{
	unsigned int size = 1 << bits_of(word, 31, 30), op = bits_of(word, 15, 12);
	uint8_t data = reg_or_zero(word, 0), operand = reg_or_zero(word, 16);
	address_by_offset(word, insn, 0, INDEX_OFFSET);
	if (op <= 8) { /* ldadd to ldumin, then swp */
		transfer(insn, READ_AND_WRITE, size, data, ARCH_NO_REG);
		insn->access.stored[0] = op == 8 ? operand : ARCH_NO_REG;
	} else if (op == 12) { /* ldapr */
		transfer(insn, ACCESS_LOAD, size, data, ARCH_NO_REG);
	} else if (op == 13) { /* ld64b */
		transfer(insn, ACCESS_LOAD, 64, ARCH_NO_REG, ARCH_NO_REG);
		insn->writes |= (UINT64_C(0xff) << reg_or_sp(word, 0)) & (REG_BIT(ARM64_SP) - 1);
	} else { /* st64b and its kin */
		transfer(insn, ACCESS_STORE, 64, ARCH_NO_REG, ARCH_NO_REG);
		note_write(insn, operand);
	}
}

/* Of these, only stzg and stz2g touch the data as well as its tag. */
static void tags(uint32_t word, struct insn *insn)
{
	unsigned int kind = bits_of(word, 23, 22), mode = bits_of(word, 11, 10);
	if (!mode) {
		if (kind & 1)
			note_write(insn, reg_or_zero(word, 0));
		return;
	}
	if (kind & 1)
		transfer(insn, ACCESS_STORE, kind == 3 ? 32 : 16, ARCH_NO_REG, ARCH_NO_REG);
	address_by_offset(word, insn, 16 * signed_bits_of(word, 20, 12), indexing_of(mode));
}

/* The memory copy and set instructions: their destination. */
static void block(uint32_t word, struct insn *insn)
{
	transfer(insn, ACCESS_STORE | ACCESS_REPEATED, 1, ARCH_NO_REG, ARCH_NO_REG);
	insn->access.address = sum_of(reg_or_zero(word, 0), 0);
	note_write(insn, reg_or_zero(word, 0));
	note_write(insn, reg_or_zero(word, 5));
	if (bits_of(word, 23, 22) != 3)
		note_write(insn, reg_or_zero(word, 16));
}

void arm64_decode_access(uint32_t word, struct insn *insn)
{
	static const struct {
		uint32_t mask, value;
		void (*decode)(uint32_t word, struct insn *insn);
	} classes[] = {
		{ 0x3b000000, 0x39000000, scaled_offset },
		{ 0x3a000000, 0x28000000, pair },
		{ 0x3b200000, 0x38000000, unscaled_offset },
		{ 0x3b200c00, 0x38200800, register_offset },
		{ 0x3f200c00, 0x38200000, atomic },
		{ 0xff200400, 0xf8200400, authenticated },
		{ 0x3f000000, 0x08000000, exclusive },
		{ 0xbe000000, 0x0c000000, structures },
		{ 0x3b000000, 0x18000000, literal },
		{ 0x3f200c00, 0x19000000, unscaled_offset }, /* ldapur, stlur */
		{ 0xff200000, 0xd9200000, tags },
		{ 0xfb200c00, 0x19000400, block },
	};
	for (size_t i = 0; i < ARRAY_LEN(classes); i++) {
		if ((word & classes[i].mask) == classes[i].value) {
			classes[i].decode(word, insn);
			return;
		}
	}
	insn->flow = FLOW_STOP;
	insn->traits = INSN_INVALID;
}
