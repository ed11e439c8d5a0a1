#include "util/capture/events/terms.h"

#include "util/base/parse.h"
#include "util/base/suggest.h"
#include "util/capture/events/branch_kinds.h"
#include "util/data/event.h"

enum common_term {
	COMMON_CONFIG,
	COMMON_CONFIG1,
	COMMON_CONFIG2,
	COMMON_CONFIG3,
	COMMON_PERIOD,
	COMMON_FREQ,
	COMMON_TIME,
	COMMON_STACK_SIZE,
	COMMON_MAX_STACK,
	COMMON_INHERIT,
	COMMON_NO_INHERIT,
	COMMON_NAME,
	COMMON_CALL_GRAPH,
	COMMON_BRANCH_TYPE,
	COMMON_TERMS,
};

static const struct {
	const char *name;
	uint64_t least, most; /* both 0 for a term whose value is text */
} common_terms[COMMON_TERMS] = {
	{ "config", 0, UINT64_MAX },
	{ "config1", 0, UINT64_MAX },
	{ "config2", 0, UINT64_MAX },
	{ "config3", 0, UINT64_MAX },
	{ "period", 1, INT64_MAX },
	{ "freq", 1, INT32_MAX },
	{ "time", 0, 1 },
	{ "stack-size", 8, UINT16_MAX - 7 },
	{ "max-stack", 1, UINT16_MAX },
	{ "inherit", 0, 1 },
	{ "no-inherit", 0, 1 },
	{ "name" },
	{ "call-graph" },
	{ "branch_type" },
};

static const char *const absent_terms[] = {
	"overwrite",  "no-overwrite",	 "nr",	      "percore", "aux-output",
	"aux-action", "aux-sample-size", "metric-id", "cpu",
};

void draft_set_generic(const struct event_draft *draft, const struct generic_event *generic)
{
	struct event_spec *spec = draft->spec;
	spec->attr.type = generic->type;
	spec->attr.config = generic->config;
	spec->timer = generic->timer;
	if (draft->hybrid && draft->pmu && generic_event_needs_pmu(generic))
		spec->attr.config |= (uint64_t)draft->pmu->type << PERF_PMU_TYPE_SHIFT;
	if (generic->timer) {
		spec->unit = "ns";
	} else if (generic->type == PERF_TYPE_SOFTWARE &&
		   generic->config <= PERF_COUNT_SW_TASK_CLOCK) {
		spec->scale = 1e-6;
		spec->unit = "msec";
	}
}

/* A term with no value is 1. */
static struct error *number_of(const struct event_draft *draft, const struct term *term,
			       uint64_t least, uint64_t most, uint64_t *ret)
{
	*ret = 1;
	if (term->value.text && !parse_u64(term->value.text, ret))
		return syntax_mistake(draft->syntax, term->value, "not a number",
				      "write decimal, or hexadecimal after 0x");
	if (*ret < least || *ret > most)
		return syntax_mistake(draft->syntax, term->value.text ? term->value : term->name,
				      "value out of range", "'%s' takes %ju to %ju",
				      term->name.text, (uintmax_t)least, (uintmax_t)most);
	return nullptr;
}

static void set_number(struct event_spec *spec, enum common_term which, uint64_t value)
{
	struct perf_event_attr *attr = &spec->attr;
	switch (which) {
	case COMMON_PERIOD:
	case COMMON_FREQ:
		attr->freq = which == COMMON_FREQ;
		attr->sample_period = value;
		spec->terms |= TERM_RATE;
		break;
	case COMMON_TIME:
		attr->sample_type &= ~(uint64_t)PERF_SAMPLE_TIME;
		attr->sample_type |= value ? PERF_SAMPLE_TIME : 0;
		spec->terms |= TERM_TIME;
		break;
	case COMMON_STACK_SIZE:
		spec->stack_size = roundup(value, 8);
		break;
	case COMMON_MAX_STACK:
		attr->sample_max_stack = value;
		spec->terms |= TERM_MAX_STACK;
		break;
	case COMMON_INHERIT:
	case COMMON_NO_INHERIT:
		attr->inherit = value == (which == COMMON_INHERIT);
		spec->terms |= TERM_INHERIT;
		break;
	default:
		pmu_field_set((struct pmu_field){ which - COMMON_CONFIG, UINT64_MAX }, value, attr);
	}
}

static struct error *set_branch_type(const struct event_draft *draft, struct word value)
{
	uint64_t kinds = 0;
	AUTO(error_drop)
	struct error *error =
		strcmp(value.text, "no") != 0 ? branch_kinds_parse(value.text, &kinds) : nullptr;
	if (error)
		return syntax_mistake(draft->syntax, value, "bad value", "%s", error->message);
	draft->spec->attr.branch_sample_type = kinds;
	draft->spec->terms |= TERM_BRANCH_TYPE;
	return nullptr;
}

