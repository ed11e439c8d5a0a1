/* The options that `mem record` and `c2c record` add to those of `record`. */
#include "util/base/parse.h"
#include "util/base/suggest.h"
#include "util/capture/mem/hardware.h"
#include "util/capture/mem/source.h"

static struct error *choose_source(struct mem_record_options *options, const char *name)
{
	if (options->source && strcmp(options->source, name) != 0)
		return error_usage("the sources '%s' and '%s' exclude each other; choose one",
				   options->source, name);
	options->source = name;
	return nullptr;
}

static struct error *set_source(void *settings, const char *value)
{
	if (!strcasecmp(value, "timer"))
		return choose_source(settings, "timer");
	AUTO_VEC mem_hardware_vec all = {};
	mem_hardware_list(&all);
	vec_for_each(hardware, &all)
		if (!strcasecmp(value, (*hardware)->name))
			return choose_source(settings, (*hardware)->name);
	return error_usage("unknown source '%s'; give spe, pebs, ibs or timer", value);
}

static struct error *add_kind(struct mem_record_options *options, const char *name)
{
	if (!strcasecmp(name, "load") || !strcasecmp(name, "loads"))
		options->kinds |= MEM_KIND_LOADS;
	else if (!strcasecmp(name, "store") || !strcasecmp(name, "stores"))
		options->kinds |= MEM_KIND_STORES;
	else
		return error_usage("'%s' is not 'load' or 'store'; for a thread, use --tid", name);
	return nullptr;
}

static struct error *add_event(struct mem_record_options *options, const char *name)
{
	if (!strcasecmp(name, "list")) {
		options->list = true;
		return nullptr;
	}
	AUTO_VEC mem_hardware_vec all = {};
	mem_hardware_list(&all);
	struct suggestion suggestion = { .typed = name };
	vec_for_each(hardware, &all) {
		for (const struct mem_event *event = (*hardware)->events; event->name; event++) {
			suggestion_offer(&suggestion, event->name);
			if (strcasecmp(name, event->name) != 0)
				continue;
			options->kinds |= event->kinds;
			return choose_source(options, (*hardware)->name);
		}
	}
	if (suggestion.best)
		return error_usage("unknown memory event '%s'; did you mean '%s'?", name,
				   suggestion.best);
	return error_usage("unknown memory event '%s'; '-e list' shows them, and 'perch record -d "
			   "-W' takes any event",
			   name);
}

static struct error *add_each(struct mem_record_options *options, const char *list,
			      struct error *(*add)(struct mem_record_options *, const char *))
{
	AUTO(arena_release) struct arena arena = {};
	AUTO_VEC string_vec names = {};
	parse_list(list, &arena, &names);
	if (!names.len)
		return error_usage("the list is empty");
	vec_for_each(name, &names)
		TRY(add(options, *name));
	return nullptr;
}

static struct error *add_kinds(void *settings, const char *value)
{
	return add_each(settings, value, add_kind);
}

static struct error *add_events(void *settings, const char *value)
{
	return add_each(settings, value, add_event);
}

static struct error *set_latency(void *settings, const char *value)
{
	struct mem_record_options *options = settings;
	options->has_latency = true;
	if (!parse_u64(value, &options->latency))
		return error_usage("'%s' is not a number of cycles, such as 30", value);
	return nullptr;
}

#define FIELD(name) OPTION(struct mem_record_options, record.name)
#define FOR_REPORT OPTION_ABSENT("it is not for recording; see 'perch mem report -h'")

const struct option_spec mem_record_option_table[] = {
	{ "source", 0, OPTION_CALL(set_source), "SOURCE",
	  "use spe, pebs, ibs or timer, and not the best that there is" },
	{ "type", 't', OPTION_CALL(add_kinds), "load|store", "sample only loads, or only stores" },
	{ "ldlat", 0, OPTION_CALL(set_latency), "CYCLES", "sample only loads that take this long" },
	{ "event", 'e', OPTION_CALL(add_events), "EVENT",
	  "sample this memory event; 'list' shows them" },
	{ "all-user", 'U', FIELD(all_user), nullptr, "sample user mode only" },
	{ "all-kernel", 'K', FIELD(all_kernel), nullptr, "sample the kernel only" },
	{ "force", 'f', FOR_REPORT },
	{ "field-separator", 'x', FOR_REPORT },
	{ "input", 0, FOR_REPORT },
	{ "dump-raw-samples", 0, FOR_REPORT },
	{ "hide-unresolved", 0, FOR_REPORT },
	{ "filter", 0, OPTION_ABSENT("it is for tracepoints; use 'perch record'") },
	{ OPTION_GROUP(struct mem_record_options, record, record_option_table) },
	{},
};

const struct option_spec c2c_record_option_table[] = {
	{ "ldlat", 'l', OPTION_CALL(set_latency), "CYCLES",
	  "sample only loads that take this long" },
	{ "all-user", 'u', FIELD(all_user), nullptr, "sample user mode only" },
	{ "all-kernel", 'k', FIELD(all_kernel), nullptr, "sample the kernel only" },
	{ .kind = OPTION_KIND_GROUP, .group = mem_record_option_table },
	{},
};

void mem_record_options_release(struct mem_record_options *options)
{
	record_options_release(&options->record);
}
