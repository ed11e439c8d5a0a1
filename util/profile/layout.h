/*
 * What is mapped in an address space. A layout never changes: mapping something gives a new one,
 * which shares nearly all of the old. So a fork costs nothing, and every past layout stays valid.
 */
#pragma once

#include "util/base/vec.h"

struct mapping {
	uint64_t start, end;
	uint64_t bias;	/* an address minus this is its offset in the binary */
	uint64_t pgoff; /* the offset of `start` in the backing object */
	uint64_t inode; /* with `device`, the backing object; 0 if it was not recorded */
	uint32_t device;
	uint32_t dso;
	bool jit;	/* its addresses can stand for other code at other times */
	uint8_t prot;	/* PROT_* */
	uint32_t flags; /* MAP_* */
};

typedef uint32_t layout_id;

enum {
	LAYOUT_EMPTY = 0,
};

/* All zeros is an empty store. */
struct layouts {
	VEC(struct mapping) mappings;
	VEC(struct layout_node) nodes;
	uint32_t renumberings; /* by layouts_keep_only() */
};

void layouts_release(struct layouts *layouts);
/* The layout in which `mapping` covers whatever `layout` had in its range. */
layout_id layout_with(struct layouts *layouts, layout_id layout, const struct mapping *mapping);
/* null if nothing is mapped there. Valid until the next layout_with(). */
const struct mapping *layout_find(const struct layouts *layouts, layout_id layout,
				  uint64_t address);

/* One thread's flat copy of the layout that it keeps searching. All zeros is an empty one. */
struct layout_index {
	layout_id layout;
	uint32_t renumberings;
	uint64_t searches;
	u64_vec starts;
	u32_vec mappings;
};

/* layout_find() for many addresses: in a large layout it waits far less for memory. */
const struct mapping *layout_index_find(struct layout_index *index, const struct layouts *layouts,
					layout_id layout, uint64_t address);
void layout_index_release(struct layout_index *index);

typedef VEC(layout_id *) layout_id_pointer_vec;

/* Frees every layout but these, and changes their ids. */
void layouts_keep_only(struct layouts *layouts, const layout_id_pointer_vec *used);