static struct error *apply_common(const struct event_draft *draft, const struct term *term,
				  enum common_term which)
{
	if (common_terms[which].most) {
		uint64_t value;
		TRY(number_of(draft, term, common_terms[which].least, common_terms[which].most,
			      &value));
		set_number(draft->spec, which, value);
		return nullptr;
	}
	if (!term->value.text || !*term->value.text)
		return syntax_mistake(draft->syntax, term->name, "missing value", "write %s=VALUE",
				      term->name.text);
	if (which == COMMON_BRANCH_TYPE)
		return set_branch_type(draft, term->value);
	if (which == COMMON_NAME && starts_with(term->value.text, EVENT_INTERNAL_PREFIX))
		return syntax_mistake(draft->syntax, term->value, "reserved name",
				      "reports leave out events named '" EVENT_INTERNAL_PREFIX
				      "...'; choose another");
	const char **field = which == COMMON_NAME ? &draft->spec->name : &draft->spec->call_graph;
	*field = arena_strdup(draft->arena, term->value.text);
	return nullptr;
}

static struct error *apply_field(const struct event_draft *draft, const struct term *term,
				 const char *format)
{
	struct pmu_field field;
	if (!pmu_field_parse(format, &field))
		return syntax_mistake(draft->syntax, term->name, "unreadable format",
				      "sysfs gives '%s'; set the bits with config=", format);
	uint64_t value;
	TRY(number_of(draft, term, 0, pmu_field_largest(field), &value));
	if (!pmu_field_set(field, value, &draft->spec->attr))
		return syntax_mistake(draft->syntax, term->name, "unsupported term",
				      "it needs config%u, and perch sets up to config3",
				      field.word);
	return nullptr;
}

static struct error *unknown_term(const struct event_draft *draft, struct word name)
{
	for (size_t i = 0; i < ARRAY_LEN(absent_terms); i++)
		if (!strcasecmp(name.text, absent_terms[i]))
			return syntax_mistake(draft->syntax, name, "unsupported term",
					      "perch does not have perf's '%s'", absent_terms[i]);
	AUTO_VEC string_vec names = {};
	if (draft->pmu) {
		pmu_list(draft->pmu, "format", draft->arena, &names);
		pmu_list(draft->pmu, "events", draft->arena, &names);
	}
	for (size_t i = 0; i < COMMON_TERMS; i++)
		vec_push(&names, common_terms[i].name);
	struct suggestion suggestion = { .typed = name.text };
	vec_for_each(valid, &names)
		suggestion_offer(&suggestion, *valid);
	if (suggestion.best)
		return syntax_mistake(draft->syntax, name, "unknown term", "did you mean '%s'?",
				      suggestion.best);
	return syntax_mistake(draft->syntax, name, "unknown term",
			      "'perch list pmu' shows each PMU's terms");
}

static const char *read_pmu(const struct event_draft *draft, const char *folder, const char *name)
{
	return draft->pmu ? pmu_read(draft->pmu, folder, name, draft->arena) : nullptr;
}

static enum common_term find_common(const char *name)
{
	enum common_term which = 0;
	while (which < COMMON_TERMS && strcasecmp(name, common_terms[which].name) != 0)
		which++;
	return which;
}

static struct error *apply_term(const struct event_draft *draft, const struct term *term)
{
	enum common_term which = find_common(term->name.text);
	if (which < COMMON_TERMS)
		return apply_common(draft, term, which);
	const char *format = read_pmu(draft, "format", term->name.text);
	if (format)
		return apply_field(draft, term, format);
	uint64_t config;
	if (!draft->pmu || term->value.text || !raw_event_parse(term->name.text, &config))
		return unknown_term(draft, term->name);
	draft->spec->attr.config = config;
	return nullptr;
}

static bool has_term(const term_vec *terms, const char *name)
{
	vec_for_each(term, terms)
		if (!strcasecmp(term->name.text, name))
			return true;
	return false;
}

static void take_unit(const struct event_draft *draft, const char *alias)
{
	AUTO_FREE char *scale_file = xasprintf("%s.scale", alias);
	AUTO_FREE char *unit_file = xasprintf("%s.unit", alias);
	const char *scale = read_pmu(draft, "events", scale_file);
	if (scale && strtod(scale, nullptr) > 0)
		draft->spec->scale = strtod(scale, nullptr);
	draft->spec->unit = read_pmu(draft, "events", unit_file) ?: "";
}

