/* Contended cache lines as text, in 80 columns. */
#pragma once

#include "util/analysis/sharing/sharing.h"

struct sharing_style {
	bool full_symbols; /* let long names widen the rows */
	bool no_source;
	bool all_accesses;
};

/* "read", "write", "update" or "atomic". */
const char *sharing_access_kind(const struct sharing_access *access);
/* The field, else the variable, else the type, else nothing. "[1].count" in a global array. */
void text_add_sharing_data(struct text *text, const struct sharing_data *data);

/* The parts of a finding that other views show too. Each appends one unbroken line. */

/* "struct ledger, cache line 2", or "struct ledger, bytes 96-159" if it starts within a line. */
void text_add_sharing_subject(struct text *text, const struct sharing *sharing,
			      const struct sharing_finding *finding);
/* "CPUs 0-1 share L3 and NUMA node 0"; nothing if the CPUs were not recorded. */
void text_add_sharing_distance(struct text *text, const struct sharing_distance *distance);
/* In a few words, why a result with no finding is not a clean one; nothing if it is. */
void text_add_sharing_doubt(struct text *text, const struct sharing *sharing);

/* One finding, as the report shows it. `rank` starts at 1. */
void sharing_add_finding(const struct sharing *sharing, const struct sharing_style *style,
			 size_t rank, struct text *text);
/* The headline of a result with no finding, and any reason not to take it as clean. */
void sharing_add_no_finding(const struct sharing *sharing, struct text *text);
/* What the result rests on, and what it may have missed. */
void sharing_add_basis(const struct sharing *sharing, struct text *text);
void sharing_add_losses(const struct profile *profile, struct text *text);
void sharing_add_report(const struct sharing *sharing, const struct sharing_style *style,
			struct text *text);

/* The tables of `perf c2c report --stats`, for a hardware source. */
void sharing_add_stats(const struct sharing *sharing, struct text *text);
