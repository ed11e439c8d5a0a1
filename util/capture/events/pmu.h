/* The machine's performance monitoring units, as sysfs describes them. */
#pragma once

#include <linux/perf_event.h>

#include "util/base/arena.h"
#include "util/base/vec.h"

struct pmu {
	const char *name;
	const char *directory;
	uint32_t type;
	const char *cpus; /* such as "0-3,8"; null if it has every CPU */
	bool core;	  /* it counts the generic hardware events */
	bool uncore;	  /* it counts for a package or a device */
	bool has_aux;
};

/* All zeros is a list that is not loaded yet. */
struct pmus {
	struct pmu *at;
	size_t len, cap;
	size_t cores; /* more than one on a hybrid CPU */
	bool loaded;
	struct arena arena;
};

#define AUTO_PMUS AUTO(pmus_release)

/* Sorted by name. Does nothing the second time. */
void pmus_load(struct pmus *pmus);
void pmus_release(struct pmus *pmus);
const struct pmu *pmus_find(const struct pmus *pmus, const char *name);

/* Whether `pattern` is its name, a wildcard for it, or the name without "uncore_" or a number. */
bool pmu_matches(const struct pmu *pmu, const char *pattern);

/* `folder` is "events", "format" or "caps". The files that only qualify an event are left out. */
void pmu_list(const struct pmu *pmu, const char *folder, struct arena *arena, string_vec *names);
/* The text of a file, whose name may be in any case, or null. */
const char *pmu_read(const struct pmu *pmu, const char *folder, const char *name,
		     struct arena *arena);

/* Where a term's value goes: its bits are dealt into those of `mask`, lowest first. */
struct pmu_field {
	unsigned int word; /* 0 for config, 1 for config1, and so on */
	uint64_t mask;
};

/* Reads a format such as "config1:0-7,32-35". */
bool pmu_field_parse(const char *format, struct pmu_field *ret);
uint64_t pmu_field_largest(struct pmu_field field);
/* False if perch's attr has no such word and the value is not 0. */
bool pmu_field_set(struct pmu_field field, uint64_t value, struct perf_event_attr *attr);
