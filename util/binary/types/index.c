#include "util/binary/types/index.h"

#include "util/base/parse.h"
#include "util/binary/once_map.h"
#include "util/binary/part.h"
#include "util/binary/types/spell.h"

enum name_word {
	WORD_UNIT,
	WORD_OFFSET,
	WORD_SHAPE, /* tells definitions apart; SEVERAL_SHAPES once two have differed */
	NAME_WORDS,
};

constexpr uint64_t SEVERAL_SHAPES = UINT64_MAX;

enum {
	MOST_PARTS =
		16, /* each that runs at once needs a libdw handle, of a kilobyte for each unit */
};

struct walk {
	struct die_index *index;
	const struct dwarf_loan *loan;
	bool whole_binary;
	uint64_t unit;
	struct text scope;
	struct keymap imported;
	const struct keymap *listed; /* units that some other walk takes, or null */
};

static struct die_ref ref_of(const struct walk *walk, Dwarf_Die *die)
{
	Dwarf *dwarf = dwarf_cu_getdwarf(die->cu);
	bool is_shared = dwarf != walk->loan->dwarf && dwarf == dwarf_getalt(walk->loan->dwarf);
	return (struct die_ref){ is_shared ? NO_UNIT : walk->unit, dwarf_dieoffset(die) };
}

bool die_ref_open(const struct dwarf_loan *loan, struct die_ref ref, Dwarf_Die *ret)
{
	Dwarf_Die unit;
	if (ref.unit == NO_UNIT)
		return dwarf_offdie(dwarf_getalt(loan->dwarf), ref.offset, ret);
	return dwarf_loan_unit(loan, ref.unit, &unit) &&
	       dwarf_offdie(dwarf_cu_getdwarf(unit.cu), ref.offset, ret);
}

static void add_hashed_name(struct die_index *index, const uint64_t *hash, const uint64_t *added)
{
	uint32_t known = index->names.len;
	uint64_t *words = keymap_at(&index->names, hash);
	if (index->names.len > known)
		memcpy(words, added, NAME_WORDS * sizeof(*words));
	else if (words[WORD_SHAPE] != added[WORD_SHAPE])
		words[WORD_SHAPE] = SEVERAL_SHAPES;
}

static void add_name(struct walk *walk, enum name_space space, const char *name, Dwarf_Die *die,
		     uint64_t shape)
{
	struct die_ref ref = ref_of(walk, die);
	add_hashed_name(walk->index, KEY(hash_name(space, name)), KEY(ref.unit, ref.offset, shape));
}

bool die_index_find(const struct die_index *index, enum name_space space, const char *name,
		    struct die_ref *ret)
{
	uint32_t id = keymap_find(&index->names, KEY(hash_name(space, name)));
	if (id == KEYMAP_ABSENT)
		return false;
	const uint64_t *words = keymap_value(&index->names, id);
	*ret = (struct die_ref){ words[WORD_UNIT], words[WORD_OFFSET] };
	return words[WORD_SHAPE] != SEVERAL_SHAPES;
}

static void add_symbol(struct walk *walk, Dwarf_Die *die)
{
	if (walk->whole_binary)
		return;
	const char *name = die_string(die, DW_AT_linkage_name) ?: dwarf_diename(die);
	if (name)
		add_name(walk, NAME_OF_SYMBOL, name, die, 0);
}

/* The operand of an operation that pushes a constant or an address. */
static bool pushed_number(Dwarf_Attribute *location, Dwarf_Op *op, uint64_t *ret)
{
	Dwarf_Attribute entry;
	*ret = op->number;
	switch (op->atom) {
	case DW_OP_addr:
	case DW_OP_const4u:
	case DW_OP_const8u:
		return true;
	case DW_OP_addrx:
	case DW_OP_GNU_addr_index:
		return !dwarf_getlocation_attr(location, op, &entry) &&
		       !dwarf_formaddr(&entry, ret);
	case DW_OP_constx:
	case DW_OP_GNU_const_index:
		return !dwarf_getlocation_attr(location, op, &entry) &&
		       !dwarf_formudata(&entry, ret);
	default:
		return false;
	}
}

static void add_variable(struct walk *walk, Dwarf_Die *die, bool is_local)
{
	/* On arm64, compilers give thread-local variables no location. */
	if (dwarf_hasattr(die, DW_AT_external) ||
	    (!is_local && !dwarf_hasattr(die, DW_AT_location)))
		add_symbol(walk, die);
	Dwarf_Attribute location;
	Dwarf_Block block;
	Dwarf_Op *ops;
	size_t count;
	uint64_t address;
	/* Most variables are local: the first byte shows that without parsing the expression. */
	if (!dwarf_attr(die, DW_AT_location, &location) || dwarf_formblock(&location, &block) ||
	    !block.length || (block.data[0] >= DW_OP_reg0 && block.data[0] <= DW_OP_bregx))
		return;
	if (dwarf_getlocation(&location, &ops, &count) || !count || count > 2 ||
	    !pushed_number(&location, ops, &address))
		return;
	struct placed_die placed = { .start = address, .ref = ref_of(walk, die) };
	uint8_t last = ops[count - 1].atom;
	if (last == DW_OP_form_tls_address || last == DW_OP_GNU_push_tls_address) {
		vec_push(&walk->index->thread_locals, placed);
	} else if (count == 1 || last == DW_OP_plus_uconst) {
		/* clang merges globals, and places each at a distance from the first. */
		placed.start += count == 2 ? ops[1].number : 0;
		vec_push(&walk->index->globals, placed);
	}
}

