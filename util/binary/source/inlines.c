#include "util/binary/source/inlines.h"

#include <dwarf.h>

enum {
	DEEPEST_ENTRY = 1024,
};

enum step {
	STEP_OVER,
	STEP_INTO,
};

struct walk {
	struct inlines *inlines;
	struct range_index *index;
	/* `call` starts as the parent's, and is handed on to the children. */
	enum step (*visit)(const struct walk *walk, Dwarf_Die *entry, uint32_t *call);
};

/*
 * Visits the children of an entry, and gives the address of the null entry after them, or NULL.
 * Going on from there keeps the walk linear: clang writes no DW_AT_sibling, so dwarf_siblingof()
 * would read a subtree again for each of its ancestors.
 */
static uint8_t *walk_children(const struct walk *walk, Dwarf_Die *parent, uint32_t call,
			      unsigned int depth)
{
	Dwarf_Die entry;
	if (depth > DEEPEST_ENTRY || dwarf_child(parent, &entry))
		return NULL;
	for (;;) {
		uint32_t inner = call;
		uint8_t *end = NULL;
		if (walk->visit(walk, &entry, &inner) == STEP_INTO)
			end = walk_children(walk, &entry, inner, depth + 1);
		Dwarf_Die next = { .cu = entry.cu };
		if (!end) {
			int result = dwarf_siblingof(&entry, &next);
			if (result)
				return result > 0 ? next.addr : NULL;
		} else if (!dwarf_die_addr_die(dwarf_cu_getdwarf(entry.cu), end + 1, &next) ||
			   next.cu != entry.cu) {
			return NULL;
		} else if (!end[1]) {
			return end + 1;
		}
		entry = next;
	}
}

static enum step visit_function(const struct walk *walk, Dwarf_Die *entry, uint32_t *call)
{
	int tag = dwarf_tag(entry);
	if (tag == DW_TAG_subprogram &&
	    (dwarf_hasattr(entry, DW_AT_low_pc) || dwarf_hasattr(entry, DW_AT_ranges)))
		range_index_add_entry(walk->index, entry, dwarf_dieoffset(entry));
	bool inward = walk->inlines->progress == FUNCTIONS_ALL || tag == DW_TAG_namespace ||
		      tag == DW_TAG_module;
	return inward ? STEP_INTO : STEP_OVER;
}

/* Few functions are described inside a type or a function, so those are searched only on a miss. */
static const struct range *find_function(struct inlines *inlines, Dwarf_Die *unit, uint64_t address)
{
	const struct range *function;
	while (!(function = range_index_find(&inlines->functions, address)) &&
	       inlines->progress != FUNCTIONS_ALL) {
		inlines->progress++;
		range_index_release(&inlines->functions);
		walk_children(&(struct walk){ inlines, &inlines->functions, visit_function }, unit,
			      NO_CALL, 0);
		range_index_finish(&inlines->functions);
	}
	return function;
}

static uint32_t number_of(Dwarf_Die *entry, unsigned int name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word number;
	return dwarf_formudata(dwarf_attr(entry, name, &attribute), &number) ? 0 : number;
}

static enum step visit_call(const struct walk *walk, Dwarf_Die *entry, uint32_t *call)
{
	int tag = dwarf_tag(entry);
	if (tag == DW_TAG_lexical_block || tag == DW_TAG_try_block || tag == DW_TAG_catch_block)
		return STEP_INTO;
	if (tag != DW_TAG_inlined_subroutine)
		return STEP_OVER;
	uint32_t id = walk->inlines->calls.len;
	range_index_add_entry(walk->index, entry, id);
	vec_push(&walk->inlines->calls, (struct inlined_call){ dwarf_dieoffset(entry), *call,
							       number_of(entry, DW_AT_call_file),
							       number_of(entry, DW_AT_call_line) });
	*call = id;
	return STEP_INTO;
}

uint32_t inlines_find(struct inlines *inlines, Dwarf_Die *unit, uint64_t address)
{
	const struct range *function = find_function(inlines, unit, address);
	if (!function)
		return NO_CALL;
	inlines->read_functions.key_words = 1;
	uint32_t id = keymap_add(&inlines->read_functions, KEY(function->value));
	if (id == inlines->bodies.len) {
		struct range_index *body = vec_push(&inlines->bodies, (struct range_index){ 0 });
		Dwarf_Die entry;
		if (dwarf_offdie(dwarf_cu_getdwarf(unit->cu), function->value, &entry))
			walk_children(&(struct walk){ inlines, body, visit_call }, &entry, NO_CALL,
				      0);
		range_index_finish_nested(body);
	}
	const struct range *call = range_index_find(&inlines->bodies.at[id], address);
	return call ? call->value : NO_CALL;
}

const char *inlines_name(struct inlines *inlines, Dwarf_Die *unit, uint32_t call)
{
	static const unsigned int names[] = { DW_AT_linkage_name, DW_AT_MIPS_linkage_name,
					      DW_AT_name };
	const char **name = &inlines->calls.at[call].name;
	Dwarf_Die entry;
	Dwarf_Attribute attribute;
	if (!*name &&
	    dwarf_offdie(dwarf_cu_getdwarf(unit->cu), inlines->calls.at[call].entry, &entry))
		for (size_t i = 0; !*name && i < ARRAY_LEN(names); i++)
			*name = dwarf_formstring(
				dwarf_attr_integrate(&entry, names[i], &attribute));
	return *name ?: "??";
}

void inlines_release(struct inlines *inlines)
{
	range_index_release(&inlines->functions);
	keymap_release(&inlines->read_functions);
	vec_for_each(body, &inlines->bodies)
		range_index_release(body);
	vec_release(&inlines->bodies);
	vec_release(&inlines->calls);
}
