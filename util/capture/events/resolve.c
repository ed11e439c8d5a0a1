/* Turns the syntax of events into attrs for this machine. */
#include <linux/hw_breakpoint.h>

#include "util/base/parse.h"
#include "util/base/suggest.h"
#include "util/capture/events/event_spec.h"
#include "util/capture/events/terms.h"
#include "util/capture/events/tracefs.h"
#include "util/capture/host/sysfs.h"

/* An event, with what its group needs to know of it. */
struct member {
	struct event_spec spec;
	const struct event_syntax *syntax;
	const struct pmu *pmu; /* if it ties the event to some CPUs */
	bool placed;
};

struct resolver {
	const struct syntax *syntax;
	struct event_specs *specs;
	struct pmus pmus;	    /* loaded only for events that need a PMU */
	VEC(struct member) members; /* of the group in hand */
};

static void resolver_release(struct resolver *resolver)
{
	pmus_release(&resolver->pmus);
	vec_release(&resolver->members);
}

/* Takes over `string`. */
static const char *keep(struct resolver *resolver, char *string)
{
	AUTO_FREE char *owned = string;
	return arena_strdup(&resolver->specs->arena, owned);
}

/* The draft lasts until the next one. */
static struct event_draft begin_event(struct resolver *resolver, const struct event_syntax *event,
				      const struct pmu *pmu)
{
	struct arena *arena = &resolver->specs->arena;
	struct member *member = vec_push(
		&resolver->members,
		(struct member){ .syntax = event, .pmu = pmu && pmu->cpus ? pmu : nullptr });
	struct event_spec *spec = &member->spec;
	*spec = (struct event_spec){ .name = arena_strdup(arena, event->whole.text),
				     .scale = 1,
				     .unit = "" };
	if (pmu) {
		spec->attr.type = pmu->type;
		spec->pmu = arena_strdup(arena, pmu->name);
		spec->has_aux = pmu->has_aux;
		spec->uncore = pmu->uncore;
	}
	return (struct event_draft){ resolver->syntax, pmu, resolver->pmus.cores > 1, arena, spec };
}

/* "cycles/period=9/u" on one of several PMUs is "cpu_core/cycles,period=9/u". */
static const char *name_within(struct resolver *resolver, const struct pmu *pmu,
			       const struct event_syntax *event)
{
	if (event->terms.len)
		return keep(resolver, xasprintf("%s/%s,%s", pmu->name, event->name.text,
						strchr(event->suffix.text, '/') + 1));
	return keep(resolver, xasprintf("%s/%s/%s", pmu->name, event->name.text,
					event->modifiers.text ?: ""));
}

static struct error *add_generic_on(struct resolver *resolver, const struct event_syntax *event,
				    const struct generic_event *generic, const struct pmu *pmu)
{
	struct event_draft draft = begin_event(resolver, event, pmu);
	if (generic->type == PERF_TYPE_RAW) {
		draft.spec->attr.type = pmu ? pmu->type : PERF_TYPE_RAW;
		draft.spec->attr.config = generic->config;
	} else {
		draft_set_generic(&draft, generic);
	}
	if (pmu)
		draft.spec->name = name_within(resolver, pmu, event);
	draft.pmu = nullptr;
	return draft_apply_terms(&draft, nullptr, &event->terms);
}

static struct error *add_generic(struct resolver *resolver, const struct event_syntax *event,
				 const struct generic_event *generic)
{
	if (generic->timer && !resolver->specs->counting)
		return syntax_mistake(resolver->syntax, event->name, "cannot sample this event",
				      "it is for 'perch stat'");
	if (generic_event_needs_pmu(generic))
		pmus_load(&resolver->pmus);
	if (!generic_event_needs_pmu(generic) || resolver->pmus.cores < 2)
		return add_generic_on(resolver, event, generic, nullptr);
	vec_for_each(pmu, &resolver->pmus)
		if (pmu->core)
			TRY(add_generic_on(resolver, event, generic, pmu));
	return nullptr;
}

typedef VEC(const struct pmu *) pmu_vec;

/* pmu/terms/, on each PMU that the name matches. */
static struct error *add_pmu_events(struct resolver *resolver, const struct event_syntax *event,
				    const pmu_vec *pmus)
{
	vec_for_each(pmu, pmus) {
		struct event_draft draft = begin_event(resolver, event, *pmu);
		draft.spec->name =
			keep(resolver, xasprintf("%s%s", (*pmu)->name, event->suffix.text));
		TRY(draft_apply_terms(&draft, nullptr, &event->terms));
	}
	return nullptr;
}

/* A name from sysfs with no PMU before it, on each PMU that has it. */
static struct error *add_aliases(struct resolver *resolver, const struct event_syntax *event,
				 const pmu_vec *pmus)
{
	vec_for_each(pmu, pmus) {
		struct event_draft draft = begin_event(resolver, event, *pmu);
		if (pmus->len > 1)
			draft.spec->name = name_within(resolver, *pmu, event);
		TRY(draft_apply_terms(&draft, &event->name, &event->terms));
	}
	return nullptr;
}

