/* Recording stacks: the options, and the part of the recorder that carries them out. */
#pragma once

#include "util/base/options.h"

enum call_graph_mode {
	CALL_GRAPH_NONE,
	CALL_GRAPH_AUTO, /* -g: dwarf for tasks, fp for whole CPUs */
	CALL_GRAPH_FP,
	CALL_GRAPH_DWARF,
	CALL_GRAPH_LBR,
};

struct call_graph_method {
	enum call_graph_mode mode;
	uint32_t size; /* dwarf: the bytes of stack to copy; fp: the most frames; 0 if not given */
};

/* All zeros records no stacks. */
struct call_graph_options {
	struct call_graph_method method;
	bool keep_stacks;
};

enum {
	MOST_STACK_BYTES = 65528, /* the kernel's limit */
};

/* -g, --call-graph and --keep-stacks. */
extern const struct option_spec call_graph_option_table[];

/* Reads "fp", "fp,DEPTH", "dwarf", "dwarf,SIZE", "lbr" or "none". */
struct error *call_graph_method_parse(const char *text, struct call_graph_method *ret);

struct record_options;

/* null if neither the options nor any event asks for stacks. */
struct recorder_part *call_graph_part_create(const struct record_options *options);
