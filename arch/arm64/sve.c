/* SVE and SME: their memory accesses, and the few other instructions that write an x register. */
#include "arch/arm64/encoding.h"

enum addressing {
	SCALAR_SCALAR,	     /* [x1, x2, lsl #2] */
	SCALAR_VECTORS,	     /* [x1, #2, mul vl] */
	SCALAR_BYTES,	     /* [x1, #8] */
	SCALAR_WORD_OFFSETS, /* [x1, z2.s, sxtw #2] */
	SCALAR_LONG_OFFSETS, /* [x1, z2.d, lsl #3] */
	VECTOR_BYTES,	     /* [z1.d, #8] */
	VECTOR_SCALAR,	     /* [z1.d, x2] */
};

enum data {
	DATA_LANES,
	DATA_WHOLE_VECTOR,
	DATA_WHOLE_PREDICATE,
	DATA_PREFETCH,
};

struct sve_access {
	const char *variant; /* of the mnemonic, between "ld" and the count: "ff", "nf" or "nt" */
	const char *replica; /* after the count: "r", "rq" or "ro" */
	enum addressing addressing;
	enum data data;
	bool stores, is_signed, scaled, signed_offsets;
	unsigned int more_registers;
	unsigned int memory_log, lane_log; /* the size of an element in each */
	unsigned int size;		   /* 0 if it depends on the vector length */
	int offset;
};

static void set_data_type(struct sve_access *access, unsigned int high, unsigned int low)
{
	access->is_signed = low < high;
	access->memory_log = access->is_signed ? 3 - high : high;
	access->lane_log = access->is_signed ? 3 - low : low;
}

static void set_contiguous(uint32_t word, bool by_constant, struct sve_access *access)
{
	access->addressing = by_constant ? SCALAR_VECTORS : SCALAR_SCALAR;
	access->offset = signed_bits_of(word, 19, 16) * (int)(access->more_registers + 1);
}

/* ld2 to ld4 and their stores, whose encoding for one register is the non-temporal access. */
static void set_structures(uint32_t word, struct sve_access *access)
{
	access->more_registers = bits_of(word, 22, 21);
	access->variant = access->more_registers ? nullptr : "nt";
	access->lane_log = access->memory_log;
}

static void set_whole_register(uint32_t word, struct sve_access *access)
{
	access->data = bit_of(word, 14) ? DATA_WHOLE_VECTOR : DATA_WHOLE_PREDICATE;
	access->addressing = SCALAR_VECTORS;
	access->offset = signed_bits_of(word, 21, 16) * 8 + bits_of(word, 12, 10);
}

static void set_vector_base(uint32_t word, struct sve_access *access)
{
	access->addressing = VECTOR_BYTES;
	access->offset = bits_of(word, 20, 16) << access->memory_log;
}

static bool contiguous_load(uint32_t word, struct sve_access *access)
{
	unsigned int form = bits_of(word, 15, 13);
	if (form == 4)
		return false;
	if (form >= 6) {
		set_structures(word, access);
	} else if (form >= 2) {
		set_data_type(access, bits_of(word, 24, 23), bits_of(word, 22, 21));
		access->variant = form == 3 ? "ff" : form == 5 && bit_of(word, 20) ? "nf" : nullptr;
	} else {
		access->replica = bit_of(word, 21) ? "ro" : "rq";
		access->lane_log = access->memory_log;
		access->size = 16 << bit_of(word, 21);
	}
	set_contiguous(word, form >= 5 && form != 6, access);
	if (form == 1) {
		access->addressing = SCALAR_BYTES;
		access->offset *= (int)access->size;
	}
	return true;
}

static bool store(uint32_t word, struct sve_access *access)
{
	unsigned int form = bits_of(word, 15, 13);
	access->stores = true;
	access->lane_log = 3 - bit_of(word, 22);
	access->scaled = bit_of(word, 21);
	if (bits_of(word, 24, 22) == 6 && (form == 0 || form == 2)) {
		set_whole_register(word, access);
	} else if (form == 2 || form == 3 || form == 7) {
		access->lane_log = bits_of(word, 22, 21);
		if (form == 3 || (form == 7 && bit_of(word, 20)))
			set_structures(word, access);
		set_contiguous(word, form == 7, access);
	} else if (form == 1) {
		access->variant = "nt";
		access->addressing = VECTOR_SCALAR;
	} else if (form == 5 && bit_of(word, 22)) {
		access->lane_log = 3 - bit_of(word, 21);
		set_vector_base(word, access);
	} else {
		access->addressing = form == 5 ? SCALAR_LONG_OFFSETS : SCALAR_WORD_OFFSETS;
		access->signed_offsets = bit_of(word, 14);
	}
	return form != 0 || access->data != DATA_LANES;
}

