#include "util/capture/open/fallback.h"

#include <errno.h>

#include "util/capture/open/refusal.h"

static bool give_up_privileges(struct event_spec *spec)
{
	struct perf_event_attr *attr = &spec->attr;
	if (!attr->exclude_kernel && !(spec->terms & TERM_PRIVILEGE)) {
		attr->exclude_kernel = attr->exclude_hv = 1;
		return true;
	}
	if (attr->exclude_kernel && attr->sample_type & PERF_SAMPLE_CALLCHAIN &&
	    !attr->exclude_callchain_kernel) {
		attr->exclude_callchain_kernel = 1;
		return true;
	}
	if (attr->sample_type & PERF_SAMPLE_PHYS_ADDR) {
		attr->sample_type &= ~PERF_SAMPLE_PHYS_ADDR;
		return true;
	}
	return false;
}

#define KERNEL_LACKS(...) (refusal_of(&HARMLESS_ATTR(__VA_ARGS__), 0, -1) == EINVAL)

/* What the recorder asks for of its own accord, and can do without. */
static bool give_up_novelties(struct perf_event_attr *attr)
{
	if (attr->read_format & PERF_FORMAT_LOST && KERNEL_LACKS(.read_format = PERF_FORMAT_LOST))
		attr->read_format &= ~PERF_FORMAT_LOST;
	else if (attr->build_id && KERNEL_LACKS(.build_id = 1))
		attr->build_id = 0;
	else if (attr->sample_type & PERF_SAMPLE_WEIGHT_STRUCT &&
		 KERNEL_LACKS(.sample_type = PERF_SAMPLE_WEIGHT_STRUCT))
		attr->sample_type ^= PERF_SAMPLE_WEIGHT_STRUCT | PERF_SAMPLE_WEIGHT;
	else
		return false;
	return true;
}

/* Some PMUs insist on exclude_guest, and others reject it. */
static bool flip_guest(struct event_spec *spec)
{
	struct perf_event_attr flipped = spec->attr;
	flipped.exclude_guest = !flipped.exclude_guest;
	if (spec->terms & TERM_GUEST || !refusal_of(&spec->attr, 0, -1) ||
	    refusal_of(&flipped, 0, -1))
		return false;
	spec->attr = flipped;
	return true;
}

bool fallback_weaken(struct event_spec *spec, int code)
{
	if (code == EACCES || code == EPERM)
		return give_up_privileges(spec);
	if (code == EINVAL && give_up_novelties(&spec->attr))
		return true;
	if ((code == EINVAL || code == EOPNOTSUPP) && flip_guest(spec))
		return true;
	if (!spec->max_precision || !spec->attr.precise_ip)
		return false;
	spec->attr.precise_ip--;
	return true;
}

void fallback_name_user_only(struct event_specs *specs, struct event_spec *spec)
{
	const char *tail = spec->name + strlen(spec->name);
	while (tail > spec->name && strchr("hpPSDGHIWe", tail[-1]))
		tail--;
	bool has_modifiers = tail > spec->name && strchr(":/", tail[-1]);
	AUTO_FREE char *name = xasprintf("%s%s", spec->name, has_modifiers ? "u" : ":u");
	spec->name = arena_strdup(&specs->arena, name);
}

void fallback_split_group(struct event_specs *specs, uint32_t leader)
{
	for (uint32_t i = leader; i < specs->len; i++) {
		struct event_spec *spec = &specs->at[i];
		if (spec->leader != leader)
			continue;
		spec->leader = i;
		spec->members = 1;
		spec->group_name = nullptr;
		spec->attr.read_format &= ~PERF_FORMAT_GROUP;
		spec->attr.enable_on_exec = specs->at[leader].attr.enable_on_exec;
	}
}