static void list_tracepoint_names(struct resolver *resolver, const char *root, string_vec *names)
{
	AUTO_VEC tracepoint_vec all = {};
	tracefs_match(root, (struct tracepoint){ "*", "*" }, &resolver->specs->arena, &all);
	vec_for_each(tracepoint, &all)
		vec_push(names,
			 keep(resolver, xasprintf("%s:%s", tracepoint->system, tracepoint->name)));
}

static struct error *unknown_name(const struct resolver *resolver, struct word where,
				  const char *typed, const char *problem, const string_vec *names)
{
	struct suggestion suggestion = { .typed = typed };
	vec_for_each(name, names)
		suggestion_offer(&suggestion, *name);
	if (suggestion.best)
		return syntax_mistake(resolver->syntax, where, problem, "did you mean '%s'?",
				      suggestion.best);
	return syntax_mistake(resolver->syntax, where, problem,
			      "'perch list' shows what this machine has");
}

static struct error *unknown_event(struct resolver *resolver, const struct event_syntax *event)
{
	struct arena *arena = &resolver->specs->arena;
	AUTO_VEC string_vec names = {};
	AUTO_VEC generic_event_vec generics = {};
	generic_events_list(arena, &generics);
	vec_for_each(generic, &generics) {
		vec_push(&names, generic->name);
		if (generic->alias)
			vec_push(&names, generic->alias);
	}
	vec_for_each(pmu, &resolver->pmus) {
		if (!event->has_terms && pmu_matches(pmu, event->name.text))
			return syntax_mistake(resolver->syntax, event->name, "a PMU with no event",
					      "write '%s//', with any terms between the slashes",
					      event->name.text);
		if (event->has_terms)
			vec_push(&names, pmu->name);
		pmu_list(pmu, "events", arena, &names);
	}
	if (event->has_terms && resolver->pmus.cores < 1 && starts_with(event->name.text, "cpu") &&
	    !strchr(event->name.text, '-'))
		return syntax_mistake(resolver->syntax, event->name, "no such PMU",
				      "this machine has no hardware counters; use cpu-clock");
	const char *root = nullptr;
	AUTO(error_drop) struct error *no_tracefs = tracefs_find(arena, &root);
	if (!no_tracefs && strchr(event->name.text, '_'))
		list_tracepoint_names(resolver, root, &names);
	return unknown_name(resolver, event->name, event->name.text,
			    event->has_terms ? "unknown PMU or event" : "unknown event", &names);
}

static struct error *add_named(struct resolver *resolver, const struct event_syntax *event)
{
	const char *name = event->name.text;
	struct generic_event generic;
	if (generic_event_find(name, &generic))
		return add_generic(resolver, event, &generic);
	pmus_load(&resolver->pmus);
	AUTO_VEC pmu_vec matching = {};
	AUTO_VEC pmu_vec defining = {};
	vec_for_each(pmu, &resolver->pmus)
		if (event->has_terms && pmu_matches(pmu, name))
			vec_push(&matching, pmu);
	if (matching.len)
		return add_pmu_events(resolver, event, &matching);
	vec_for_each(pmu, &resolver->pmus)
		if (pmu_read(pmu, "events", name, &resolver->pmus.arena))
			vec_push(&defining, pmu);
	if (defining.len)
		return add_aliases(resolver, event, &defining);
	generic = (struct generic_event){ .type = PERF_TYPE_RAW };
	if (raw_event_parse(name, &generic.config))
		return add_generic(resolver, event, &generic);
	return unknown_event(resolver, event);
}

static struct error *add_tracepoint(struct resolver *resolver, const struct event_syntax *event,
				    const char *root, struct tracepoint tracepoint)
{
	int64_t id = tracefs_id(root, tracepoint);
	if (id < 0)
		return error_format("cannot read the id of '%s:%s' in '%s'; run as root",
				    tracepoint.system, tracepoint.name, root);
	struct event_draft draft = begin_event(resolver, event, nullptr);
	draft.spec->name = keep(resolver, xasprintf("%s:%s", tracepoint.system, tracepoint.name));
	draft.spec->attr = (struct perf_event_attr){
		.type = PERF_TYPE_TRACEPOINT,
		.config = id,
		.sample_period = 1,
		.sample_type =
			PERF_SAMPLE_RAW | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD,
	};
	return draft_apply_terms(&draft, nullptr, &event->terms);
}