/* What is left of the gathers' encodings when the offsets are not a vector. */
static bool gather_by_vector_base(uint32_t word, bool long_lanes, struct sve_access *access)
{
	unsigned int form = bits_of(word, 15, 13);
	set_vector_base(word, access);
	if (bit_of(word, 21))
		return true;
	if (form == 7 || (form == 6 && !long_lanes)) {
		access->data = DATA_PREFETCH;
		access->addressing = form == 7 ? VECTOR_BYTES : SCALAR_SCALAR;
		return true;
	}
	access->variant = "nt";
	access->addressing = VECTOR_SCALAR;
	access->is_signed = !bit_of(word, long_lanes ? 14 : 13);
	return !long_lanes || form != 5;
}

static bool gather(uint32_t word, bool long_lanes, struct sve_access *access)
{
	if (!long_lanes && bit_of(word, 15) && bit_of(word, 22)) {
		set_data_type(access, bits_of(word, 24, 23), bits_of(word, 14, 13));
		access->replica = "r";
		access->addressing = SCALAR_BYTES;
		access->size = 1 << access->memory_log;
		access->offset = bits_of(word, 21, 16) * access->size;
		return true;
	}
	if (!long_lanes && !bit_of(word, 15) && access->memory_log == 3) {
		set_whole_register(word, access);
		if (bit_of(word, 22)) {
			access->data = DATA_PREFETCH;
			access->memory_log = bits_of(word, 14, 13);
			access->offset = signed_bits_of(word, 21, 16);
		}
		return true;
	}
	access->lane_log = 2 + long_lanes;
	access->is_signed = !bit_of(word, 14);
	access->variant = bit_of(word, 13) ? "ff" : nullptr;
	if (bit_of(word, 15) && !bit_of(word, 22))
		return gather_by_vector_base(word, long_lanes, access);
	access->addressing = bit_of(word, 15) ? SCALAR_LONG_OFFSETS : SCALAR_WORD_OFFSETS;
	access->signed_offsets = bit_of(word, 22);
	access->scaled = bit_of(word, 21);
	if (access->scaled && !access->memory_log) {
		access->data = DATA_PREFETCH;
		access->memory_log = bits_of(word, 14, 13);
	}
	return true;
}

static bool classify(uint32_t word, struct sve_access *ret)
{
	*ret = (struct sve_access){ .memory_log = bits_of(word, 24, 23) };
	if ((word & 0x9e000000) != 0x84000000)
		return false;
	if (!bit_of(word, 29))
		return gather(word, bit_of(word, 30), ret);
	return bit_of(word, 30) ? store(word, ret) : contiguous_load(word, ret);
}

static void decode_other(uint32_t word, struct insn *insn)
{
	static const struct {
		uint32_t mask, value;
		bool is_number;
	} writers[] = {
		{ 0xfffff000, 0x04bf5000, true },  /* rdvl */
		{ 0xff30fc00, 0x0420e000, true },  /* cntb */
		{ 0xff3fc000, 0x25208000, true },  /* cntp */
		{ 0xff30f800, 0x0430e000, false }, /* incb, decb */
		{ 0xff20f000, 0x0420f000, false }, /* sqincb */
		{ 0xff3efe00, 0x252c8800, false }, /* incp, decp */
		{ 0xff3cfa00, 0x25288800, false }, /* sqincp */
		{ 0xff2ee000, 0x0520a000, false }, /* lasta, clasta */
	};
	/* Compares, loop tests and the operations on predicates are among these. */
	if (bit_of(word, 29))
		insn->traits |= INSN_SETS_FLAGS;
	if ((word & 0xffa0f000) == 0x04205000) /* addvl, addpl */
		note_write(insn, reg_or_sp(word, 0));
	for (size_t i = 0; i < ARRAY_LEN(writers); i++) {
		if ((word & writers[i].mask) != writers[i].value)
			continue;
		note_write(insn, reg_or_zero(word, 0));
		if (writers[i].is_number)
			insn_add_effect(insn, OP_NUMBER, reg_or_zero(word, 0), 8,
					sum_of(ARCH_NO_REG, 0), ARCH_NO_REG);
	}
}

void arm64_decode_sve(uint32_t word, struct insn *insn)
{
	struct sve_access sve;
	if (!classify(word, &sve)) {
		decode_other(word, insn);
		return;
	}
	struct insn_access *access = &insn->access;
	uint8_t base = reg_or_sp(word, 5), index = reg_or_zero(word, 16);
	access->size = sve.size;
	access->flags = sve.data == DATA_PREFETCH ? ACCESS_PREFETCH
			: sve.stores		  ? ACCESS_STORE | ACCESS_VECTOR
						  : ACCESS_LOAD | ACCESS_VECTOR;
	if (sve.addressing == SCALAR_SCALAR) {
		access->address = sum_indexed(base, index, EXTEND_NONE, 1 << sve.memory_log);
	} else if (sve.addressing == SCALAR_BYTES ||
		   (sve.addressing == SCALAR_VECTORS && !sve.offset)) {
		access->address = sum_of(base, sve.offset);
	} else {
		access->flags |= ACCESS_SCATTERED;
		access->address.base = sve.addressing == VECTOR_BYTES	 ? ARCH_NO_REG
				       : sve.addressing == VECTOR_SCALAR ? index
									 : base;
	}
}

