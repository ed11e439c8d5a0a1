#include "util/capture/record_options.h"

#include <ctype.h>
#include <limits.h>

#include "arch/arch.h"
#include "util/base/parse.h"
#include "util/base/suggest.h"
#include "util/capture/events/branch_kinds.h"
#include "util/capture/host/procfs.h"

enum {
	MOST_COMPRESSION = 22,
	MOST_RING_BYTES = 1 << 30,
};

struct named_value {
	const char *name;
	uint64_t value;
};

/* The table ends with an empty entry. */
static struct error *look_up(const struct named_value *table, const char *what, const char *name,
			     uint64_t *ret)
{
	struct suggestion suggestion = { .typed = name };
	AUTO_TEXT struct text names = {};
	for (; table->name; table++) {
		if (!strcasecmp(table->name, name)) {
			*ret = table->value;
			return nullptr;
		}
		suggestion_offer(&suggestion, table->name);
		text_printf(&names, " %s", table->name);
	}
	if (suggestion.best)
		return error_usage("unknown %s '%s'; did you mean '%s'?", what, name,
				   suggestion.best);
	return error_usage("unknown %s '%s'; choose from%s", what, name, text_string(&names));
}

/* Adds the bits of each name in the list. */
static struct error *look_up_list(const struct named_value *table, const char *what,
				  const char *list, uint64_t *bits)
{
	AUTO(arena_release) struct arena arena = {};
	AUTO_VEC string_vec names = {};
	parse_list(list, &arena, &names);
	if (!names.len)
		return error_usage("the list is empty");
	vec_for_each(name, &names) {
		uint64_t value = 0;
		TRY(look_up(table, what, *name, &value));
		*bits |= value;
	}
	return nullptr;
}

static struct error *add_events(void *settings, const char *value)
{
	return event_specs_parse(&((struct record_options *)settings)->events, value);
}

static struct error *add_filter(void *settings, const char *value)
{
	return event_specs_filter(&((struct record_options *)settings)->events, value);
}

static struct error *parse_positive(const char *value, uint64_t *ret)
{
	if (!parse_u64(value, ret) || !*ret || *ret > INT64_MAX)
		return error_usage("'%s' is not a number above zero, such as 1000", value);
	return nullptr;
}

static struct error *set_frequency(void *settings, const char *value)
{
	struct record_options *options = settings;
	if (strcasecmp(value, "max") != 0)
		return parse_positive(value, &options->frequency);
	options->frequency = procfs_kernel_setting("perf_event_max_sample_rate", 0);
	return nullptr;
}

static struct error *set_period(void *settings, const char *value)
{
	return parse_positive(value, &((struct record_options *)settings)->period);
}

static struct error *parse_registers(const char *list, uint64_t *ret)
{
	const struct arch *arch = arch_host();
	if (!arch)
		return error_format("perch knows the registers of x86-64 and arm64 only");
	struct named_value table[ARCH_MAX_REGS + 2] = { { "all", arch->sampled_regs } };
	for (size_t reg = 0, count = 1; reg < ARCH_MAX_REGS; reg++)
		if (arch->sampled_regs >> reg & 1 && arch->reg_names[reg])
			table[count++] = (struct named_value){ arch->reg_names[reg], 1ULL << reg };
	return look_up_list(table, "register", list, ret);
}

static struct error *set_user_regs(void *settings, const char *value)
{
	return parse_registers(value, &((struct record_options *)settings)->user_regs);
}

static struct error *set_intr_regs(void *settings, const char *value)
{
	return parse_registers(value, &((struct record_options *)settings)->intr_regs);
}

static struct error *set_branches(void *settings, const char *value)
{
	struct record_options *options = settings;
	uint64_t earlier = options->branch_type;
	TRY(branch_kinds_parse(value ?: "any", &options->branch_type));
	if (earlier && earlier != options->branch_type)
		return error_usage(
			"the kinds of branch are chosen already; list them all in one -j");
	return nullptr;
}

