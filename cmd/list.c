#include "cmd/command.h"
#include "util/capture/open/refusal.h"
#include "util/view/inventory.h"

enum {
	ALL_KINDS = (1 << EVENT_KINDS) - 1,
	MEMORY_SOURCES = 1 << EVENT_KINDS,
};

struct settings {
	bool details, json, names_only;
};

#define FIELD(name) OPTION(struct settings, name)
#define NO_TABLES OPTION_ABSENT("perch has no vendor tables, and lists what the kernel names")

static const struct option_spec options[] = {
	{ "details", 0, FIELD(details), nullptr, "show the terms behind each event of a PMU" },
	{ "json", 'j', FIELD(json), nullptr, "print JSON" },
	{ "raw-dump", 0, FIELD(names_only), nullptr, "print only the names, on one line" },
	{ "desc", 'd', NO_TABLES },
	{ "no-desc", 0, NO_TABLES },
	{ "long-desc", 'v', NO_TABLES },
	{ "deprecated", 0, NO_TABLES },
	{ "cputype", 0, OPTION_ABSENT("give the PMU's name, as in 'perch list cpu_core/'") },
	{ "unit", 0, OPTION_ABSENT("give the PMU's name, as in 'perch list cpu_core/'") },
	{ "output", 'o', OPTION_ABSENT("redirect standard output") },
	{ "debug", 0, OPTION_ABSENT("use --details") },
	{},
};

/* 0 for a word that is no kind. */
static unsigned int kinds_named(const char *word)
{
	static const struct {
		const char *name, *alias;
		unsigned int kinds;
	} table[] = {
		{ "hw", "hardware", 1 << KIND_HARDWARE },
		{ "sw", "software", 1 << KIND_SOFTWARE | 1 << KIND_TOOL },
		{ "cache", "hwcache", 1 << KIND_CACHE },
		{ "pmu", "pmus", 1 << KIND_PMU | 1 << KIND_RAW },
		{ "tracepoint", "tracepoints", 1 << KIND_TRACEPOINT },
		{ "mem", "memory", MEMORY_SOURCES },
	};
	for (size_t i = 0; i < ARRAY_LEN(table); i++)
		if (!strcasecmp(word, table[i].name) || !strcasecmp(word, table[i].alias))
			return table[i].kinds;
	return 0;
}

static struct error *add_operand(struct inventory *inventory, const char *word, bool *memory)
{
	if (!strcmp(word, "sdt") || !strcmp(word, "metric") || !strcmp(word, "metricgroup"))
		return error_usage("perch has no events of the kind '%s'; use 'perf list'", word);
	unsigned int kinds = kinds_named(word);
	size_t before = inventory->events.len;
	*memory |= kinds == MEMORY_SOURCES;
	inventory_add(inventory, kinds ?: ALL_KINDS, kinds ? "*" : word);
	if (inventory->events.len > before || kinds == MEMORY_SOURCES)
		return nullptr;
	if (inventory->no_tracepoints && (kinds == 1 << KIND_TRACEPOINT || strchr(word, ':')))
		return error_wrap(STEAL(inventory->no_tracepoints), "cannot list the tracepoints");
	if (!kinds)
		return error_format("no event matches '%s'; 'perch list' shows them all", word);
	notice("this machine has no events of the kind '%s'", word);
	return nullptr;
}

static void print(const struct settings *settings, const struct inventory *inventory, bool memory)
{
	AUTO_MEM_SURVEY struct mem_survey survey = {};
	if (memory && !settings->names_only)
		mem_survey_take(&survey);
	AUTO_TEXT struct text text = {};
	if (settings->json) {
		inventory_print_json(inventory, memory ? &survey : nullptr, stdout);
	} else if (settings->names_only) {
		inventory_add_names(inventory, &text);
	} else {
		inventory_add_text(inventory, settings->details, &text);
		text_repeat(&text, '\n', memory && text.len);
		if (memory)
			inventory_add_sources(&survey, &text);
	}
	text_flush(&text, stdout);
}

static void notice_refusal(void)
{
	const struct event_spec spec = { HARMLESS_ATTR(), "dummy" };
	int code = refusal_of(&spec.attr, 0, -1);
	AUTO(error_drop)
	struct error *error = code ? refusal_explain(&spec, false, 0, -1, code) : nullptr;
	if (error)
		notice("no event can be opened here: %s", error->message);
}

static struct error *run(struct invocation *call)
{
	struct settings settings = {};
	TRY(command_parse(call, &settings));
	if (settings.names_only)
		TRY(options_forbid(&call->line, "--raw-dump", "json details"));
	AUTO_INVENTORY struct inventory inventory = {};
	bool everything = !call->line.argc, memory = everything;
	if (everything)
		inventory_add(&inventory, ALL_KINDS, "*");
	for (char **word = call->line.argv; *word; word++)
		TRY(add_operand(&inventory, *word, &memory));
	if (memory && !everything && settings.names_only)
		return error_usage("--raw-dump gives only events; use 'perch list --json mem'");
	print(&settings, &inventory, memory);
	if (settings.names_only)
		return nullptr;
	fflush(stdout);
	if (everything && inventory.no_tracepoints)
		notice("tracepoints are left out: %s", inventory.no_tracepoints->message);
	notice_refusal();
	return nullptr;
}

const struct command command_list = {
	.name = "list",
	.summary = "show this machine's events, and its source of memory samples",
	.operands = "[hw|sw|cache|pmu|tracepoint|mem|PATTERN...]",
	.options = options,
	.run = run,
};
