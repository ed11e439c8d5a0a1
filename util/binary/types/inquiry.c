#include "util/binary/types/inquiry.h"

#include "util/binary/lines.h"
#include "util/binary/types/lookup.h"

void inquiry_release(struct inquiry *inquiry)
{
	if (inquiry->reader)
		type_reader_destroy(inquiry->reader);
	inquiry_forget_function(inquiry);
}

void inquiry_forget_function(struct inquiry *inquiry)
{
	code_free(inquiry->whole);
	vec_release(&inquiry->accesses);
	*inquiry = (struct inquiry){ inquiry->binary, inquiry->reader };
}

static uint32_t find_insn(struct inquiry *inquiry, uint64_t offset)
{
	uint64_t address, start, size;
	if (!binary_address(inquiry->binary, offset, &address))
		return CODE_NO_INDEX;
	if (!inquiry->code || address - inquiry->code->address >= inquiry->code->size) {
		code_free(STEAL(inquiry->whole));
		/* Only inference needs every instruction, and it needs DWARF. */
		if (binary_unit_at(inquiry->binary, address) != NO_UNIT &&
		    binary_function_bounds(inquiry->binary, offset, &start, &size))
			inquiry->whole = binary_decode_range(inquiry->binary, start, size);
		inquiry->code = inquiry->whole ?: binary_code(inquiry->binary, offset);
	}
	return inquiry->code ? code_index(inquiry->code, address) : CODE_NO_INDEX;
}

uint32_t inquiry_blame(struct inquiry *inquiry, struct type_query *query)
{
	query->blamed = query->offset;
	query->access = (struct typed_access){ .gap = GAP_NO_ACCESS };
	uint32_t sampled = find_insn(inquiry, query->offset);
	if (sampled == CODE_NO_INDEX) {
		query->access.gap =
			binary_has_source(inquiry->binary) ? GAP_NO_CODE : GAP_NO_DEBUG_INFO;
		return CODE_NO_INDEX;
	}
	const struct code *code = inquiry->code;
	uint32_t blamed = query->steps_back ? code_step_back(code, sampled) : sampled;
	if (blamed == CODE_NO_INDEX)
		return CODE_NO_INDEX;
	query->blamed += code_address(code, blamed) - code_address(code, sampled);
	struct insn insn = code_insn(code, blamed);
	return insn_touches_memory(&insn) ? blamed : CODE_NO_INDEX;
}

/* False if DWARF does not describe the function. */
static bool analyse_function(struct inquiry *inquiry, uint64_t address)
{
	uint64_t unit;
	Dwarf_Die die;
	if (!type_reader_function(inquiry->reader, address, &unit, &die))
		return false;
	if (inquiry->function != DIE_KEY(&die)) {
		inquiry->function = DIE_KEY(&die);
		inquiry->accesses.len = 0;
		infer_function(inquiry->reader, unit, &die, inquiry->code, &inquiry->accesses);
	}
	return true;
}

static const struct typed_access *find_access(const struct inquiry *inquiry, uint64_t address)
{
	const inferred_access_vec *accesses = &inquiry->accesses;
	size_t at = PARTITION_POINT(accesses->len, i, accesses->at[i].address < address);
	return at < accesses->len && accesses->at[at].address == address ? &accesses->at[at].access
									 : nullptr;
}

struct typed_access inquiry_access(struct inquiry *inquiry, uint32_t index)
{
	const struct arch *arch = inquiry->code->arch;
	const struct insn decoded = code_insn(inquiry->code, index), *insn = &decoded;
	if (insn->access.flags & ACCESS_STACK)
		return access_without_type(arch, insn, GAP_STACK);
	inquiry->reader = inquiry->reader ?: type_reader_create(inquiry->binary);
	if (!inquiry->reader)
		return access_without_type(arch, insn, GAP_NO_DEBUG_INFO);
	if (!find_access(inquiry, insn->address) && !analyse_function(inquiry, insn->address))
		return access_without_type(arch, insn, GAP_NO_FUNCTION_INFO);
	const struct typed_access *access = find_access(inquiry, insn->address);
	return access ? *access : access_without_type(arch, insn, GAP_NO_CODE);
}