static struct error *set_clock(void *settings, const char *value)
{
	static const struct named_value clocks[] = {
		{ "monotonic", CLOCK_MONOTONIC },
		{ "monotonic_raw", CLOCK_MONOTONIC_RAW },
		{ "realtime", CLOCK_REALTIME },
		{ "boottime", CLOCK_BOOTTIME },
		{ "tai", CLOCK_TAI },
		{ "mono", CLOCK_MONOTONIC },
		{ "raw", CLOCK_MONOTONIC_RAW },
		{ "real", CLOCK_REALTIME },
		{ "boot", CLOCK_BOOTTIME },
		{},
	};
	uint64_t clock;
	if (!parse_u64(value, &clock) || clock > INT32_MAX)
		TRY(look_up(clocks, "clock", strncasecmp(value, "CLOCK_", 6) ? value : value + 6,
			    &clock));
	struct record_options *options = settings;
	options->use_clock = true;
	options->clock = (clockid_t)clock;
	return nullptr;
}

/* Pages, or bytes with a unit; rounded up to a power of two. Nothing leaves the default. */
static struct error *parse_ring_size(const char *size, uint64_t *ret)
{
	size += strspn(size, " ");
	if (!*size)
		return nullptr;
	static const char units[] = "BKMG";
	char *suffix;
	uint64_t count = strtoull(size, &suffix, 10), page = getpagesize();
	const char *unit = *suffix ? strchr(units, toupper((unsigned char)*suffix)) : nullptr;
	uint64_t scale = unit ? 1ULL << 10 * (unit - units) : page;
	if (unit)
		suffix += 1 + strspn(suffix + 1, "iBb");
	if (!isdigit((unsigned char)*size) || *suffix || !count || count > MOST_RING_BYTES / scale)
		return error_usage("'%s' is not a number of pages or a size up to 1G, such as 128 "
				   "or 4M",
				   size);
	for (*ret = 1; *ret * page < count * scale;)
		*ret *= 2;
	return nullptr;
}

static struct error *set_ring_sizes(void *settings, const char *value)
{
	struct record_options *options = settings;
	if (!value[strspn(value, ", ")])
		return error_usage("no size is given; give one such as 128 or 4M");
	AUTO_FREE char *copy = xstrdup(value);
	char *aux = copy;
	TRY(parse_ring_size(strsep(&aux, ","), &options->ring_pages));
	return parse_ring_size(aux ?: "", &options->aux_pages);
}

static struct error *set_compression(void *settings, const char *value)
{
	uint64_t *level = &((struct record_options *)settings)->compression;
	if (!parse_u64(value, level) || *level > MOST_COMPRESSION)
		return error_usage("'%s' is not a level from 0 to %d", value, MOST_COMPRESSION);
	return nullptr;
}

static struct error *set_armnn(void *settings, const char *value)
{
	struct record_options *options = settings;
	if (strcmp(value, "timeline") != 0 && strcmp(value, "counters") != 0)
		return error_usage("'%s' is not 'timeline' or 'counters'", value);
	options->armnn = strcmp(value, "counters") ? ARMNN_TIMELINE : ARMNN_COUNTERS;
	return nullptr;
}

#define FIELD(name) OPTION(struct record_options, name)