void arm64_decode_sme(uint32_t word, struct insn *insn)
{
	bool is_tile = word >> 25 == 0x70, is_group = (word & 0xfe800000) == 0xa0000000;
	if (!is_tile && !is_group)
		return;
	struct insn_access *access = &insn->access;
	access->flags = (bit_of(word, 21) ? ACCESS_STORE : ACCESS_LOAD) | ACCESS_VECTOR;
	access->address = sum_of(reg_or_sp(word, 5), 0);
	unsigned int scale = is_group ? bits_of(word, 14, 13) : MIN(bits_of(word, 24, 22), 4);
	if (is_group ? !bit_of(word, 22) : bits_of(word, 24, 22) != 4)
		access->address = sum_indexed(access->address.base, reg_or_zero(word, 16),
					      EXTEND_NONE, 1 << scale);
	else if (is_group ? bits_of(word, 19, 16) : bits_of(word, 3, 0))
		access->flags |= ACCESS_SCATTERED;
}

static char lane_letter(const struct sve_access *access)
{
	return "bhsd"[access->lane_log];
}

static void add_address(struct text *text, uint32_t word, const struct sve_access *access)
{
	enum addressing addressing = access->addressing;
	text_putc(text, '[');
	if (addressing >= VECTOR_BYTES)
		text_printf(text, "z%u.%c", bits_of(word, 9, 5), lane_letter(access));
	else
		arm64_add_reg(text, reg_or_sp(word, 5), true);
	if (addressing == SCALAR_SCALAR || addressing == VECTOR_SCALAR) {
		text_puts(text, ", ");
		arm64_add_reg(text, reg_or_zero(word, 16), true);
		if (addressing == SCALAR_SCALAR && access->memory_log)
			text_printf(text, ", lsl #%u", access->memory_log);
	} else if (addressing == SCALAR_WORD_OFFSETS || addressing == SCALAR_LONG_OFFSETS) {
		text_printf(text, ", z%u.%c", bits_of(word, 20, 16), lane_letter(access));
		bool shifts = access->scaled && access->memory_log;
		if (addressing == SCALAR_WORD_OFFSETS)
			text_puts(text, access->signed_offsets ? ", sxtw" : ", uxtw");
		else if (shifts)
			text_puts(text, ", lsl");
		if (shifts)
			text_printf(text, " #%u", access->memory_log);
	} else if (access->offset) {
		text_printf(text, ", #%d%s", access->offset,
			    addressing == SCALAR_VECTORS ? ", mul vl" : "");
	}
	text_putc(text, ']');
}

static void add_lanes(struct text *text, uint32_t word, const struct sve_access *access)
{
	unsigned int first = bits_of(word, 4, 0), last = first + access->more_registers;
	text_printf(text, "%s%s%u%s%s%c {", access->stores ? "st" : "ld", access->variant ?: "",
		    access->more_registers + 1, access->replica ?: "", access->is_signed ? "s" : "",
		    "bhwd"[access->memory_log]);
	bool as_range = access->more_registers > 1 && last < 32;
	for (unsigned int z = first; z <= last; z += as_range ? access->more_registers : 1)
		text_printf(text, "%sz%u.%c",
			    z == first ? ""
			    : as_range ? "-"
				       : ", ",
			    z % 32, lane_letter(access));
	text_printf(text, "}, p%u%s, ", bits_of(word, 12, 10), access->stores ? "" : "/z");
}

static void add_prefetch(struct text *text, uint32_t word, const struct sve_access *access)
{
	text_printf(text, "prf%c ", "bhwd"[access->memory_log]);
	if (bits_of(word, 2, 1) == 3)
		text_printf(text, "#%u", bits_of(word, 3, 0));
	else
		text_printf(text, "p%sl%u%s", bit_of(word, 3) ? "st" : "ld",
			    bits_of(word, 2, 1) + 1, bit_of(word, 0) ? "strm" : "keep");
	text_printf(text, ", p%u, ", bits_of(word, 12, 10));
}

bool arm64_format_sve(uint32_t word, struct text *text)
{
	struct sve_access access;
	if (!classify(word, &access))
		return false;
	if (access.data == DATA_LANES)
		add_lanes(text, word, &access);
	else if (access.data == DATA_PREFETCH)
		add_prefetch(text, word, &access);
	else
		text_printf(text, "%s %c%u, ", access.stores ? "str" : "ldr",
			    access.data == DATA_WHOLE_VECTOR ? 'z' : 'p', bits_of(word, 4, 0));
	add_address(text, word, &access);
	return true;
}
