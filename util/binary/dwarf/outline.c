#include "util/binary/dwarf/outline.h"

constexpr uint32_t NO_FUNCTION = UINT32_MAX;

enum {
	DEEPEST_ENTRY = 1024,
};

enum naming_role {
	NAMING_LINKAGE_NAME,
	NAMING_NAME,
	NAMING_ORIGIN,
};

/* One member of struct entry_names. C++ declares so many functions that each byte counts. */
struct __attribute__((packed, aligned(4))) naming {
	uint32_t entry;
	uint64_t number : 58;
	uint64_t class : 4;
	uint64_t role : 2;
};

/* What an entry's children are within. */
struct scope {
	uint32_t function, call;
};

struct walk {
	struct outline *outline;
	const struct unit *unit;
	struct entry entry;
	uint32_t offset; /* of the entry */
};

static bool add_naming(struct walk *walk, enum naming_role role, enum attribute attribute)
{
	if (!entry_has(&walk->entry, attribute))
		return false;
	struct form_value value =
		form_value_keep(walk->entry.values[attribute], &walk->outline->texts);
	vec_push(&walk->outline->namings,
		 (struct naming){ walk->offset, value.number, value.class, role });
	return true;
}

static void add_names(struct walk *walk)
{
	if (add_naming(walk, NAMING_LINKAGE_NAME, ATTRIBUTE_LINKAGE_NAME))
		return;
	add_naming(walk, NAMING_NAME, ATTRIBUTE_NAME);
	if (!add_naming(walk, NAMING_ORIGIN, ATTRIBUTE_ORIGIN))
		add_naming(walk, NAMING_ORIGIN, ATTRIBUTE_SPECIFICATION);
}

static struct scope add_function(struct walk *walk)
{
	struct outline *outline = walk->outline;
	add_names(walk);
	if (!entry_has(&walk->entry, ATTRIBUTE_LOW_PC) &&
	    !entry_has(&walk->entry, ATTRIBUTE_RANGES))
		return (struct scope){ NO_FUNCTION };
	vec_push(&outline->functions,
		 (struct outlined_function){ unit_extent(walk->unit, &walk->entry),
					     outline->calls.len, outline->calls.len });
	return (struct scope){ outline->functions.len - 1, NO_CALL };
}

static struct scope add_call(struct walk *walk, struct scope outer)
{
	struct outline *outline = walk->outline;
	add_names(walk);
	if (outer.function == NO_FUNCTION)
		return outer;
	vec_push(&outline->calls,
		 (struct inlined_call){
			 .code = unit_extent(walk->unit, &walk->entry),
			 .function = outer.function,
			 .parent = outer.call,
			 .entry = walk->offset,
			 .file = entry_number(&walk->entry, ATTRIBUTE_CALL_FILE, 0),
			 .line = entry_number(&walk->entry, ATTRIBUTE_CALL_LINE, 0),
		 });
	outline->functions.at[outer.function].end_call = outline->calls.len;
	return (struct scope){ outer.function, outline->calls.len - 1 };
}

/* Gives the scope of the entry's children. */
static struct scope visit(struct walk *walk, struct scope outer)
{
	switch (walk->entry.tag) {
	case DW_TAG_subprogram:
		return add_function(walk);
	case DW_TAG_inlined_subroutine:
		return add_call(walk, outer);
	case DW_TAG_lexical_block:
	case DW_TAG_try_block:
	case DW_TAG_catch_block:
		return outer;
	default:
		return (struct scope){ NO_FUNCTION };
	}
}

/* Enumerators, and the parameters of functions that are only declared, are half of all entries. */
static bool skip_children(const struct walk *walk, struct cursor *entries)
{
	struct form_value sibling = entry_value(&walk->entry, ATTRIBUTE_SIBLING);
	uint64_t here = walk->unit->size - entries->left;
	if (sibling.class != FORM_UNIT_ENTRY || sibling.number <= here)
		return false;
	if (walk->entry.tag != DW_TAG_enumeration_type &&
	    !entry_has(&walk->entry, ATTRIBUTE_DECLARATION))
		return false;
	cursor_take(entries, sibling.number - here, 1);
	return true;
}

#define vec_trim(vec)                                                                              \
	((vec)->len < (vec)->cap ? (vec)->at = xreallocarray((vec)->at, (vec)->cap = (vec)->len,   \
							     sizeof(*(vec)->at))                   \
				 : nullptr)

void outline_read(struct outline *outline, const struct unit *unit, struct cursor bytes,
		  struct entry_reader *reader)
{
	if (!unit->tag)
		return;
	struct walk walk = { outline, unit };
	struct scope scopes[DEEPEST_ENTRY + 1];
	scopes[0] = (struct scope){ NO_FUNCTION };
	size_t depth = 0;
	unit_start_entries(unit, bytes, reader);
	do {
		walk.offset = unit->size - reader->entries.left;
		entry_read(reader, &walk.entry);
		if (!walk.entry.tag) {
			depth -= depth > 0;
			continue;
		}
		struct scope inner = depth < DEEPEST_ENTRY ? visit(&walk, scopes[depth])
							   : (struct scope){ NO_FUNCTION };
		if (walk.entry.has_children && !skip_children(&walk, &reader->entries)) {
			depth++;
			scopes[MIN(depth, DEEPEST_ENTRY)] = inner;
		}
	} while (depth && reader->entries.left);
	vec_trim(&outline->functions);
	vec_trim(&outline->calls);
	vec_trim(&outline->namings);
}

void outline_release(struct outline *outline)
{
	vec_release(&outline->functions);
	vec_release(&outline->calls);
	vec_release(&outline->namings);
	arena_release(&outline->texts);
}

struct entry_names outline_names(const struct outline *outline, uint64_t entry)
{
	const struct naming *namings = outline->namings.at;
	struct form_value values[NAMING_ORIGIN + 1] = {};
	for (size_t at = PARTITION_POINT(outline->namings.len, i, namings[i].entry < entry);
	     at < outline->namings.len && namings[at].entry == entry; at++)
		values[namings[at].role] =
			(struct form_value){ namings[at].number, namings[at].class };
	return (struct entry_names){ values[NAMING_LINKAGE_NAME], values[NAMING_NAME],
				     values[NAMING_ORIGIN] };
}
