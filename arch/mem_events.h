/* The hardware that samples memory accesses, as descriptions that util/capture makes events of. */
#pragma once

#include <stdint.h>

enum mem_kinds {
	MEM_KIND_LOADS = 1 << 0,
	MEM_KIND_STORES = 1 << 1,
	MEM_KIND_BOTH = MEM_KIND_LOADS | MEM_KIND_STORES,
};

struct mem_event {
	const char *name; /* as 'perf mem record -e' has it */
	enum mem_kinds kinds;
	const char *alias;  /* the sysfs event that a PMU must define for it, or null */
	const char *terms;  /* or null */
	const char *leader; /* a sysfs event that must lead its group, on a PMU that defines it */
};

/* The term that keeps only slow loads. */
struct mem_latency {
	const char *term;
	const char *capability; /* a file in caps/ that must hold 1, or null */
	uint32_t least, most;
	uint32_t usual; /* 0 to keep every load */
};

struct mem_hardware {
	const char *name; /* for --source */
	const char *title;
	const char *pmus[4];	    /* names without their number; ends with null */
	struct mem_event events[4]; /* ends with an empty one */
	struct mem_latency latency;
	const char *optional_term;   /* set to 1 on a PMU that has it, or null */
	const char *privileged_term; /* set to 1; the recorder drops it for an ordinary user */
	bool precise;		     /* without attr.precise_ip its samples have no address */
	uint32_t period_step;	     /* periods are multiples of this, or 0 */
};

struct mem_event_ops {
	const struct mem_hardware *hardware[3]; /* the best first; ends with null */
};
