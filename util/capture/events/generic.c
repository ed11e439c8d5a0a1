#include "util/capture/events/generic.h"

#include "util/base/parse.h"

#define HARDWARE(config) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##config
#define SOFTWARE(config) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##config

static const struct generic_event named_events[] = {
	{ "branch-instructions", "branches", HARDWARE(BRANCH_INSTRUCTIONS) },
	{ "branch-misses", nullptr, HARDWARE(BRANCH_MISSES) },
	{ "bus-cycles", nullptr, HARDWARE(BUS_CYCLES) },
	{ "cache-misses", nullptr, HARDWARE(CACHE_MISSES) },
	{ "cache-references", nullptr, HARDWARE(CACHE_REFERENCES) },
	{ "cpu-cycles", "cycles", HARDWARE(CPU_CYCLES) },
	{ "instructions", nullptr, HARDWARE(INSTRUCTIONS) },
	{ "ref-cycles", nullptr, HARDWARE(REF_CPU_CYCLES) },
	{ "stalled-cycles-backend", "idle-cycles-backend", HARDWARE(STALLED_CYCLES_BACKEND) },
	{ "stalled-cycles-frontend", "idle-cycles-frontend", HARDWARE(STALLED_CYCLES_FRONTEND) },
	{ "alignment-faults", nullptr, SOFTWARE(ALIGNMENT_FAULTS) },
	{ "bpf-output", nullptr, SOFTWARE(BPF_OUTPUT) },
	{ "cgroup-switches", nullptr, SOFTWARE(CGROUP_SWITCHES) },
	{ "context-switches", "cs", SOFTWARE(CONTEXT_SWITCHES) },
	{ "cpu-clock", nullptr, SOFTWARE(CPU_CLOCK) },
	{ "cpu-migrations", "migrations", SOFTWARE(CPU_MIGRATIONS) },
	{ "dummy", nullptr, SOFTWARE(DUMMY) },
	{ "emulation-faults", nullptr, SOFTWARE(EMULATION_FAULTS) },
	{ "major-faults", nullptr, SOFTWARE(PAGE_FAULTS_MAJ) },
	{ "minor-faults", nullptr, SOFTWARE(PAGE_FAULTS_MIN) },
	{ "page-faults", "faults", SOFTWARE(PAGE_FAULTS) },
	{ "task-clock", nullptr, SOFTWARE(TASK_CLOCK) },
	{ "duration_time", nullptr, SOFTWARE(DUMMY), TIMER_DURATION },
	{ "user_time", nullptr, SOFTWARE(DUMMY), TIMER_USER },
	{ "system_time", nullptr, SOFTWARE(DUMMY), TIMER_SYSTEM },
};

/* The spellings of one part of a cache event's name. The first is the usual one. */
typedef const char *spellings[7];

static const spellings caches[PERF_COUNT_HW_CACHE_MAX] = {
	{ "L1-dcache", "l1-d", "l1d", "L1-data" },
	{ "L1-icache", "l1-i", "l1i", "L1-instruction" },
	{ "LLC", "L2" },
	{ "dTLB", "d-tlb", "Data-TLB" },
	{ "iTLB", "i-tlb", "Instruction-TLB" },
	{ "branch", "bpu", "btb", "bpc" },
	{ "node" },
};
/* The second spelling is the plural. */
static const spellings operations[PERF_COUNT_HW_CACHE_OP_MAX] = {
	{ "load", "loads", "read" },
	{ "store", "stores", "write" },
	{ "prefetch", "prefetches", "speculative-read", "speculative-load" },
};
static const spellings results[PERF_COUNT_HW_CACHE_RESULT_MAX] = {
	{ "refs", "Reference", "ops", "access" },
	{ "misses", "miss" },
};

static bool cache_can(unsigned int cache, unsigned int operation)
{
	if (cache == PERF_COUNT_HW_CACHE_ITLB || cache == PERF_COUNT_HW_CACHE_BPU)
		return operation == PERF_COUNT_HW_CACHE_OP_READ;
	return cache != PERF_COUNT_HW_CACHE_L1I || operation != PERF_COUNT_HW_CACHE_OP_WRITE;
}

static struct generic_event cache_event(const char *name, unsigned int cache,
					unsigned int operation, unsigned int result)
{
	return (struct generic_event){ .name = name,
				       .type = PERF_TYPE_HW_CACHE,
				       .config = cache | operation << 8 | result << 16 };
}

/* Steps over a part and the dash after it, and gives its number; -1 if none is there. */
static int take_part(const char **name, const spellings *parts, int count)
{
	for (int part = 0; part < count; part++) {
		for (const char *const *word = parts[part]; *word; word++) {
			size_t length = strlen(*word);
			if (strncasecmp(*name, *word, length) != 0)
				continue;
			const char *rest = *name + length;
			if (*rest && (*rest != '-' || !rest[1]))
				continue;
			*name = rest + (*rest == '-');
			return part;
		}
	}
	return -1;
}

static bool find_cache_event(const char *name, struct generic_event *ret)
{
	const char *rest = name;
	int cache = take_part(&rest, caches, ARRAY_LEN(caches));
	int operation = take_part(&rest, operations, ARRAY_LEN(operations));
	int result = take_part(&rest, results, ARRAY_LEN(results));
	if (operation < 0)
		operation = take_part(&rest, operations, ARRAY_LEN(operations));
	if (cache < 0 || *rest || !cache_can(cache, MAX(operation, 0)))
		return false;
	*ret = cache_event(name, cache, MAX(operation, 0), MAX(result, 0));
	return true;
}

bool generic_event_find(const char *name, struct generic_event *ret)
{
	for (size_t i = 0; i < ARRAY_LEN(named_events); i++) {
		const struct generic_event *event = &named_events[i];
		if (!strcasecmp(name, event->name) ||
		    (event->alias && !strcasecmp(name, event->alias))) {
			*ret = *event;
			return true;
		}
	}
	return find_cache_event(name, ret);
}

void generic_events_list(struct arena *arena, generic_event_vec *events)
{
	vec_append(events, named_events, ARRAY_LEN(named_events));
	for (unsigned int cache = 0; cache < ARRAY_LEN(caches); cache++) {
		for (unsigned int op = 0; op < ARRAY_LEN(operations); op++) {
			if (!cache_can(cache, op))
				continue;
			AUTO_FREE char *all = xasprintf("%s-%s", *caches[cache], operations[op][1]);
			AUTO_FREE char *misses =
				xasprintf("%s-%s-misses", *caches[cache], *operations[op]);
			vec_push(events, cache_event(arena_strdup(arena, all), cache, op,
						     PERF_COUNT_HW_CACHE_RESULT_ACCESS));
			vec_push(events, cache_event(arena_strdup(arena, misses), cache, op,
						     PERF_COUNT_HW_CACHE_RESULT_MISS));
		}
	}
}

bool raw_event_parse(const char *name, uint64_t *ret)
{
	if (name[0] != 'r')
		return false;
	AUTO_FREE char *number = xasprintf("%s%s", !starts_with(name, "r0x") ? "0x" : "", name + 1);
	return parse_u64(number, ret);
}
