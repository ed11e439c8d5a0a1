#include "util/binary/types/lookup.h"

bool type_reader_function(struct type_reader *reader, uint64_t address, uint64_t *unit,
			  Dwarf_Die *ret)
{
	*unit = binary_unit_at(reader->binary, address);
	if (*unit == NO_UNIT)
		return false;
	const struct placed_die *placed =
		placed_die_before(&type_reader_unit(reader, *unit)->functions, address);
	return placed && address < placed->end && die_ref_open(&reader->loan, placed->ref, ret);
}

bool type_reader_symbol(struct type_reader *reader, uint64_t unit, const char *name, Dwarf_Die *ret)
{
	/* ELF adds a version, or "@plt". */
	AUTO_FREE char *plain = xstrndup(name, strcspn(name, "@"));
	struct die_ref ref;
	return die_index_find(type_reader_unit(reader, unit), NAME_OF_SYMBOL, plain, &ref) &&
	       die_ref_open(&reader->loan, ref, ret);
}

bool type_reader_variable(struct type_reader *reader, const placed_die_vec *dies, uint64_t address,
			  struct typed_global *ret)
{
	const struct placed_die *placed = placed_die_before(dies, address);
	Dwarf_Die die;
	if (!placed || !die_ref_open(&reader->loan, placed->ref, &die))
		return false;
	*ret = (struct typed_global){
		.name = dwarf_diename(&die) ?: "",
		.type = type_reader_type_of(reader, &die),
		.address = placed->start,
	};
	return address - ret->address < ret->type->size;
}