const struct option_spec sampling_option_table[] = {
	{ "event", 'e', OPTION_CALL(add_events), "EVENTS",
	  "sample these events; see 'perch list'" },
	{ "filter", 0, OPTION_CALL(add_filter), "FILTER", "filter the tracepoints of the last -e" },
	{ OPTION_GROUP(struct record_options, target, target_option_table) },
	{ OPTION_GROUP(struct record_options, call_graph, call_graph_option_table) },
	{ "per-thread", 0, FIELD(target.per_thread), nullptr,
	  "use a ring for each thread, not each CPU" },
	{ "freq", 'F', OPTION_CALL(set_frequency), "HZ",
	  "take this many samples a second, or 'max'" },
	{ "count", 'c', OPTION_CALL(set_period), "N", "take a sample every N events" },
	{ "data", 'd', FIELD(data), nullptr, "record data addresses and their sources" },
	{ "weight", 'W', FIELD(weight), nullptr, "record latencies" },
	{ "phys-data", 0, FIELD(phys_data), nullptr, "record physical addresses" },
	{ "data-page-size", 0, FIELD(data_page_size), nullptr, "record the page size of data" },
	{ "code-page-size", 0, FIELD(code_page_size), nullptr, "record the page size of code" },
	{ "sample-cpu", 0, FIELD(sample_cpu), nullptr, "record the CPU" },
	{ "user-regs", 0, OPTION_CALL(set_user_regs), "REGS", "record the registers of user mode",
	  .implied = "all" },
	{ "intr-regs", 'I', OPTION_CALL(set_intr_regs), "REGS",
	  "record the registers at the interrupt", .implied = "all" },
	{ "branch-any", 'b', OPTION_CALL(set_branches), nullptr, "record the last branches" },
	{ "branch-filter", 'j', OPTION_CALL(set_branches), "KINDS",
	  "record the last branches of these kinds" },
	{ "all-user", 0, FIELD(all_user), nullptr, "sample user mode only" },
	{ "all-kernel", 0, FIELD(all_kernel), nullptr, "sample the kernel only" },
	{ "clockid", 'k', OPTION_CALL(set_clock), "CLOCK", "take times from this clock" },
	{ "switch-events", 0, FIELD(switch_events), nullptr, "record context switches" },
	{ "mmap-pages", 'm', OPTION_CALL(set_ring_sizes), "SIZE[,AUX]",
	  "the size of each ring: pages, or bytes as in 4M" },
	{},
};

#define ALWAYS(what) OPTION_ABSENT("perch always " what ", so leave it out")
#define USE_PERF OPTION_ABSENT("use 'perf record', whose files perch reads")

const struct option_spec record_option_table[] = {
	{ .kind = OPTION_KIND_GROUP, .group = sampling_option_table },
	{ "output", 'o', FIELD(output), "FILE", "write FILE, not perf.data; - is standard output" },
	{ "compression-level", 'z', OPTION_CALL(set_compression), "LEVEL", "compress with zstd",
	  .implied = "1" },
	{ "no-buildid-cache", 'N', FIELD(no_cache), nullptr,
	  "copy no binary to the build-id cache" },
	{ "armnn", 0, OPTION_CALL(set_armnn), "counters",
	  "also receive Arm NN's timeline and counters, or only the counters",
	  .implied = "timeline" },
	{ "cpu-domain-count", 0, FIELD(cpu_domain_count), nullptr,
	  "count the CPUs in HEADER_CPU_DOMAIN_INFO; perf 7.2 rejects that" },
	{ "quiet", 'q', FIELD(quiet), nullptr, "print nothing but errors" },

	{ "timestamp", 'T', ALWAYS("records times") },
	{ "period", 'P', ALWAYS("records periods where they vary") },
	{ "raw-samples", 'R', ALWAYS("records the fields of tracepoints") },
	{ "buildid-mmap", 0, ALWAYS("puts build ids in mappings") },
	{ "buildid-all", 0, ALWAYS("puts build ids in mappings") },
	{ "sample-identifier", 0, ALWAYS("identifies samples where it must") },
	{ "timestamp-boundary", 0, ALWAYS("stores the first and last times") },
	{ "no-buildid", 'B', OPTION_ABSENT("build ids cost nothing here; -N skips the cache") },
	{ "no-bpf-event", 0, OPTION_ABSENT("perch records no BPF events, so leave it out") },
	{ "verbose", 'v', OPTION_ABSENT("every refusal comes with its cause") },
	{ "stat", 's', OPTION_ABSENT("use 'perch stat --per-thread'") },
	{ "no-samples", 'n', OPTION_ABSENT("use 'perch stat'") },
	{ "realtime", 'r', OPTION_ABSENT("use a larger -m against lost samples") },
	{ "threads", 0, OPTION_ABSENT("use a larger -m against lost samples") },
	{ "aio", 0, OPTION_ABSENT("use a larger -m against lost samples") },
	{ "group", 0, OPTION_ABSENT("use -e '{A,B}'") },
	{ "exclude-perf", 0, OPTION_ABSENT("use --filter 'comm != perch'") },
	{ "max-size", 0, OPTION_ABSENT("use 'ulimit -f', which leaves a whole file") },
	{ "snapshot", 'S', USE_PERF },
	{ "affinity", 0, USE_PERF },
	{ "all-cgroups", 0, USE_PERF },
	{ "aux-sample", 0, USE_PERF },
	{ "clang-opt", 0, USE_PERF },
	{ "clang-path", 0, USE_PERF },
	{ "control", 0, USE_PERF },
	{ "data-mmap", 0, USE_PERF },
	{ "debuginfod", 0, USE_PERF },
	{ "dry-run", 0, USE_PERF },
	{ "kcore", 0, USE_PERF },
	{ "kernel-callchains", 0, USE_PERF },
	{ "latency", 0, USE_PERF },
	{ "mmap-flush", 0, USE_PERF },
	{ "namespaces", 0, USE_PERF },
	{ "no-buffering", 0, USE_PERF },
	{ "num-thread-synthesize", 0, USE_PERF },
	{ "off-cpu", 0, USE_PERF },
	{ "off-cpu-thresh", 0, USE_PERF },
	{ "overwrite", 0, USE_PERF },
	{ "proc-map-timeout", 0, USE_PERF },
	{ "running-time", 0, USE_PERF },
	{ "sample-mem-info", 0, USE_PERF },
	{ "setup-filter", 0, USE_PERF },
	{ "strict-freq", 0, USE_PERF },
	{ "switch-max-files", 0, USE_PERF },
	{ "switch-output", 0, USE_PERF },
	{ "switch-output-event", 0, USE_PERF },
	{ "synth", 0, USE_PERF },
	{ "tail-synthesize", 0, USE_PERF },
	{ "timestamp-filename", 0, USE_PERF },
	{ "transaction", 0, USE_PERF },
	{ "user-callchains", 0, USE_PERF },
	{ "vmlinux", 0, USE_PERF },
	{},
};

