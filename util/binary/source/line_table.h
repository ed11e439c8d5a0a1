/*
 * One unit's line table, DWARF 2 to 5. libdw's reader is not used: it sorts and keeps every field
 * of every row, which takes ten times as long and would be most of a report's time.
 */
#pragma once

#include "util/binary/dwarf/unit.h"

struct line_row {
	uint64_t address;
	uint32_t file, line;
};

struct line_file {
	const char *name;
	uint64_t directory;
	const char *path; /* made on first use */
};

/* All zeros is an empty table. One thread at a time may use it. */
struct line_table {
	string_vec directories; /* the first is where the compiler ran */
	VEC(struct line_file) files;
	VEC(struct line_row) rows;
	struct range_index sequences; /* value: the first row, and above it the count */
	struct arena paths;
};

/* Keeps what comes before any damage. */
void line_table_read(struct line_table *table, const struct unit *unit);
void line_table_release(struct line_table *table);

const struct line_row *line_table_find(const struct line_table *table, uint64_t address);
/* The whole path of a file, by its number in a row or in DW_AT_call_file; null if there is none. */
const char *line_table_path(struct line_table *table, uint64_t file);