static struct error *apply_alias(const struct event_draft *draft, struct word alias,
				 const char *definition, const term_vec *given)
{
	AUTO_SYNTAX struct syntax syntax = {};
	struct event_draft inner = *draft;
	inner.syntax = &syntax;
	TRY(error_wrap(syntax_parse_terms(definition, &syntax), "sysfs misdefines '%s'",
		       alias.text));
	vec_for_each(term, &syntax.groups.at->events.at->terms) {
		if (!term->value.text || strcmp(term->value.text, "?") != 0)
			TRY(error_wrap(apply_term(&inner, term), "sysfs misdefines '%s'",
				       alias.text));
		else if (!has_term(given, term->name.text))
			return syntax_mistake(draft->syntax, alias, "missing term", "add %s=NUMBER",
					      term->name.text);
	}
	take_unit(draft, alias.text);
	return nullptr;
}

/* Whether the word names an event of the draft's PMU. */
static bool names_event(const struct event_draft *draft, const char *name)
{
	struct generic_event generic;
	return draft->pmu && (read_pmu(draft, "events", name) ||
			      (draft->pmu->core && generic_event_find(name, &generic) &&
			       generic_event_needs_pmu(&generic)));
}

/* The event that a term names, as "mem-loads" and "event=mem-loads" do, or null. */
static const struct word *event_named_by(const struct event_draft *draft, const struct term *term)
{
	const char *name = term->name.text;
	if (term->value.text)
		return !strcmp(name, "event") && names_event(draft, term->value.text) ? &term->value
										      : nullptr;
	bool is_setting = find_common(name) < COMMON_TERMS || read_pmu(draft, "format", name);
	return !is_setting && names_event(draft, name) ? &term->name : nullptr;
}

static struct error *apply_named_event(const struct event_draft *draft, struct word name,
				       const term_vec *given)
{
	const char *definition = read_pmu(draft, "events", name.text);
	if (definition)
		return apply_alias(draft, name, definition, given);
	struct generic_event generic;
	if (generic_event_find(name.text, &generic))
		draft_set_generic(draft, &generic);
	return nullptr;
}

struct error *draft_apply_terms(const struct event_draft *draft, const struct word *alias,
				const term_vec *terms)
{
	vec_for_each(term, terms) {
		const struct word *named = event_named_by(draft, term);
		if (named && alias)
			return syntax_mistake(draft->syntax, *named, "a second event",
					      "'%s' is named already; give each its own slashes",
					      alias->text);
		alias = named ?: alias;
	}
	if (alias)
		TRY(apply_named_event(draft, *alias, terms));
	vec_for_each(term, terms)
		if (!event_named_by(draft, term))
			TRY(apply_term(draft, term));
	return nullptr;
}

static struct error *check_modifiers(const struct syntax *syntax, struct word word)
{
	for (size_t i = 0; word.text && word.text[i]; i++) {
		struct word letter = { nullptr, word.start + i, word.start + i + 1 };
		if (strchr("bR", word.text[i]))
			return syntax_mistake(syntax, letter, "unsupported modifier",
					      "perch does not have perf's '%c'", word.text[i]);
		if (!strchr("ukhpPSGHIDWe", word.text[i]))
			return syntax_mistake(syntax, letter, "unknown modifier",
					      "the modifiers are u k h p P S G H I D W e");
	}
	return nullptr;
}

struct error *draft_apply_modifiers(const struct event_draft *draft, struct word own,
				    struct word group, bool leader)
{
	TRY(check_modifiers(draft->syntax, own));
	TRY(check_modifiers(draft->syntax, group));
	AUTO_FREE char *all = xasprintf("%s%s", own.text ?: "", group.text ?: "");
	struct event_spec *spec = draft->spec;
	struct perf_event_attr *attr = &spec->attr;
	if (strpbrk(all, "ukh")) {
		attr->exclude_user = !strchr(all, 'u');
		attr->exclude_kernel = !strchr(all, 'k');
		attr->exclude_hv = !strchr(all, 'h');
		spec->terms |= TERM_PRIVILEGE;
	}
	if (strpbrk(all, "GH")) {
		attr->exclude_guest = !strchr(all, 'G');
		attr->exclude_host = !strchr(all, 'H');
		spec->terms |= TERM_GUEST;
	}
	unsigned int precision = 0;
	for (const char *letter = all; *letter; letter++)
		precision += *letter == 'p';
	if (precision > 3)
		return syntax_mistake(draft->syntax, own.text ? own : group, "too precise",
				      "the most is ppp; P takes the most that the CPU has");
	attr->precise_ip = precision;
	attr->exclude_idle = !!strchr(all, 'I');
	/* The kernel takes these two on a leader only. */
	attr->pinned = leader && strchr(all, 'D');
	attr->exclusive = leader && strchr(all, 'e');
	spec->max_precision = strchr(all, 'P');
	spec->sample_read = strchr(all, 'S');
	spec->weak_group = strchr(all, 'W');
	return nullptr;
}