static struct error *add_tracepoints(struct resolver *resolver, const struct event_syntax *event)
{
	struct arena *arena = &resolver->specs->arena;
	const char *root = nullptr;
	TRY(error_wrap(tracefs_find(arena, &root), "cannot look up the tracepoint '%s'",
		       event->whole.text));
	AUTO_VEC tracepoint_vec matches = {};
	tracefs_match(root, (struct tracepoint){ event->name.text, event->detail.text }, arena,
		      &matches);
	vec_for_each(match, &matches)
		TRY(add_tracepoint(resolver, event, root, *match));
	if (matches.len)
		return nullptr;
	AUTO_VEC string_vec names = {};
	list_tracepoint_names(resolver, root, &names);
	AUTO_FREE char *typed = xasprintf("%s:%s", event->name.text, event->detail.text);
	return unknown_name(resolver,
			    (struct word){ nullptr, event->name.start, event->detail.end }, typed,
			    "unknown tracepoint", &names);
}

static struct error *breakpoint_access(const struct syntax *syntax, struct word access,
				       uint32_t *ret)
{
	const char *letters = access.text ?: "rw";
	*ret = (strchr(letters, 'r') ? HW_BREAKPOINT_R : 0) |
	       (strchr(letters, 'w') ? HW_BREAKPOINT_W : 0) |
	       (strchr(letters, 'x') ? HW_BREAKPOINT_X : 0);
	if (letters[strspn(letters, "rwx")] || *ret > HW_BREAKPOINT_X)
		return syntax_mistake(syntax, access, "unknown access", "use r, w, rw or x");
	return nullptr;
}

static struct error *add_breakpoint(struct resolver *resolver, const struct event_syntax *event)
{
	uint64_t address;
	if (!parse_u64(event->detail.text, &address))
		return syntax_mistake(resolver->syntax, event->detail, "not an address",
				      "write hexadecimal after 0x");
	uint32_t access;
	TRY(breakpoint_access(resolver->syntax, event->access, &access));
	uint64_t length = access == HW_BREAKPOINT_X ? sizeof(long) : HW_BREAKPOINT_LEN_4;
	if (event->length.text && (!parse_u64(event->length.text, &length) || !length))
		return syntax_mistake(resolver->syntax, event->length, "not a length",
				      "use 1, 2, 4 or 8");
	struct event_draft draft = begin_event(resolver, event, nullptr);
	draft.spec->attr = (struct perf_event_attr){ .type = PERF_TYPE_BREAKPOINT,
						     .sample_period = 1,
						     .bp_type = access,
						     .bp_addr = address,
						     .bp_len = length };
	return draft_apply_terms(&draft, nullptr, &event->terms);
}

static struct error *add_event(struct resolver *resolver, const struct event_syntax *event)
{
	switch (event->form) {
	case FORM_TRACEPOINT:
		return add_tracepoints(resolver, event);
	case FORM_BREAKPOINT:
		return add_breakpoint(resolver, event);
	default:
		return add_named(resolver, event);
	}
}

/* Moves the members that `pmu` can count, and those that are tied to no CPU, into one group. */
static struct error *place_group(struct resolver *resolver, const struct group_syntax *group,
				 const struct pmu *pmu)
{
	struct event_specs *specs = resolver->specs;
	size_t leader = specs->len;
	vec_for_each(member, &resolver->members) {
		if (member->placed || (member->pmu && member->pmu != pmu))
			continue;
		member->placed = true;
		struct event_spec *spec = vec_push(specs, member->spec);
		spec->leader = leader;
		spec->members = 1;
		sysfs_ranges(pmu ? pmu->cpus : nullptr, &spec->cpus);
		struct event_draft draft = { .syntax = resolver->syntax, .spec = spec };
		TRY(draft_apply_modifiers(&draft, member->syntax->modifiers, group->modifiers,
					  specs->len == leader + 1));
	}
	specs->at[leader].members = specs->len - leader;
	if (group->name.text)
		specs->at[leader].group_name = arena_strdup(&specs->arena, group->name.text);
	return nullptr;
}

/* The kernel cannot group events of two PMUs, so a group on a hybrid CPU becomes one for each. */
static struct error *place_members(struct resolver *resolver, const struct group_syntax *group)
{
	vec_for_each(member, &resolver->members)
		if (member->pmu && !member->placed)
			TRY(place_group(resolver, group, member->pmu));
	return resolver->members.at[0].placed ? nullptr : place_group(resolver, group, nullptr);
}

/* Outside braces, each match of a wildcard stands alone. */
static struct error *place_singly(struct resolver *resolver, const struct group_syntax *group)
{
	vec_for_each(member, &resolver->members)
		member->placed = true;
	vec_for_each(member, &resolver->members) {
		member->placed = false;
		TRY(place_group(resolver, group, member->pmu));
	}
	return nullptr;
}

struct error *event_specs_parse(struct event_specs *specs, const char *text)
{
	AUTO_SYNTAX struct syntax syntax = {};
	TRY(syntax_parse(text, &syntax));
	AUTO(resolver_release) struct resolver resolver = { &syntax, specs };
	specs->last_parsed = specs->len;
	vec_for_each(group, &syntax.groups) {
		resolver.members.len = 0;
		vec_for_each(event, &group->events)
			TRY(add_event(&resolver, event));
		TRY(group->braced ? place_members(&resolver, group)
				  : place_singly(&resolver, group));
	}
	return nullptr;
}
