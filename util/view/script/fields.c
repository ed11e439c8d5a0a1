#include "util/view/script/fields.h"

#include <strings.h>

#include "util/base/parse.h"
#include "util/base/suggest.h"

#define LOCATED (PERF_SAMPLE_IP | PERF_SAMPLE_ADDR)

const struct field_spec field_specs[FIELDS] = {
	[FIELD_COMM] = { "comm", FIELD_IS_TEXT },
	[FIELD_PID] = { "pid", FIELD_IS_NUMBER, PERF_SAMPLE_TID },
	[FIELD_TID] = { "tid", FIELD_IS_NUMBER, PERF_SAMPLE_TID },
	[FIELD_CPU] = { "cpu", FIELD_IS_NUMBER, PERF_SAMPLE_CPU, "--sample-cpu" },
	[FIELD_MISC] = { "misc", FIELD_IS_WORD },
	[FIELD_TOD] = { "tod", FIELD_IS_WORD, PERF_SAMPLE_TIME, "-k monotonic" },
	[FIELD_TIME] = { "time", FIELD_IS_NUMBER, PERF_SAMPLE_TIME, "-T" },
	[FIELD_PERIOD] = { "period", FIELD_IS_NUMBER },
	[FIELD_EVENT] = { "event", FIELD_IS_TEXT },
	[FIELD_TRACE] = { "trace", FIELD_IS_TEXT, PERF_SAMPLE_RAW },
	[FIELD_ADDR] = { "addr", FIELD_IS_WORD, PERF_SAMPLE_ADDR, "-d" },
	[FIELD_DATA_SRC] = { "data_src", FIELD_IS_WORD, PERF_SAMPLE_DATA_SRC, "-d" },
	[FIELD_WEIGHT] = { "weight", FIELD_IS_NUMBER, PERF_SAMPLE_WEIGHT_TYPE, "-W" },
	[FIELD_INS_LAT] = { "ins_lat", FIELD_IS_NUMBER, PERF_SAMPLE_WEIGHT_STRUCT, "-W" },
	[FIELD_RETIRE_LAT] = { "retire_lat", FIELD_IS_NUMBER, PERF_SAMPLE_WEIGHT_STRUCT, "-W" },
	[FIELD_CGROUP] = { "cgroup", FIELD_IS_TEXT, PERF_SAMPLE_CGROUP, "--all-cgroups" },
	[FIELD_IP] = { "ip", FIELD_IS_WORD, PERF_SAMPLE_IP },
	[FIELD_SYM] = { "sym", FIELD_IS_TEXT, LOCATED },
	[FIELD_SYMOFF] = { "symoff", FIELD_IS_NUMBER, LOCATED },
	[FIELD_DSO] = { "dso", FIELD_IS_TEXT, LOCATED },
	[FIELD_DSOFF] = { "dsoff", FIELD_IS_WORD, LOCATED },
	[FIELD_SRCLINE] = { "srcline", FIELD_IS_TEXT, PERF_SAMPLE_IP },
	[FIELD_IREGS] = { "iregs", FIELD_IS_WORD, PERF_SAMPLE_REGS_INTR, "--intr-regs" },
	[FIELD_UREGS] = { "uregs", FIELD_IS_WORD, PERF_SAMPLE_REGS_USER, "--user-regs" },
	[FIELD_BRSTACK] = { "brstack", FIELD_IS_TEXT, PERF_SAMPLE_BRANCH_STACK, "-b" },
	[FIELD_BRSTACKSYM] = { "brstacksym", FIELD_IS_TEXT, PERF_SAMPLE_BRANCH_STACK, "-b" },
	[FIELD_BRSTACKOFF] = { "brstackoff", FIELD_IS_TEXT, PERF_SAMPLE_BRANCH_STACK, "-b" },
	[FIELD_BPF_OUTPUT] = { "bpf-output", FIELD_IS_WORD, PERF_SAMPLE_RAW, "-e bpf-output" },
	[FIELD_INSNLEN] = { "insnlen", FIELD_IS_NUMBER, PERF_SAMPLE_IP },
	[FIELD_INSN] = { "insn", FIELD_IS_WORD, PERF_SAMPLE_IP },
	[FIELD_PHYS_ADDR] = { "phys_addr", FIELD_IS_WORD, PERF_SAMPLE_PHYS_ADDR, "--phys-data" },
	[FIELD_DATA_PAGE_SIZE] = { "data_page_size", FIELD_IS_NUMBER, PERF_SAMPLE_DATA_PAGE_SIZE,
				   "--data-page-size" },
	[FIELD_CODE_PAGE_SIZE] = { "code_page_size", FIELD_IS_NUMBER, PERF_SAMPLE_CODE_PAGE_SIZE,
				   "--code-page-size" },
	[FIELD_OP] = { "op", FIELD_IS_WORD },
	[FIELD_OP_EVENTS] = { "op_events", FIELD_IS_WORD },
	[FIELD_ISSUE_LAT] = { "issue_lat", FIELD_IS_NUMBER },
	[FIELD_XLAT_LAT] = { "xlat_lat", FIELD_IS_NUMBER },
	[FIELD_VECLEN] = { "veclen", FIELD_IS_WORD },
	[FIELD_SIMD] = { "simd", FIELD_IS_WORD },
};

