#include "util/capture/events/event_spec.h"

struct error *event_specs_filter(struct event_specs *specs, const char *filter)
{
	bool applied = false;
	for (size_t i = specs->last_parsed; i < specs->len; i++) {
		struct event_spec *spec = &specs->at[i];
		if (spec->attr.type != PERF_TYPE_TRACEPOINT)
			continue;
		AUTO_FREE char *both = spec->filter
					       ? xasprintf("(%s) && (%s)", spec->filter, filter)
					       : xstrdup(filter);
		spec->filter = arena_strdup(&specs->arena, both);
		applied = true;
	}
	return applied ? nullptr
		       : error_usage("--filter must follow an -e that names a tracepoint");
}

void event_spec_restrict(struct event_spec *spec, bool user_only)
{
	if (spec->terms & TERM_PRIVILEGE)
		return;
	spec->attr.exclude_user = !user_only;
	spec->attr.exclude_kernel = user_only;
	spec->attr.exclude_hv = 1;
	spec->terms |= TERM_PRIVILEGE;
}

struct error *event_specs_restrict(struct event_specs *specs, bool all_user, bool all_kernel)
{
	if (all_user && all_kernel)
		return error_usage(
			"--all-user and --all-kernel exclude each other; give one of them");
	if (!all_user && !all_kernel)
		return nullptr;
	bool holds = false;
	vec_for_each(spec, specs) {
		event_spec_restrict(spec, all_user);
		holds |= all_user ? spec->attr.exclude_kernel : spec->attr.exclude_user;
	}
	if (!holds)
		return error_usage("%s applies to no event, since their modifiers say otherwise; "
				   "leave it or them out",
				   all_user ? "--all-user" : "--all-kernel");
	return nullptr;
}

void event_specs_release(struct event_specs *specs)
{
	vec_for_each(spec, specs)
		vec_release(&spec->cpus);
	vec_release(specs);
	arena_release(&specs->arena);
}
