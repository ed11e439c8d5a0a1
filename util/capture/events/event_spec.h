/* Events as the user names them, in perf's syntax, before anything is opened. */
#pragma once

#include <linux/perf_event.h>

#include "util/base/arena.h"
#include "util/base/error.h"
#include "util/base/vec.h"

/* What the event's own text decided. The command's options must leave these alone. */
enum event_term {
	TERM_RATE = 1 << 0,	   /* attr.freq and attr.sample_period */
	TERM_PRIVILEGE = 1 << 1,   /* attr.exclude_user, exclude_kernel and exclude_hv */
	TERM_GUEST = 1 << 2,	   /* attr.exclude_guest and exclude_host */
	TERM_INHERIT = 1 << 3,	   /* attr.inherit */
	TERM_TIME = 1 << 4,	   /* PERF_SAMPLE_TIME in attr.sample_type */
	TERM_MAX_STACK = 1 << 5,   /* attr.sample_max_stack */
	TERM_BRANCH_TYPE = 1 << 6, /* attr.branch_sample_type; 0 turns branch stacks off */
};

/* A time that `stat` measures itself, and reports among the events. Its attr is a dummy. */
enum event_timer {
	TIMER_NONE,
	TIMER_DURATION,
	TIMER_USER,
	TIMER_SYSTEM,
};

struct event_spec {
	/*
	 * The type, configs, modifiers and terms. Tracepoints and breakpoints have period 1 unless
	 * a term says otherwise, without TERM_RATE: -c and -F override that.
	 */
	struct perf_event_attr attr;
	const char *name;
	const char *pmu; /* its name in sysfs, or null if the event named none */
	u32_vec cpus;	 /* the only CPUs that it opens on, sorted; empty for any */
	const char *filter;

	uint32_t leader;	/* the index of its group's leader; its own if it is in no group */
	uint32_t members;	/* on a leader, the size of the group; else 1 */
	const char *group_name; /* on a leader, or null */

	unsigned int terms;	/* enum event_term */
	const char *call_graph; /* the call-graph= term, or null */
	uint32_t stack_size;	/* the stack-size= term, or 0 */

	bool max_precision; /* P: the highest attr.precise_ip that opens */
	bool sample_read;   /* S: the leader samples, and reads its group's counters */
	bool weak_group;    /* W: if the group does not open, its members open alone */
	bool has_aux;	    /* its PMU writes to an AUX area */
	bool uncore;	    /* it counts for a package or a device, never for a thread */
	bool stagger; /* each CPU gets a slightly different rate, so that timers drift apart */

	enum event_timer timer;
	double scale;	  /* a count times this is in `unit` */
	const char *unit; /* "" for a plain count */
};

/* All zeros is an empty list. */
struct event_specs {
	struct event_spec *at;
	size_t len, cap;
	size_t last_parsed; /* the first event of the latest event_specs_parse() */
	bool counting;	    /* set before parsing: the events will be counted, not sampled */
	struct arena arena;
};

#define AUTO_EVENT_SPECS AUTO(event_specs_release)

void event_specs_release(struct event_specs *specs);

/*
 * Appends the events of one -e argument. A wildcard, or a generic event on a hybrid CPU, gives
 * several. A mistake is a usage error that points into the text.
 */
struct error *event_specs_parse(struct event_specs *specs, const char *text);
/* --filter: applies to the events of the latest event_specs_parse(). */
struct error *event_specs_filter(struct event_specs *specs, const char *filter);
/* Keeps an event to user mode or else to the kernel, if its modifiers leave that open. */
void event_spec_restrict(struct event_spec *spec, bool user_only);
/* --all-user and --all-kernel, of which neither need be set. */
struct error *event_specs_restrict(struct event_specs *specs, bool all_user, bool all_kernel);
