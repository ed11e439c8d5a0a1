/* The words for why an access has no type. */
#include "util/binary/types/types.h"

static const struct {
	const char *label, *name, *reason;
} gaps[GAP_COUNT] = {
	[GAP_NONE] = { "", "none", "has a type" },
	[GAP_NO_ACCESS] = { "(no memory access)", "no-memory-access",
			    "the instruction does not touch memory" },
	[GAP_STACK] = { "(stack operation)", "stack-operation",
			"saves, spills and other stack traffic" },
	[GAP_NO_DEBUG_INFO] = { "(no debug info)", "no-debug-info", "the binary has no DWARF" },
	[GAP_NO_FUNCTION_INFO] = { "(no debug info)", "no-function-info",
				   "DWARF does not describe the function" },
	[GAP_ASSEMBLY] = { "(no debug info)", "assembly",
			   "the function is in assembly, as memcpy is" },
	[GAP_NO_CODE] = { "(unknown)", "no-code", "the code cannot be read" },
	[GAP_NO_VARIABLE] = { "(unknown)", "no-variable", "no variable leads to the address" },
	[GAP_PATHS_DISAGREE] = { "(unknown)", "paths-disagree",
				 "the paths to the instruction disagree" },
	[GAP_VOID_POINTER] = { "(unknown)", "void-pointer", "the pointer is to void" },
	[GAP_INCOMPLETE_TYPE] = { "(unknown)", "incomplete-type", "the type is only declared" },
	[GAP_OUTSIDE_TYPE] = { "(unknown)", "outside-type",
			       "the access does not fit the pointer's type, as after a cast" },
	[GAP_UNKNOWN_INDEX] = { "(unknown)", "unknown-index",
				"a computed offset matches no array" },
	[GAP_UNNAMED_GLOBAL] = { "(unknown)", "unnamed-global",
				 "a constant or a global that DWARF does not describe" },
	[GAP_LINKER_TABLE] = { "(unknown)", "linker-table",
			       "the load fetches a function's or a thread's address" },
};

const char *type_gap_label(enum type_gap gap)
{
	return gaps[gap].label;
}

enum type_gap type_gap_first_alike(enum type_gap gap)
{
	enum type_gap first = GAP_NONE;
	while (strcmp(gaps[first].label, gaps[gap].label) != 0)
		first++;
	return first;
}

const char *type_gap_name(enum type_gap gap)
{
	return gaps[gap].name;
}

const char *type_gap_reason(enum type_gap gap)
{
	return gaps[gap].reason;
}
