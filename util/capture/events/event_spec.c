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
	return applied ? NULL : error_usage("--filter must follow an -e that names a tracepoint");
}

void event_spec_restrict(struct event_spec *spec, bool user_only, bool kernel_only)
{
	if (spec->terms & TERM_PRIVILEGE || (!user_only && !kernel_only))
		return;
	spec->attr.exclude_user = kernel_only;
	spec->attr.exclude_kernel = user_only;
	spec->attr.exclude_hv = 1;
	spec->terms |= TERM_PRIVILEGE;
}

void event_specs_release(struct event_specs *specs)
{
	vec_for_each(spec, specs)
		vec_release(&spec->cpus);
	vec_release(specs);
	arena_release(&specs->arena);
}
