/* Prints every sample of a profile, in time order: as perf's text, or as a JSON object a line. */
#pragma once

#include "util/profile/profile.h"
#include "util/view/ordered.h"
#include "util/view/script/fields.h"

/* Which other records are shown among the samples. */
struct shown_records {
	bool task, mmap, lost, switches, namespaces, cgroup, bpf, text_poke;
};

struct script_options {
	struct field_choice fields;
	struct shown_records show;
	bool json;
	bool hide_stacks, inlines, full_paths;
	uint64_t max_stack;
	bool nanoseconds, relative_time, delta_time;
	string_vec comms, dsos, symbols; /* an empty list lets everything through */
	string_vec stop_symbols;
	const struct ordered_list *extra; /* optional: more entries, in the same format */
};

struct error *script_print(struct profile *profile, const struct script_options *options,
			   FILE *stream);
