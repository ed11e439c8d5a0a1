/* Text for the instructions that came after Armv8.0, which is all that Capstone 4 knows. */
#include "arch/arm64/encoding.h"
#include "arch/arm64/text.h"

void arm64_add_reg(struct text *text, uint8_t reg, bool wide)
{
	if (reg == ARM64_SP)
		text_puts(text, "sp");
	else if (reg == ARCH_NO_REG)
		text_puts(text, wide ? "xzr" : "wzr");
	else
		text_printf(text, "%c%u", wide ? 'x' : 'w', reg);
}

static void add_data_reg(struct text *text, uint32_t word, unsigned int low, bool wide)
{
	arm64_add_reg(text, reg_or_zero(word, low), wide);
	text_puts(text, ", ");
}

static void add_base(struct text *text, uint32_t word, int offset)
{
	text_putc(text, '[');
	arm64_add_reg(text, reg_or_sp(word, 5), true);
	if (offset)
		text_printf(text, ", #%d", offset);
	text_putc(text, ']');
}

static const char *size_suffix(uint32_t word)
{
	return bit_of(word, 31) ? "" : bit_of(word, 30) ? "h" : "b";
}

static bool moves_long(uint32_t word)
{
	return bits_of(word, 31, 30) == 3;
}

static void atomic(uint32_t word, struct text *text)
{
	static const char *const names[] = { "add",  "clr",  "eor",  "set",
					     "smax", "smin", "umax", "umin" };
	bool swaps = bit_of(word, 15), acquires = bit_of(word, 23);
	bool discards = !swaps && !acquires && reg_or_zero(word, 0) == ARCH_NO_REG;
	text_printf(text, "%s%s%s%s%s ",
		    swaps      ? "swp"
		    : discards ? "st"
			       : "ld",
		    swaps ? "" : names[bits_of(word, 14, 12)], acquires ? "a" : "",
		    bit_of(word, 22) ? "l" : "", size_suffix(word));
	add_data_reg(text, word, 16, moves_long(word));
	if (!discards)
		add_data_reg(text, word, 0, moves_long(word));
	add_base(text, word, 0);
}

static void compare_and_swap(uint32_t word, struct text *text)
{
	bool is_pair = !bit_of(word, 23), wide = is_pair ? bit_of(word, 30) : moves_long(word);
	text_printf(text, "cas%s%s%s%s ", is_pair ? "p" : "", bit_of(word, 22) ? "a" : "",
		    bit_of(word, 15) ? "l" : "", is_pair ? "" : size_suffix(word));
	for (int low = 16; low >= 0; low -= 16) {
		add_data_reg(text, word, low, wide);
		if (is_pair)
			add_data_reg(text, word | 1U << low, low, wide);
	}
	add_base(text, word, 0);
}

static void acquire(uint32_t word, struct text *text)
{
	text_printf(text, "ldapr%s ", size_suffix(word));
	add_data_reg(text, word, 0, moves_long(word));
	add_base(text, word, 0);
}

static void ordered_with_offset(uint32_t word, struct text *text)
{
	unsigned int kind = bits_of(word, 23, 22);
	text_printf(text, "%s%s%s ", kind ? "ldapur" : "stlur", kind >= 2 ? "s" : "",
		    kind == 2 && bit_of(word, 31) ? "w" : size_suffix(word));
	add_data_reg(text, word, 0, moves_long(word) || kind == 2);
	add_base(text, word, signed_bits_of(word, 20, 12));
}

static void sve_loop_test(uint32_t word, struct text *text)
{
	static const char *const tests[] = { "ge", "gt", "lt", "le", "hs", "hi", "lo", "ls" };
	text_printf(text, "while%s p%u.%c, ", tests[bits_of(word, 11, 10) << 1 | bit_of(word, 4)],
		    bits_of(word, 3, 0), "bhsd"[bits_of(word, 23, 22)]);
	add_data_reg(text, word, 5, bit_of(word, 12));
	arm64_add_reg(text, reg_or_zero(word, 16), bit_of(word, 12));
}

static void sve_count(uint32_t word, struct text *text)
{
	text_printf(text, "%s%c ",
		    !bit_of(word, 20)  ? "cnt"
		    : bit_of(word, 10) ? "dec"
				       : "inc",
		    "bhwd"[bits_of(word, 23, 22)]);
	arm64_add_reg(text, reg_or_zero(word, 0), true);
	if (bits_of(word, 19, 16))
		text_printf(text, ", all, mul #%u", bits_of(word, 19, 16) + 1);
}

static void sve_all_true(uint32_t word, struct text *text)
{
	text_printf(text, "ptrue p%u.%c", bits_of(word, 3, 0), "bhsd"[bits_of(word, 23, 22)]);
}

bool arm64_format_recent(uint32_t word, struct text *text)
{
	static const struct {
		uint32_t mask, value;
		void (*add)(uint32_t word, struct text *text);
	} classes[] = {
		{ 0x3f208c00, 0x38200000, atomic },
		{ 0x3f20fc00, 0x38208000, atomic },
		{ 0x3fa07c00, 0x08a07c00, compare_and_swap },
		{ 0xbfa17c01, 0x08207c00, compare_and_swap },
		{ 0x3ffffc00, 0x38bfc000, acquire },
		{ 0x3f200c00, 0x19000000, ordered_with_offset },
		{ 0xff20e000, 0x25200000, sve_loop_test },
		{ 0xff30ffe0, 0x0420e3e0, sve_count },
		{ 0xff30fbe0, 0x0430e3e0, sve_count },
		{ 0xff3ffff0, 0x2518e3e0, sve_all_true },
	};
	static const struct {
		uint32_t word;
		const char *text;
	} fixed[] = {
		{ 0xd503233f, "paciasp" }, { 0xd503237f, "pacibsp" }, { 0xd50323bf, "autiasp" },
		{ 0xd50323ff, "autibsp" }, { 0xd50320ff, "xpaclri" }, { 0xd65f0bff, "retaa" },
		{ 0xd65f0fff, "retab" },   { 0xd503241f, "bti" },     { 0xd503245f, "bti c" },
		{ 0xd503249f, "bti j" },   { 0xd50324df, "bti jc" },  { 0xd503477f, "smstart" },
		{ 0xd503467f, "smstop" },
	};
	for (size_t i = 0; i < ARRAY_LEN(classes); i++) {
		if ((word & classes[i].mask) == classes[i].value) {
			classes[i].add(word, text);
			return true;
		}
	}
	for (size_t i = 0; i < ARRAY_LEN(fixed); i++) {
		if (word == fixed[i].word) {
			text_puts(text, fixed[i].text);
			return true;
		}
	}
	return arm64_format_sve(word, text);
}