static void add_function(struct walk *walk, Dwarf_Die *die)
{
	if (walk->whole_binary)
		return;
	if (dwarf_hasattr(die, DW_AT_external))
		add_symbol(walk, die);
	Dwarf_Addr base, start, end;
	for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;) {
		if (start < end)
			vec_push(&walk->index->functions,
				 (struct placed_die){ start, end, ref_of(walk, die) });
	}
}

static void add_struct(struct walk *walk, Dwarf_Die *die)
{
	Dwarf_Die target;
	bool is_struct = dwarf_tag(die) == DW_TAG_typedef
				 ? die_type(die, &target) && tag_has_members(dwarf_tag(&target)) &&
					   !dwarf_diename(&target)
				 : dwarf_diename(die) && dwarf_haschildren(die) > 0;
	if (is_struct)
		vec_push(&walk->index->structs, ref_of(walk, die));
}

static void walk_children(struct walk *walk, Dwarf_Die *parent, int depth);

static void walk_scope(struct walk *walk, Dwarf_Die *die, int depth)
{
	const char *name = die_scope_name(die);
	if (!name)
		return;
	size_t outer = walk->scope.len;
	text_puts(&walk->scope, name);
	if (walk->whole_binary && dwarf_hasattr(die, DW_AT_byte_size) &&
	    !dwarf_hasattr(die, DW_AT_declaration))
		add_name(walk, NAME_OF_TYPE, text_string(&walk->scope), die,
			 hash_mix(die_number(die, DW_AT_byte_size, 0),
				  die_number(die, DW_AT_decl_line, 0) << 32));
	text_puts(&walk->scope, "::");
	if (dwarf_tag(die) == DW_TAG_namespace || die_may_be_scoped(die))
		walk_children(walk, die, depth);
	walk->scope.len = outer;
}

static void walk_import(struct walk *walk, Dwarf_Die *import, int depth)
{
	Dwarf_Die unit;
	uint32_t known = walk->imported.len;
	if (die_follow(import, DW_AT_import, &unit) &&
	    (!walk->listed || keymap_find(walk->listed, KEY(DIE_KEY(&unit))) == KEYMAP_ABSENT) &&
	    keymap_add(&walk->imported, KEY(DIE_KEY(&unit))) == known)
		walk_children(walk, &unit, depth);
}

static void walk_children(struct walk *walk, Dwarf_Die *parent, int depth)
{
	if (++depth > DIE_MOST_DEPTH)
		return;
	bool is_local =
		dwarf_tag(parent) == DW_TAG_subprogram || dwarf_tag(parent) == DW_TAG_lexical_block;
	die_for_each_child(child, parent)
	{
		int tag = dwarf_tag(&child);
		if (!walk->whole_binary && (tag == DW_TAG_typedef || tag_has_members(tag)))
			add_struct(walk, &child);
		if (tag == DW_TAG_variable) {
			add_variable(walk, &child, is_local);
		} else if (tag == DW_TAG_subprogram) {
			add_function(walk, &child);
			if (!dwarf_hasattr(&child, DW_AT_declaration))
				walk_children(walk, &child, depth);
		} else if (tag == DW_TAG_lexical_block || tag == DW_TAG_module) {
			walk_children(walk, &child, depth);
		} else if (tag == DW_TAG_imported_unit) {
			walk_import(walk, &child, depth);
		} else if (tag == DW_TAG_namespace || tag_has_members(tag)) {
			walk_scope(walk, &child, depth);
		}
	}
}

static void walk_unit(struct walk *walk, uint64_t unit)
{
	Dwarf_Die die;
	walk->unit = unit;
	if (!dwarf_loan_unit(walk->loan, unit, &die))
		return;
	/* Not so with clang, nor with gcc's LTO, which calls itself "GNU GIMPLE". */
	walk->index->declares_all = starts_with(die_string(&die, DW_AT_producer) ?: "", "GNU C");
	walk_children(walk, &die, 0);
}

static int compare_placed(const void *left, const void *right)
{
	const struct placed_die *a = left, *b = right;
	return COMPARE(a->start, b->start) ?:
	       COMPARE(a->ref.unit, b->ref.unit) ?:
						   COMPARE(a->ref.offset, b->ref.offset);
}

static struct walk walk_start(const struct dwarf_loan *loan)
{
	struct die_index *index = xcalloc(1, sizeof(*index));
	index->names = KEYMAP(1, NAME_WORDS);
	return (struct walk){ .index = index, .loan = loan, .imported = KEYMAP(1, 0) };
}

