#include "util/binary/dwarf/forms.h"

#include "util/base/scope.h"

static const struct form standard_forms[] = {
	[0] = { WIDTH_UNKNOWN },
	[DW_FORM_addr] = { WIDTH_ADDRESS, FORM_ADDRESS },
	[DW_FORM_addr + 1] = { WIDTH_UNKNOWN },
	[DW_FORM_block2] = { WIDTH_BLOCK2 },
	[DW_FORM_block4] = { WIDTH_BLOCK4 },
	[DW_FORM_data2] = { 2, FORM_NUMBER },
	[DW_FORM_data4] = { 4, FORM_NUMBER },
	[DW_FORM_data8] = { 8, FORM_NUMBER },
	[DW_FORM_string] = { WIDTH_TO_NUL, FORM_TEXT },
	[DW_FORM_block] = { WIDTH_BLOCK },
	[DW_FORM_block1] = { WIDTH_BLOCK1 },
	[DW_FORM_data1] = { 1, FORM_NUMBER },
	[DW_FORM_flag] = { 1 },
	[DW_FORM_sdata] = { WIDTH_SIGNED, FORM_NUMBER },
	[DW_FORM_strp] = { WIDTH_OFFSET, FORM_STRING },
	[DW_FORM_udata] = { WIDTH_UNSIGNED, FORM_NUMBER },
	[DW_FORM_ref_addr] = { WIDTH_OFFSET, FORM_ENTRY },
	[DW_FORM_ref1] = { 1, FORM_UNIT_ENTRY },
	[DW_FORM_ref2] = { 2, FORM_UNIT_ENTRY },
	[DW_FORM_ref4] = { 4, FORM_UNIT_ENTRY },
	[DW_FORM_ref8] = { 8, FORM_UNIT_ENTRY },
	[DW_FORM_ref_udata] = { WIDTH_UNSIGNED, FORM_UNIT_ENTRY },
	[DW_FORM_indirect] = { WIDTH_INDIRECT },
	[DW_FORM_sec_offset] = { WIDTH_OFFSET, FORM_NUMBER },
	[DW_FORM_exprloc] = { WIDTH_BLOCK },
	[DW_FORM_flag_present] = {},
	[DW_FORM_strx] = { WIDTH_UNSIGNED, FORM_STRING_INDEX },
	[DW_FORM_addrx] = { WIDTH_UNSIGNED, FORM_ADDRESS_INDEX },
	[DW_FORM_ref_sup4] = { 4, FORM_SHARED_ENTRY },
	[DW_FORM_strp_sup] = { WIDTH_OFFSET, FORM_SHARED_STRING },
	[DW_FORM_data16] = { 16 },
	[DW_FORM_line_strp] = { WIDTH_OFFSET, FORM_LINE_STRING },
	[DW_FORM_ref_sig8] = { 8 },
	[DW_FORM_implicit_const] = { 0, FORM_NUMBER },
	[DW_FORM_loclistx] = { WIDTH_UNSIGNED },
	[DW_FORM_rnglistx] = { WIDTH_UNSIGNED, FORM_LIST_INDEX },
	[DW_FORM_ref_sup8] = { 8, FORM_SHARED_ENTRY },
	[DW_FORM_strx1] = { 1, FORM_STRING_INDEX },
	[DW_FORM_strx2] = { 2, FORM_STRING_INDEX },
	[DW_FORM_strx3] = { 3, FORM_STRING_INDEX },
	[DW_FORM_strx4] = { 4, FORM_STRING_INDEX },
	[DW_FORM_addrx1] = { 1, FORM_ADDRESS_INDEX },
	[DW_FORM_addrx2] = { 2, FORM_ADDRESS_INDEX },
	[DW_FORM_addrx3] = { 3, FORM_ADDRESS_INDEX },
	[DW_FORM_addrx4] = { 4, FORM_ADDRESS_INDEX },
};

static struct form describe(uint64_t form)
{
	if (form < ARRAY_LEN(standard_forms))
		return standard_forms[form];
	switch (form) {
	case DW_FORM_GNU_addr_index:
		return standard_forms[DW_FORM_addrx];
	case DW_FORM_GNU_str_index:
		return standard_forms[DW_FORM_strx];
	case DW_FORM_GNU_strp_alt:
		return standard_forms[DW_FORM_strp_sup];
	case DW_FORM_GNU_ref_alt:
		return (struct form){ WIDTH_OFFSET, FORM_SHARED_ENTRY };
	default:
		return (struct form){ WIDTH_UNKNOWN };
	}
}

struct form form_describe(uint64_t code, struct dwarf_format format)
{
	struct form form = describe(code);
	if (form.width == WIDTH_ADDRESS || (code == DW_FORM_ref_addr && format.version == 2))
		form.width = format.address_size;
	else if (form.width == WIDTH_OFFSET)
		form.width = format.offset_size;
	return form;
}

static uint64_t skip(struct cursor *c, uint64_t size)
{
	cursor_take(c, size, 1);
	return 0;
}

uint64_t form_read_rare(struct cursor *c, uint8_t width)
{
	switch (width) {
	case 3: {
		uint32_t low = cursor_u16(c);
		return low | cursor_u8(c) << 16;
	}
	case 8:
		return cursor_u64(c);
	case WIDTH_SIGNED:
		return read_signed(c);
	case WIDTH_TO_NUL:
		return (uintptr_t)cursor_string(c);
	case WIDTH_BLOCK:
		return skip(c, read_unsigned(c));
	case WIDTH_BLOCK1:
		return skip(c, cursor_u8(c));
	case WIDTH_BLOCK2:
		return skip(c, cursor_u16(c));
	case WIDTH_BLOCK4:
		return skip(c, cursor_u32(c));
	default:
		return skip(c, form_is_fixed((struct form){ width }) ? width : UINT64_MAX);
	}
}
