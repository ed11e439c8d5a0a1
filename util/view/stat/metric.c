#include "util/view/stat/metric.h"

#include "util/base/clock.h"

#define HARDWARE(name) PERF_COUNT_HW_##name

enum {
	CACHE_MISS_BIT = PERF_COUNT_HW_CACHE_RESULT_MISS << 16,
};

static const struct {
	uint64_t config, divisor;
	const char *unit;
} ratios[] = {
	{ HARDWARE(INSTRUCTIONS), HARDWARE(CPU_CYCLES), "insn per cycle" },
	{ HARDWARE(BRANCH_MISSES), HARDWARE(BRANCH_INSTRUCTIONS), "of all branches" },
	{ HARDWARE(CACHE_MISSES), HARDWARE(CACHE_REFERENCES), "of all cache refs" },
	{ HARDWARE(STALLED_CYCLES_FRONTEND), HARDWARE(CPU_CYCLES), "frontend cycles idle" },
	{ HARDWARE(STALLED_CYCLES_BACKEND), HARDWARE(CPU_CYCLES), "backend cycles idle" },
};

static const char *const cache_units[PERF_COUNT_HW_CACHE_MAX] = {
	"of all L1-dcache accesses",  "of all L1-icache accesses",  "of all LL-cache accesses",
	"of all dTLB cache accesses", "of all iTLB cache accesses", "of all branch accesses",
	"of all node accesses",
};

static bool is_clock(const struct event_spec *spec)
{
	return spec->attr.type == PERF_TYPE_SOFTWARE &&
	       spec->attr.config <= PERF_COUNT_SW_TASK_CLOCK;
}

/* In nanoseconds; 0 if no clock was counted. */
static double cpu_time(const struct counts *counts, size_t place)
{
	for (size_t event = 0; event < counts->specs->len; event++)
		if (is_clock(&counts->specs->at[event]))
			return counts_at(counts, event, place)->value.mean;
	return 0;
}

/* The count of the event that differs from `attr` only in having this config; 0 if none does. */
static double related(const struct counts *counts, size_t place, const struct perf_event_attr *attr,
		      uint64_t config)
{
	config |= attr->config & ~(uint64_t)PERF_HW_EVENT_MASK;
	for (size_t event = 0; event < counts->specs->len; event++) {
		const struct perf_event_attr *other = &counts->specs->at[event].attr;
		if (other->type == attr->type && other->config == config &&
		    other->exclude_user == attr->exclude_user &&
		    other->exclude_kernel == attr->exclude_kernel)
			return counts_at(counts, event, place)->value.mean;
	}
	return 0;
}

static struct metric ratio(double value, double divisor, const char *unit, bool percent)
{
	if (divisor <= 0)
		return (struct metric){};
	return (struct metric){ unit, (percent ? 100 : 1) * value / divisor, 2, percent };
}

static struct metric rate(double value, double nanoseconds)
{
	static const char *const units[] = { "/sec", "K/sec", "M/sec", "G/sec" };
	double per_second = value / nanoseconds * NANOSECONDS_PER_SECOND;
	size_t unit = 0;
	for (; per_second >= 1000 && unit + 1 < ARRAY_LEN(units); unit++)
		per_second /= 1000;
	return (struct metric){ units[unit], per_second, 3 };
}

struct metric metric_of(const struct counts *counts, size_t event, size_t place)
{
	const struct event_spec *spec = &counts->specs->at[event];
	const struct perf_event_attr *attr = &spec->attr;
	const struct series *series = &counts_at(counts, event, place)->value;
	uint64_t config = attr->config & PERF_HW_EVENT_MASK;
	double value = series->mean, time = cpu_time(counts, place);
	if (!series->len || counts->elapsed.mean <= 0)
		return (struct metric){};
	if (is_clock(spec))
		return (struct metric){ "CPUs utilized", value / counts->elapsed.mean, 3 };
	for (size_t i = 0; attr->type == PERF_TYPE_HARDWARE && i < ARRAY_LEN(ratios); i++)
		if (config == ratios[i].config)
			return ratio(value, related(counts, place, attr, ratios[i].divisor),
				     ratios[i].unit, config != HARDWARE(INSTRUCTIONS));
	if (attr->type == PERF_TYPE_HW_CACHE && config & CACHE_MISS_BIT &&
	    (uint8_t)config < ARRAY_LEN(cache_units))
		return ratio(value, related(counts, place, attr, config ^ CACHE_MISS_BIT),
			     cache_units[(uint8_t)config], true);
	if (time <= 0 || *spec->unit)
		return (struct metric){};
	if (attr->type == PERF_TYPE_HARDWARE && config == HARDWARE(CPU_CYCLES))
		return (struct metric){ "GHz", value / time, 3 };
	return rate(value, time);
}
