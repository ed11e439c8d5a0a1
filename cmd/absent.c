#include "cmd/absent.h"

#define BY_TIME OPTION_ABSENT("choose a range of a recording with --time")
#define NO_TOOLS OPTION_ABSENT("perch reads code and source lines itself")
#define IN_ANNOTATE OPTION_ABSENT("see 'perch annotate -h'")
#define IN_PERF OPTION_ABSENT("'perf report' reads the same file")

const struct option_spec absent_name_options[] = {
	{ "modules", 'm', OPTION_ABSENT("the symbols of modules are always read") },
	{ "ignore-vmlinux", 0, OPTION_ABSENT("name the kernel's symbols with --kallsyms") },
	{ "demangle-kernel", 0,
	  OPTION_ABSENT("names are demangled unless you give --no-demangle") },
	{ "unwind-style", 0, OPTION_ABSENT("perch has one unwinder") },
	{ "stitch-lbr", 0, OPTION_ABSENT("record whole stacks with -g") },
	{ "addr2line", 0, NO_TOOLS },
	{ "addr2line-style", 0, NO_TOOLS },
	{ "objdump", 0, NO_TOOLS },
	{},
};

const struct option_spec absent_table_options[] = {
	{ .kind = OPTION_KIND_GROUP, .group = absent_name_options },
	{ "gtk", 0, OPTION_ABSENT("use --tui, or 'perch export --format html'") },
	{ "mem-mode", 0, OPTION_ABSENT("use 'perch mem report'") },
	{ "tasks", 0, OPTION_ABSENT("use --sort tgid,tid, or 'perch script --show-task-events'") },
	{ "mmaps", 0, OPTION_ABSENT("use 'perch script --show-mmap-events'") },
	{ "threads", 'T', OPTION_ABSENT("use --sort tid --show-total-period") },
	{ "pretty", 0, OPTION_ABSENT("use --sort tid --show-total-period") },
	{ "verbose", 'v',
	  OPTION_ABSENT("the footer says what is missing; --sort symoff shows addresses") },
	{ "ns", 0, OPTION_ABSENT("times show nanoseconds if --time-quantum has them") },
	{ "raw-trace", 0, OPTION_ABSENT("sort by the names of the tracepoint's fields") },
	{ "skip-empty", 0, OPTION_ABSENT("an event with no samples gets no table") },
	{ "group-sort-idx", 0, OPTION_ABSENT("--no-group sorts each event by itself") },
	{ "socket-filter", 0, OPTION_ABSENT("name the socket's CPUs with --cpu") },
	{ "disable-order", 0,
	  OPTION_ABSENT("'perch report -D' prints records in the file's order") },
	{ "switch-on", 0, BY_TIME },
	{ "switch-off", 0, BY_TIME },
	{ "show-on-off-events", 0, BY_TIME },
	{ "asm-raw", 0, IN_ANNOTATE },
	{ "disassembler-style", 'M', IN_ANNOTATE },
	{ "percent-type", 0, IN_ANNOTATE },
	{ "prefix", 0, IN_ANNOTATE },
	{ "prefix-strip", 0, IN_ANNOTATE },
	{ "source", 0, IN_ANNOTATE },
	{ "branch-history", 0, IN_PERF },
	{ "ignore-callees", 0, IN_PERF },
	{ "latency", 0, IN_PERF },
	{ "parallelism", 0, IN_PERF },
	{ "samples", 0, IN_PERF },
	{ "show-ref-call-graph", 0, IN_PERF },
	{ "total-cycles", 0, IN_PERF },
	{},
};
