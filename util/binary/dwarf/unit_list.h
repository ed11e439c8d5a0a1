/*
 * The units of one file, which are listed only as far as they are asked for. Any thread may ask.
 *
 * A compressed .debug_info can be read only from its start, and is not kept. So each of its units
 * is outlined as it goes by. Otherwise a unit is outlined when it is first needed.
 */
#pragma once

#include "util/binary/dwarf/outline.h"

struct listed_unit {
	struct unit unit;
	struct unit_list *list;
	struct once outlined;
	struct outline outline;
};

struct unit_list {
	struct debug_sections sections;
	const struct unit *skeleton; /* if the file is a .dwo */

	pthread_mutex_t lock; /* for what follows, until the list is whole */
	VEC(struct listed_unit *) units;
	struct arena arena;
	struct unit_scan *scan; /* null before it starts, and once the list is whole */
	bool is_whole;
	bool is_damaged; /* decompression failed, so nothing that it gave can be trusted */
};

void unit_list_release(struct unit_list *list);

void unit_list_read_all(struct unit_list *list);
/* The unit that has an offset of .debug_info, or null. */
struct listed_unit *unit_list_find(struct unit_list *list, uint64_t offset);
const struct outline *listed_unit_outline(struct listed_unit *listed);