static struct die_index *walk_finish(struct walk *walk)
{
	text_release(&walk->scope);
	keymap_release(&walk->imported);
	vec_sort(&walk->index->functions, compare_placed);
	vec_sort(&walk->index->globals, compare_placed);
	vec_sort(&walk->index->thread_locals, compare_placed);
	return walk->index;
}

static void die_index_free(void *state)
{
	struct die_index *index = state;
	vec_release(&index->functions);
	vec_release(&index->structs);
	vec_release(&index->globals);
	vec_release(&index->thread_locals);
	keymap_release(&index->names);
	free(index);
}

static struct once_map *create_indexes(struct binary *binary)
{
	return once_map_create(1, die_index_free);
}

DEFINE_BINARY_PART(indexes_of, struct once_map, create_indexes, once_map_destroy)

const struct die_index *die_index_of_unit(struct binary *binary, const struct dwarf_loan *loan,
					  uint64_t unit)
{
	struct once_slot *slot = once_map_slot(indexes_of(binary), KEY(unit));
	if (once_begin(&slot->made)) {
		struct walk walk = walk_start(loan);
		walk_unit(&walk, unit);
		slot->value = walk_finish(&walk);
		once_end(&slot->made);
	}
	return slot->value;
}

/* Every unit once, each after those that it imports, and the parts that they are indexed in. */
struct survey {
	struct binary *binary;
	VEC(struct surveyed_unit {
		uint64_t unit; /* the first compilation unit to have it */
		struct die_ref ref;
	}) units;
	struct keymap listed; /* by DIE_KEY() */
	size_t part_size;
	struct die_index *parts[MOST_PARTS];
};

/* dwz puts a unit's imports first. Any others are found by the walk. */
static void list_unit(struct survey *survey, const struct walk *walk, Dwarf_Die *unit, int depth)
{
	die_for_each_child(child, unit)
	{
		Dwarf_Die imported;
		uint32_t known = survey->listed.len;
		if (depth > DIE_MOST_DEPTH || dwarf_tag(&child) != DW_TAG_imported_unit)
			break;
		if (die_follow(&child, DW_AT_import, &imported) &&
		    keymap_add(&survey->listed, KEY(DIE_KEY(&imported))) == known)
			list_unit(survey, walk, &imported, depth + 1);
	}
	vec_push(&survey->units, (struct surveyed_unit){ walk->unit, ref_of(walk, unit) });
}

static void list_units(struct survey *survey)
{
	AUTO(dwarf_loan_return)
	struct dwarf_loan loan = binary_borrow_dwarf(survey->binary, DWARF_FOR_TYPES);
	Dwarf_CU *cu = nullptr;
	Dwarf_Die die;
	uint8_t kind;
	while (loan.dwarf && !dwarf_get_units(loan.dwarf, cu, &cu, nullptr, &kind, &die, nullptr)) {
		struct walk walk = { .loan = &loan, .unit = dwarf_dieoffset(&die) };
		if ((kind == DW_UT_compile || kind == DW_UT_skeleton) &&
		    dwarf_loan_unit(&loan, walk.unit, &die))
			list_unit(survey, &walk, &die, 0);
	}
}

static void index_part(void *context, size_t first, size_t end, unsigned int worker)
{
	struct survey *survey = context;
	AUTO(dwarf_loan_return)
	struct dwarf_loan loan = binary_borrow_dwarf(survey->binary, DWARF_FOR_TYPES);
	struct walk walk = walk_start(&loan);
	walk.whole_binary = true;
	walk.listed = &survey->listed;
	for (size_t i = first; i < end; i++) {
		Dwarf_Die die;
		walk.unit = survey->units.at[i].unit;
		if (die_ref_open(&loan, survey->units.at[i].ref, &die))
			walk_children(&walk, &die, 0);
	}
	survey->parts[first / survey->part_size] = walk_finish(&walk);
}

static struct die_index *index_binary(struct binary *binary)
{
	struct survey survey = { binary, .listed = KEYMAP(1, 0) };
	list_units(&survey);
	survey.part_size = survey.units.len / MOST_PARTS + 1;
	workers_run_ranges(survey.units.len, survey.part_size, index_part, &survey);
	struct walk whole = walk_start(nullptr);
	for (size_t i = 0; i < MOST_PARTS && survey.parts[i]; i++) {
		struct die_index *part = survey.parts[i];
		vec_append(&whole.index->globals, part->globals.at, part->globals.len);
		vec_append(&whole.index->thread_locals, part->thread_locals.at,
			   part->thread_locals.len);
		for (uint32_t id = 0; id < part->names.len; id++)
			add_hashed_name(whole.index, keymap_key(&part->names, id),
					keymap_value(&part->names, id));
		die_index_free(part);
	}
	vec_release(&survey.units);
	keymap_release(&survey.listed);
	return walk_finish(&whole);
}

DEFINE_BINARY_PART(binary_index, struct die_index, index_binary, die_index_free)

const struct die_index *die_index_of_binary(struct binary *binary)
{
	return binary_index(binary);
}

const struct placed_die *placed_die_before(const placed_die_vec *dies, uint64_t address)
{
	size_t before = PARTITION_POINT(dies->len, i, dies->at[i].start <= address);
	return before ? &dies->at[before - 1] : nullptr;
}
