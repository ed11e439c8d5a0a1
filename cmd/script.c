/* perch script: every sample of a recording, in time order. */
#include "util/view/script/script.h"

#include "cmd/absent.h"
#include "cmd/command.h"
#include "util/base/parse.h"
#include "util/view/armnn/lines.h"
#include "util/view/raw/dump.h"
#include "util/view/raw/header.h"

struct settings {
	struct profile_options profile;
	struct script_options script;
	const char *comms, *dsos, *symbols, *stop_symbols;
	bool header, header_only, extended, dump;
	struct arena arena;
};

static void settings_release(struct settings *settings)
{
	vec_release(&settings->script.comms);
	vec_release(&settings->script.dsos);
	vec_release(&settings->script.symbols);
	vec_release(&settings->script.stop_symbols);
	arena_release(&settings->arena);
}

static struct error *choose_fields(void *settings, const char *list)
{
	return field_choice_parse(&((struct settings *)settings)->script.fields, list);
}

#define FIELD(field) OPTION(struct settings, field)
#define NO_SCRIPTS OPTION_ABSENT("pipe the output of --json into your script")
#define NO_TRACES OPTION_ABSENT("instruction traces are not decoded; use perf script")
#define NO_GUESTS OPTION_ABSENT("guest symbols are not read; use perf script")

static const struct option_spec options[] = {
	{ "cacheline-size", 0, OPTION_ABSENT("no field depends on it") },
	{ OPTION_GROUP(struct settings, profile, profile_options) },
	{ "fields", 'F', OPTION_CALL(choose_fields), "LIST",
	  "print these fields; +FIELD adds one and -FIELD removes one" },
	{ "json", 0, FIELD(script.json), nullptr, "print one JSON object a line" },
	{ "hide-call-graph", 'G', FIELD(script.hide_stacks), nullptr, "print no call stacks" },
	{ "max-stack", 0, FIELD(script.max_stack), "N", "print at most N frames of a stack" },
	{ "stop-bt", 0, FIELD(stop_symbols), "LIST", "end a stack at these functions" },
	{ "inline", 0, FIELD(script.inlines), nullptr,
	  "show inlined calls in stacks (the default)" },
	{ "full-source-path", 0, FIELD(script.full_paths), nullptr, "show whole paths in srcline" },
	{ "ns", 0, FIELD(script.nanoseconds), nullptr, "show times to the nanosecond" },
	{ "reltime", 0, FIELD(script.relative_time), nullptr, "show times since the first line" },
	{ "deltatime", 0, FIELD(script.delta_time), nullptr, "show times since the line before" },
	{ "comms", 'c', FIELD(comms), "LIST", "only samples in these commands" },
	{ "dsos", 0, FIELD(dsos), "LIST", "only samples in these binaries" },
	{ "symbols", 'S', FIELD(symbols), "LIST", "only samples in these functions" },
	{ "show-task-events", 0, FIELD(script.show.task), nullptr,
	  "also show forks, new names and exits" },
	{ "show-mmap-events", 0, FIELD(script.show.mmap), nullptr, "also show mappings" },
	{ "show-lost-events", 0, FIELD(script.show.lost), nullptr,
	  "also show where records were lost" },
	{ "show-switch-events", 0, FIELD(script.show.switches), nullptr,
	  "also show context switches" },
	{ "show-namespace-events", 0, FIELD(script.show.namespaces), nullptr,
	  "also show namespaces" },
	{ "show-cgroup-events", 0, FIELD(script.show.cgroup), nullptr, "also show new cgroups" },
	{ "show-bpf-events", 0, FIELD(script.show.bpf), nullptr, "also show BPF programs" },
	{ "show-text-poke-events", 0, FIELD(script.show.text_poke), nullptr,
	  "also show changes to kernel code" },
	{ "header", 0, FIELD(header), nullptr, "print the recording's header first" },
	{ "header-only", 0, FIELD(header_only), nullptr, "print only the header" },
	{ "show-info", 'I', FIELD(extended), nullptr, "add the long features to the header" },
	{ "dump-raw-trace", 'D', FIELD(dump), nullptr, "dump every record instead" },
	{ "dump-unsorted-raw-trace", 0, FIELD(dump) },
	{ "script", 's', NO_SCRIPTS },
	{ "gen-script", 'g', NO_SCRIPTS },
	{ "list", 'l', NO_SCRIPTS },
	{ "dlfilter", 0, NO_SCRIPTS },
	{ "dlarg", 0, NO_SCRIPTS },
	{ "list-dlfilters", 0, NO_SCRIPTS },
	{ "per-event-dump", 0, NO_SCRIPTS },
	{ "call-trace", 0, NO_TRACES },
	{ "call-ret-trace", 0, NO_TRACES },
	{ "insn-trace", 0, NO_TRACES },
	{ "graph-function", 0, NO_TRACES },
	{ "max-blocks", 0, NO_TRACES },
	{ "xed", 0, NO_TRACES },
	{ "guest-code", 0, NO_GUESTS },
	{ "guestkallsyms", 0, NO_GUESTS },
	{ "guestmodules", 0, NO_GUESTS },
	{ "guestmount", 0, NO_GUESTS },
	{ "guestvmlinux", 0, NO_GUESTS },
	{ "all-cpus", 'a', OPTION_ABSENT("pipe 'perch record -a -o -' into 'perch script'") },
	{ "debug-mode", 'd', OPTION_ABSENT("use -D, or --show-lost-events") },
	{ "verbose", 'v', OPTION_ABSENT("choose fields with -F") },
	{ "Latency", 'L', OPTION_ABSENT("use 'perch report --sort common_flags'") },
	{ "addr-range", 0, OPTION_ABSENT("name whole functions with -S") },
	{ "merge-callchains", 0, OPTION_ABSENT("deferred call chains are always merged") },
	{ "show-kernel-path", 0,
	  OPTION_ABSENT("use --header-only -I to see the kernel's build id") },
	{ "show-round-events", 0, OPTION_ABSENT("use -D") },
	{ "show-on-off-events", 0, OPTION_ABSENT("choose a range with --time") },
	{ "switch-on", 0, OPTION_ABSENT("choose a range with --time") },
	{ "switch-off", 0, OPTION_ABSENT("choose a range with --time") },
	{ .kind = OPTION_KIND_GROUP, .group = absent_name_options },
	{},
};

