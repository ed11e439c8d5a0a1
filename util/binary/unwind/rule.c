#include "util/binary/unwind/rule.h"

#include <dwarf.h>

#include "util/base/keymap.h"
#include "util/base/parse.h"
#include "util/base/vec.h"
#include "util/binary/files/search.h"
#include "util/binary/part.h"
#include "util/binary/unwind/row.h"

enum {
	RULE_WORDS = sizeof(struct rule) / sizeof(uint64_t),
	ENTRY_CODE_SIZE = 96, /* holds the calls that the dynamic linker's _start makes */
};

struct code_range {
	uint64_t start, size;
};

struct rules {
	VEC(struct code_range) stubs;
	uint64_t entry;
	pthread_mutex_t lock;
	struct keymap known; /* (offset, is_return) -> struct rule */
};

static struct rules *rules_create(struct binary *binary)
{
	const struct elf_file *file = binary_main_file(binary);
	if (!file)
		return nullptr;
	struct rules *rules = xmalloc(sizeof(*rules));
	*rules = (struct rules){ .entry = file->header.e_entry, .known = KEYMAP(2, RULE_WORDS) };
	vec_for_each(section, &file->sections) {
		if (starts_with(section->name, ".plt") || !strcmp(section->name, ".iplt"))
			vec_push(&rules->stubs, (struct code_range){ section->header.sh_addr,
								     section->header.sh_size });
	}
	return rules;
}

static void rules_destroy(struct rules *rules)
{
	vec_release(&rules->stubs);
	keymap_release(&rules->known);
	free(rules);
}

DEFINE_BINARY_PART(rules_of, struct rules, rules_create, rules_destroy)

static bool in_stub(const struct rules *rules, uint64_t address)
{
	vec_for_each(stub, &rules->stubs)
		if (address - stub->start < stub->size)
			return true;
	return false;
}

static bool narrow(Dwarf_Word value, int32_t *ret)
{
	*ret = (int32_t)value;
	return *ret == (int64_t)value;
}

/* False unless the register is untouched, or saved at a distance from the CFA. */
static bool reduce_column(const struct column *column, int32_t *slot)
{
	*slot = 0;
	return !column->count ||
	       (column->count == 2 && column->ops[0].atom == DW_OP_call_frame_cfa &&
		column->ops[1].atom == DW_OP_plus_uconst && narrow(column->ops[1].number, slot) &&
		*slot);
}

static struct rule reduce_row(const struct row *row, const struct arch *arch)
{
	struct rule general = { .kind = RULE_GENERAL, .is_signal = row->is_signal }, rule = {};
	struct column returns, fp;
	if (!row_column(row, row->return_column, &returns))
		return general;
	if (returns.is_undefined)
		return (struct rule){ .kind = RULE_FIRST };

	Dwarf_Op *cfa;
	size_t count;
	if (row->is_signal || dwarf_frame_cfa(row->frame, &cfa, &count) || count != 1 ||
	    cfa->atom != DW_OP_bregx || !narrow(cfa->number2, &rule.cfa_offset) ||
	    !reduce_column(&returns, &rule.return_slot) ||
	    !row_column(row, arch->frames->dwarf_fp, &fp) || !reduce_column(&fp, &rule.fp_slot))
		return general;
	if (!rule.return_slot && arch->reg_from_dwarf(row->return_column) != arch->lr)
		return general;
	uint8_t base = arch->reg_from_dwarf(cfa->number);
	rule.kind = base == arch->sp ? RULE_FROM_SP : RULE_FROM_FP;
	return base == arch->sp || base == arch->fp ? rule : general;
}

static struct rule bare_rule(enum rule_kind kind, const struct frame_ops *ops, int32_t pushed)
{
	return (struct rule){ .kind = kind,
			      .cfa_offset = ops->call_pushes + pushed,
			      .return_slot = -ops->call_pushes };
}

static struct rule rule_from_shape(enum frame_shape shape, const struct frame_ops *ops)
{
	switch (shape) {
	case SHAPE_BARE:
		return bare_rule(RULE_FROM_SP, ops, 0);
	case SHAPE_PUSHED:
		return bare_rule(RULE_FROM_SP, ops, sizeof(uint64_t));
	case SHAPE_CLONE:
		return bare_rule(RULE_CLONE, ops, 0);
	case SHAPE_SIGNAL:
		return (struct rule){ .kind = RULE_SIGNAL };
	default:
		return (struct rule){ .kind = RULE_FRAME_POINTER };
	}
}

static struct rule rule_from_table(struct binary *binary, const struct arch *arch, uint64_t address)
{
	AUTO(row_release) struct row row = row_find(binary, address);
	return row.frame ? reduce_row(&row, arch) : (struct rule){ .kind = RULE_FRAME_POINTER };
}

static struct rule derive_rule(struct binary *binary, const struct rules *rules,
			       const struct arch *arch, uint64_t offset, bool is_return)
{
	uint64_t address;
	if (binary_machine(binary) != arch->elf_machine ||
	    !binary_address(binary, offset - is_return, &address))
		return (struct rule){ .kind = RULE_NO_BINARY };
	/* Some linkers give stubs no rows, and the others give them an expression. */
	bool stub = !is_return && in_stub(rules, address);
	struct rule rule = { .kind = RULE_FRAME_POINTER };
	if (!stub)
		rule = rule_from_table(binary, arch, address);
	if (rule.kind != RULE_FRAME_POINTER && !rule.is_signal)
		return rule;

	enum frame_shape shape =
		arch->frames->shape(binary_bytes(binary, address + is_return), stub);
	/* What follows a call that never returns is another function, and says nothing. */
	if (shape == SHAPE_SIGNAL || (shape != SHAPE_UNKNOWN && !rule.is_signal && !is_return))
		return rule_from_shape(shape, arch->frames);
	if (!rule.is_signal && rules->entry && address - rules->entry < ENTRY_CODE_SIZE)
		rule.kind = RULE_ENTRY;
	return rule;
}

static bool recall(struct rules *rules, const uint64_t *key, struct rule *ret)
{
	HOLD(&rules->lock);
	uint32_t id = keymap_find(&rules->known, key);
	if (id != KEYMAP_ABSENT)
		memcpy(ret, keymap_value(&rules->known, id), sizeof(*ret));
	return id != KEYMAP_ABSENT;
}

struct rule binary_rule(struct binary *binary, const struct arch *arch, uint64_t offset,
			bool is_return)
{
	enum binary_kind kind = binary ? binary_origin(binary)->kind : BINARY_NONE;
	if (kind != BINARY_ELF && kind != BINARY_VDSO)
		return (struct rule){ .kind = RULE_FRAME_POINTER };
	struct rules *rules = rules_of(binary);
	if (!rules)
		return (struct rule){ .kind = RULE_NO_BINARY };

	const uint64_t *key = KEY(offset, is_return);
	struct rule rule;
	if (recall(rules, key, &rule))
		return rule;
	rule = derive_rule(binary, rules, arch, offset, is_return);
	HOLD(&rules->lock);
	memcpy(keymap_at(&rules->known, key), &rule, sizeof(rule));
	return rule;
}
