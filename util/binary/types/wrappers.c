#include "util/binary/types/wrappers.h"

uint32_t stated_alignment(Dwarf_Die *die)
{
	uint64_t alignment = die_number(die, DW_AT_alignment, 0);
	return alignment <= MOST_ALIGNMENT && powerof2(alignment) ? alignment : 0;
}

bool unwrap_type_of(Dwarf_Die *die, struct wrappers *wrappers, Dwarf_Die *ret)
{
	*wrappers = (struct wrappers){};
	Dwarf_Die outer = *die;
	for (int depth = 0; depth < DIE_MOST_DEPTH && die_type(&outer, ret); depth++) {
		int tag = dwarf_tag(ret);
		if (tag != DW_TAG_typedef && !tag_is_qualifier(tag))
			return true;
		if (tag == DW_TAG_typedef) {
			wrappers->last_typedef = *ret;
			wrappers->alignment = wrappers->alignment ?: stated_alignment(ret);
		}
		wrappers->is_atomic |= tag == DW_TAG_atomic_type;
		outer = *ret;
	}
	return false;
}

bool member_offset(Dwarf_Die *die, uint64_t *ret)
{
	Dwarf_Attribute attribute;
	Dwarf_Op *ops;
	size_t count;
	*ret = 0;
	if (!dwarf_attr(die, DW_AT_data_member_location, &attribute))
		return true;
	Dwarf_Block block;
	if (dwarf_formblock(&attribute, &block))
		return !dwarf_formudata(&attribute, ret) && *ret < MOST_TYPE_BYTES;
	if (dwarf_getlocation(&attribute, &ops, &count) || count != 1)
		return false;
	*ret = ops->number;
	return ops->atom == DW_OP_plus_uconst && *ret < MOST_TYPE_BYTES;
}