static struct error *prepare(struct settings *settings, const struct command_line *line)
{
	struct script_options *script = &settings->script;

	if (script->relative_time && script->delta_time)
		return error_usage("--reltime and --deltatime exclude each other; give one");
	if (settings->dump)
		TRY(options_allow_only(line, "--dump-raw-trace",
				       DUMP_OPTIONS " dump-unsorted-raw-trace"));
	if (settings->header_only)
		TRY(options_allow_only(line, "--header-only", "input force header show-info"));
	if (script->hide_stacks)
		TRY(options_forbid(line, "--hide-call-graph", "max-stack stop-bt inline"));
	if (field_choice_rules_out(&script->fields, FIELD_BIT(IP)))
		TRY(options_forbid(line, "-F without ip", "max-stack stop-bt inline"));
	if (field_choice_rules_out(&script->fields, FIELD_BIT(TIME)))
		TRY(options_forbid(line, "-F without time", "reltime deltatime"));
	if (field_choice_rules_out(&script->fields, FIELD_BIT(TIME) | FIELD_BIT(TOD)))
		TRY(options_forbid(line, "-F without time", "ns"));
	if (!field_choice_adds(&script->fields, FIELD_BIT(SRCLINE)))
		TRY(options_forbid(line, "output without -F +srcline", "full-source-path"));
	if (script->json)
		TRY(options_forbid(line, "--json", "header show-info"));
	if (script->json)
		script->fields.also_by_default = FIELD_BIT(PID) | FIELD_RANGE(ADDR, RETIRE_LAT) |
						 FIELD_BIT(PHYS_ADDR) | FIELD_RANGE(OP, SIMD);
	script->max_stack = MIN(script->max_stack, UINT32_MAX);
	TRY(parse_names(settings->comms ?: "", &settings->arena, &script->comms));
	TRY(parse_file_names(settings->dsos ?: "", &settings->arena, &script->dsos));
	TRY(parse_names(settings->symbols ?: "", &settings->arena, &script->symbols));
	return parse_names(settings->stop_symbols ?: "", &settings->arena, &script->stop_symbols);
}

static struct error *run(struct invocation *call)
{
	AUTO(settings_release)
	struct settings settings = { .script = { .inlines = true, .max_stack = UINT32_MAX } };

	TRY(command_parse(call, &settings));
	TRY(prepare(&settings, &call->line));
	if (settings.dump)
		return dump_recording(&settings.profile, stdout);

	AUTO(profile_drop) struct profile *profile = nullptr;
	TRY(profile_open(&settings.profile, &profile));
	if (settings.header || settings.header_only || settings.extended) {
		AUTO_TEXT struct text header = {};
		header_print(&header, profile->recording, settings.extended);
		text_flush(&header, stdout);
	}
	if (settings.header_only)
		return nullptr;
	AUTO(armnn_lines_release) struct armnn_lines armnn = {};
	TRY(armnn_lines_add(&armnn, profile, &settings.script));
	return script_print(profile, &settings.script, stdout);
}

const struct command command_script = {
	.name = "script",
	.summary = "print every sample of a recording, in time order",
	.options = options,
	.run = run,
};