static size_t index_of(const char *const *names, size_t count, const char *name)
{
	size_t index = 0;
	while (index < count && strcasecmp(names[index], name) != 0)
		index++;
	return index;
}

/* A field of perf's that perch lacks can be removed, but not added. */
static struct error *find_field(const char *name, bool removing, field_set *ret)
{
	static const char *const absent[] = {
		"flags",      "brstackinsn", "brstackinsnlen", "brstackdisasm", "brcntr",
		"callindent", "disasm",	     "synth",	       "metric",	"srccode",
		"ipc",	      "machine_pid", "vcpu",
	};
	struct suggestion suggestion = { name };

	for (enum script_field field = 0; field < FIELDS; field++) {
		*ret = (field_set)1 << field;
		if (!strcasecmp(name, field_specs[field].name))
			return nullptr;
		suggestion_offer(&suggestion, field_specs[field].name);
	}
	*ret = 0;
	if (index_of(absent, ARRAY_LEN(absent), name) < ARRAY_LEN(absent))
		return removing ? nullptr
				: error_usage("perch does not have perf's field '%s'; use perf "
					      "script on this file",
					      name);
	if (suggestion.best)
		return error_usage("unknown field '%s'; did you mean '%s'?", name, suggestion.best);
	AUTO_TEXT struct text names = {};
	for (enum script_field field = 0; field < FIELDS; field++)
		text_printf(&names, "%s%s", field ? ", " : "", field_specs[field].name);
	return error_usage("unknown field '%s'; the fields are %s", name, text_string(&names));
}

static struct error *apply_list(struct field_choice *choice, enum event_class class,
				const string_vec *items)
{
	typeof(&choice->classes[0]) chosen = &choice->classes[class];
	bool replaces = !items->len || !strchr("+-", items->at[0][0]);

	if (replaces)
		*chosen = (typeof(*chosen)){ .replaced = true };
	vec_for_each(item, items) {
		bool removing = **item == '-';
		field_set field;
		TRY(find_field(*item + strspn(*item, "+- "), removing, &field));
		chosen->added = removing ? chosen->added & ~field : chosen->added | field;
		chosen->removed = removing ? chosen->removed | field : chosen->removed & ~field;
	}
	return nullptr;
}

struct error *field_choice_parse(struct field_choice *choice, const char *list)
{
	static const char *const classes[] = { "hw", "sw", "trace", "raw", "break" };
	AUTO(arena_release) struct arena arena = {};
	AUTO_VEC string_vec items = {};
	const char *colon = strchr(list, ':');

	parse_list(colon ? colon + 1 : list, &arena, &items);
	if (colon) {
		list += strspn(list, " ");
		const char *name = arena_strndup(&arena, list, strcspn(list, ": "));
		size_t class = index_of(classes, ARRAY_LEN(classes), name);
		if (class == ARRAY_LEN(classes))
			return error_usage(
				"unknown kind of event '%s'; use hw, sw, trace, raw or break",
				name);
		return apply_list(choice, class, &items);
	}
	if (!items.len)
		return error_usage("the list of fields is empty; name some, as in comm,tid,ip,sym");
	for (enum event_class class = 0; class < EVENT_CLASSES; class++)
		TRY(apply_list(choice, class, &items));
	return nullptr;
}

