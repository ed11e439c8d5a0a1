#include "util/data/event.h"

#include <linux/hw_breakpoint.h>

#include "util/base/parse.h"
#include "util/base/text.h"

#define NAME_IN(names, index, otherwise) ((index) < ARRAY_LEN(names) ? (names)[index] : (otherwise))

static void add_cache_name(struct text *name, uint32_t config)
{
	static const char *const caches[] = { "L1-dcache", "L1-icache", "LLC", "dTLB",
					      "iTLB",	   "branch",	"node" };
	static const char *const accesses[] = { "loads", "stores", "prefetches" };
	static const char *const misses[] = { "load-misses", "store-misses", "prefetch-misses" };
	unsigned int cache = config & 0xff, operation = config >> 8 & 0xff, result = config >> 16;

	if (cache >= ARRAY_LEN(caches) || operation >= ARRAY_LEN(accesses) || result > 1)
		text_puts(name, "unknown-cache");
	else
		text_printf(name, "%s-%s", caches[cache], (result ? misses : accesses)[operation]);
}

static void add_modifiers(struct text *name, const struct perf_event_attr *attr)
{
	text_putc(name, ':');
	if (attr->exclude_kernel || attr->exclude_user || attr->exclude_hv) {
		text_repeat(name, 'k', !attr->exclude_kernel);
		text_repeat(name, 'u', !attr->exclude_user);
		text_repeat(name, 'h', !attr->exclude_hv);
	}
	text_repeat(name, 'p', attr->precise_ip);
	text_repeat(name, 'H', attr->exclude_guest && !attr->exclude_host);
	text_repeat(name, 'G', attr->exclude_host && !attr->exclude_guest);
	if (*vec_last(name) == ':')
		name->len--;
}

char *attr_name(const struct perf_event_attr *attr)
{
	static const char *const hardware[] = {
		"cycles",
		"instructions",
		"cache-references",
		"cache-misses",
		"branches",
		"branch-misses",
		"bus-cycles",
		"stalled-cycles-frontend",
		"stalled-cycles-backend",
		"ref-cycles",
	};
	static const char *const software[] = {
		"cpu-clock",	    "task-clock",   "page-faults",  "context-switches",
		"cpu-migrations",   "minor-faults", "major-faults", "alignment-faults",
		"emulation-faults", "dummy",	    "bpf-output",   "cgroup-switches",
	};
	struct text name = {};

	switch (attr->type) {
	case PERF_TYPE_HARDWARE:
		/* On a hybrid machine, the upper half of the config is the PMU. */
		text_puts(&name, NAME_IN(hardware, (uint32_t)attr->config, "unknown-hardware"));
		break;
	case PERF_TYPE_SOFTWARE:
		text_puts(&name, NAME_IN(software, attr->config, "unknown-software"));
		break;
	case PERF_TYPE_HW_CACHE:
		add_cache_name(&name, attr->config);
		break;
	case PERF_TYPE_RAW:
		text_printf(&name, "raw 0x%llx", attr->config);
		break;
	case PERF_TYPE_BREAKPOINT:
		text_printf(&name, "mem:0x%llx:%s%s%s", attr->bp_addr,
			    attr->bp_type & HW_BREAKPOINT_R ? "r" : "",
			    attr->bp_type & HW_BREAKPOINT_W ? "w" : "",
			    attr->bp_type & HW_BREAKPOINT_X ? "x" : "");
		break;
	case PERF_TYPE_TRACEPOINT:
		return xasprintf("tracepoint:%llu", attr->config);
	default:
		return xasprintf("unknown attr type: %u", attr->type);
	}
	add_modifiers(&name, attr);
	return text_take(&name);
}

struct event *event_create(const struct perf_event_attr *attr, char *name, uint32_t index)
{
	struct event *event = xmalloc(sizeof(*event));
	*event = (struct event){
		.attr = *attr,
		.index = index,
		.leader = index,
		.members = 1,
		.branch_counters = attr->branch_sample_type & PERF_SAMPLE_BRANCH_COUNTERS,
	};
	event_rename(event, name ?: attr_name(attr));
	return event;
}

void event_destroy(struct event *event)
{
	free(event->name);
	free(event->group_name);
	vec_release(&event->ids);
	free(event);
}

void event_rename(struct event *event, char *name)
{
	free(event->name);
	event->name = name;
	event->internal = starts_with(name, EVENT_INTERNAL_PREFIX);
}

void events_form_group(const event_vec *events, uint32_t leader, uint32_t members, const char *name)
{
	struct event **group = events->at + leader;
	bool counters = false;
	for (uint32_t i = 0; i < members; i++)
		counters |= group[i]->branch_counters;
	for (uint32_t i = 0; i < members; i++) {
		group[i]->leader = leader;
		group[i]->branch_counters = counters;
	}
	group[0]->members = members;
	group[0]->group_name = name ? xstrdup(name) : nullptr;
}
