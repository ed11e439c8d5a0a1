/* Small questions about DWARF entries. A missing or damaged attribute reads as absent. */
#pragma once

#include <dwarf.h>
#include <sys/param.h>

#include "util/base/keymap.h"
#include "util/binary/debug_info.h"

enum {
	/* Deeper than any program nests types or scopes. It stops cycles in damaged files. */
	DIE_MOST_DEPTH = 100,
};

/* Declares `child` as each child in turn. */
#define die_for_each_child(child, parent)                                                          \
	for (Dwarf_Die child, *more_##child = dwarf_child(parent, &child) ? nullptr : &child;      \
	     more_##child; more_##child = dwarf_siblingof(&child, &child) ? nullptr : &child)

/* Unique among the entries that one handle can reach, in whichever file. */
#define DIE_KEY(die) ((uint64_t)(uintptr_t)(die)->addr)

/* Also looks in the entry's abstract origin and specification, as die_string() and die_has() do. */
static inline bool die_follow(Dwarf_Die *die, unsigned int name, Dwarf_Die *ret)
{
	Dwarf_Attribute attribute;
	return dwarf_formref_die(dwarf_attr_integrate(die, name, &attribute), ret);
}

static inline uint64_t die_number(Dwarf_Die *die, unsigned int name, uint64_t absent)
{
	Dwarf_Attribute attribute;
	Dwarf_Word number;
	return dwarf_formudata(dwarf_attr(die, name, &attribute), &number) ? absent : number;
}

static inline const char *die_string(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;
	return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static inline bool die_has(Dwarf_Die *die, unsigned int name)
{
	return dwarf_hasattr_integrate(die, name);
}

static inline bool tag_has_members(int tag)
{
	return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

static inline bool tag_is_pointer(int tag)
{
	return tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type ||
	       tag == DW_TAG_rvalue_reference_type;
}

static inline bool tag_is_qualifier(int tag)
{
	return tag == DW_TAG_const_type || tag == DW_TAG_volatile_type ||
	       tag == DW_TAG_restrict_type || tag == DW_TAG_atomic_type;
}

/* The entry's type, followed into its type unit. False for void. */
static inline bool die_type(Dwarf_Die *die, Dwarf_Die *ret)
{
	if (!die_follow(die, DW_AT_type, ret))
		return false;
	Dwarf_Die full;
	if (dwarf_hasattr(ret, DW_AT_signature) && die_follow(ret, DW_AT_signature, &full))
		*ret = full;
	return true;
}

static inline int die_unit_language(Dwarf_Die *die)
{
	Dwarf_Die unit;
	return dwarf_diecu(die, &unit, nullptr, nullptr) ? dwarf_srclang(&unit) : -1;
}

/* Identifies the file that declares an entry, among those of its unit. 0 if it is unknown. */
static inline uint64_t die_file(Dwarf_Die *die)
{
	Dwarf_Attribute attribute;
	Dwarf_Word number;
	if (dwarf_formudata(dwarf_attr_integrate(die, DW_AT_decl_file, &attribute), &number))
		return 0;
	return hash_mix((uintptr_t)attribute.cu, number);
}

/* The length of one dimension of an array; 0 if it is not fixed. */
static inline uint64_t die_dimension(Dwarf_Die *subrange)
{
	return die_number(subrange, DW_AT_count,
			  die_number(subrange, DW_AT_upper_bound, UINT64_MAX) + 1);
}

static inline uint64_t hash_name(uint64_t hash, const char *name)
{
	size_t length = strlen(name);
	for (size_t i = 0; i < length; i += 8) {
		uint64_t word = 0;
		memcpy(&word, name + i, MIN(8, length - i));
		hash = hash_mix(hash, word);
	}
	return hash_mix(hash, length);
}