static enum event_class class_of(const struct recording *recording, const struct event *event)
{
	const char *pmu = features_pmu_name(&recording->features, event->attr.type) ?: "";

	switch (event->attr.type) {
	case PERF_TYPE_HARDWARE:
	case PERF_TYPE_HW_CACHE:
		return CLASS_HARDWARE;
	case PERF_TYPE_SOFTWARE:
		return CLASS_SOFTWARE;
	case PERF_TYPE_TRACEPOINT:
		return CLASS_TRACEPOINT;
	case PERF_TYPE_RAW:
		return CLASS_RAW;
	case PERF_TYPE_BREAKPOINT:
		return CLASS_BREAKPOINT;
	default:
		return starts_with(pmu, "cpu") || starts_with(pmu, "armv") ? CLASS_RAW
									   : CLASS_OTHER;
	}
}

static field_set default_fields(enum event_class class, bool stacks)
{
	const field_set always = FIELD_BIT(COMM) | FIELD_BIT(TID) | FIELD_BIT(CPU) |
				 FIELD_BIT(TIME) | FIELD_BIT(EVENT) | FIELD_BIT(BPF_OUTPUT);
	const field_set place = FIELD_RANGE(IP, DSO);
	const field_set memory =
		FIELD_RANGE(ADDR, RETIRE_LAT) | FIELD_RANGE(PHYS_ADDR, CODE_PAGE_SIZE);

	if (class == CLASS_TRACEPOINT)
		return always | FIELD_BIT(TRACE) | (stacks ? place : 0);
	return always | FIELD_BIT(PERIOD) | place | (class == CLASS_RAW ? memory : 0);
}

static field_set recorded_fields(const struct recording *recording, const struct event *event)
{
	const struct perf_event_attr *attr = &event->attr;
	field_set fields = 0;

	for (enum script_field field = 0; field < FIELDS; field++)
		if (!field_specs[field].needs || attr->sample_type & field_specs[field].needs)
			fields |= (field_set)1 << field;
	if (attr->type != PERF_TYPE_TRACEPOINT)
		fields &= ~FIELD_BIT(TRACE);
	if (attr->type != PERF_TYPE_SOFTWARE || attr->config != PERF_COUNT_SW_BPF_OUTPUT)
		fields &= ~FIELD_BIT(BPF_OUTPUT);
	if (!features_has(&recording->features, FEATURE_CLOCK_DATA))
		fields &= ~FIELD_BIT(TOD);
	return fields;
}

field_set fields_of_event(const struct field_choice *choice, const struct recording *recording,
			  const struct event *event, bool stacks)
{
	enum event_class class = class_of(recording, event);
	field_set fields = choice->classes[class].replaced
				   ? 0
				   : default_fields(class, stacks) | choice->also_by_default;

	fields = (fields | choice->classes[class].added) & ~choice->classes[class].removed;
	if (fields & FIELD_BIT(DSOFF))
		fields |= FIELD_BIT(DSO);
	return fields & recorded_fields(recording, event);
}

struct error *field_choice_check(const struct field_choice *choice,
				 const struct recording *recording)
{
	field_set asked = 0, found = 0;

	vec_for_each(event, &recording->events) {
		asked |= choice->classes[class_of(recording, *event)].added;
		found |= (*event)->internal ? 0 : recorded_fields(recording, *event);
	}
	/* Lists made for any recording name these two, and perf lets them. */
	field_set missing = asked & ~found & ~(FIELD_BIT(TRACE) | FIELD_BIT(BPF_OUTPUT));
	if (!missing)
		return nullptr;
	const struct field_spec *spec = &field_specs[__builtin_ctzll(missing)];
	return error_format("cannot print '%s': no event in '%s' records it; leave it out%s%s",
			    spec->name, recording->path, spec->cure ? ", or record with " : "",
			    spec->cure ?: "");
}

bool field_choice_adds(const struct field_choice *choice, field_set fields)
{
	for (enum event_class class = 0; class < EVENT_CLASSES; class++)
		if (choice->classes[class].added & fields)
			return true;
	return false;
}

bool field_choice_rules_out(const struct field_choice *choice, field_set fields)
{
	for (enum event_class class = 0; class < EVENT_CLASSES; class++)
		if (!choice->classes[class].replaced && fields & ~choice->classes[class].removed)
			return false;
	return !field_choice_adds(choice, fields);
}