void record_options_release(struct record_options *options)
{
	event_specs_release(&options->events);
}

/* The samples of an AUX area have the fields that the hardware gives them. */
static const char *field_beyond_traces(const struct record_options *options)
{
	if (options->branch_type)
		return "-b or -j";
	if (options->user_regs || options->intr_regs)
		return "--user-regs or -I";
	if (options->data_page_size || options->code_page_size)
		return "--data-page-size or --code-page-size";
	return options->sample_cpu && options->target.per_thread ? "--sample-cpu with --per-thread"
								 : nullptr;
}

struct error *record_options_check(const struct record_options *options)
{
	if (options->frequency && options->period)
		return error_usage("-F and -c exclude each other; give one of them");
	if (options->target.per_thread && options->target.inherit)
		return error_usage(
			"--per-thread cannot follow new threads; leave it or --inherit out");

	unsigned int in_every_event = UINT_MAX;
	size_t traces = 0, own_stacks = 0;
	vec_for_each(spec, &options->events) {
		in_every_event &= spec->terms;
		traces += spec->has_aux;
		own_stacks += spec->call_graph != nullptr;
	}
	if ((options->frequency || options->period) && in_every_event & TERM_RATE)
		return error_usage("every event has its own period or freq; leave those or %s out",
				   options->period ? "-c" : "-F");
	if (options->branch_type && in_every_event & TERM_BRANCH_TYPE)
		return error_usage(
			"every event has its own branch_type; leave those, or -b and -j, out");
	if (options->call_graph.method.mode && own_stacks && own_stacks == options->events.len)
		return error_usage("every event has its own call-graph; leave those, or -g and "
				   "--call-graph, out");
	if (options->aux_pages && !traces)
		return error_usage("-m sizes an AUX area, and no event has one; give only the size "
				   "before the comma");
	if (traces == options->events.len && field_beyond_traces(options))
		return error_usage("'%s' cannot record %s; leave that out, or add another event",
				   options->events.at[0].name, field_beyond_traces(options));
	return nullptr;
}
