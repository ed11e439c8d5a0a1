/*
 * Intel's core PMUs with PEBS, and AMD's IBS. Each tick is an access to one of two words of a cache
 * line, by its CPU. caps/max_precise holds what a PMU can do: 0 where a hypervisor hides PEBS.
 */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/standin/standin.h"

enum {
	SELECTOR = 0xffff, /* the event and umask */
	LOADS_AUX = 0x8203,
	IBS_SOFTWARE_FILTER = 1 << 0, /* in config2 */
	LINE = 0x7000000,
	LATENCY = 120,
};

static bool has_file(const struct standin_event *event, const char *name)
{
	char line[128];
	return standin_pmu_file(event->pmu, name, line, sizeof(line));
}

static bool is_alias(const struct standin_event *event, const char *file)
{
	char line[128];
	if (!standin_pmu_file(event->pmu, file, line, sizeof(line)))
		return false;
	uint64_t selector = strtoul(strstr(line, "event=") + strlen("event="), nullptr, 0) |
			    strtoul(strstr(line, "umask=") + strlen("umask="), nullptr, 0) << 8;
	return (event->attr.config & SELECTOR) == selector;
}

static int check_pebs(const struct standin_event *event)
{
	const struct perf_event_attr *attr = &event->attr;
	char most[16] = "0";
	standin_pmu_file(event->pmu, "caps/max_precise", most, sizeof(most));
	if (attr->precise_ip > strtoul(most, nullptr, 10))
		return EOPNOTSUPP;
	if (attr->precise_ip && !attr->sample_period)
		return EINVAL;
	if (event->leader && event->leader->model && event->leader->attr.type != attr->type)
		return EINVAL;
	bool led = event->leader && (event->leader->attr.config & SELECTOR) == LOADS_AUX;
	if (is_alias(event, "events/mem-loads") && attr->sample_type & PERF_SAMPLE_DATA_SRC &&
	    has_file(event, "events/mem-loads-aux") && !led)
		return ENODATA;
	return 0;
}

static int check_ibs(const struct standin_event *event)
{
	const struct perf_event_attr *attr = &event->attr;
	bool filters = attr->config2 & IBS_SOFTWARE_FILTER && has_file(event, "format/swfilt");
	if (attr->exclude_host || attr->exclude_guest || attr->exclude_idle ||
	    (!filters && (attr->exclude_kernel || attr->exclude_user || attr->exclude_hv)))
		return EINVAL;
	if (attr->sample_type & PERF_SAMPLE_BRANCH_STACK)
		return EOPNOTSUPP;
	return attr->sample_period ? 0 : EINVAL;
}

static void put_access(const struct standin_event *event, const struct tick *tick, bool load)
{
	uint64_t address = LINE + 8 * (tick->cpu % 2);
	uint64_t source =
		load ? PERF_MEM_S(OP, LOAD) | PERF_MEM_S(LVL, L3) | PERF_MEM_S(LVLNUM, L3) |
				PERF_MEM_S(SNOOP, HITM)
		     : PERF_MEM_S(OP, STORE) | PERF_MEM_S(LVL, L1) | PERF_MEM_S(LVLNUM, L1);
	const uint64_t fields[][2] = {
		{ PERF_SAMPLE_IDENTIFIER, event->id },
		{ PERF_SAMPLE_IP, tick->ip },
		{ PERF_SAMPLE_TID, tick->pid | (uint64_t)tick->tid << 32 },
		{ PERF_SAMPLE_TIME, tick->time },
		{ PERF_SAMPLE_ADDR, address },
		{ PERF_SAMPLE_ID, event->id },
		{ PERF_SAMPLE_CPU, tick->cpu },
		{ PERF_SAMPLE_PERIOD, 1000 },
		{ PERF_SAMPLE_WEIGHT_TYPE, load ? LATENCY : 0 },
		{ PERF_SAMPLE_DATA_SRC, source | PERF_MEM_S(LVL, HIT) },
		{ PERF_SAMPLE_PHYS_ADDR, address },
	};
	uint64_t words[sizeof(fields) / sizeof(*fields)], unknown = event->attr.sample_type;
	size_t count = 0;
	for (size_t i = 0; i < sizeof(fields) / sizeof(*fields); i++) {
		if (event->attr.sample_type & fields[i][0])
			words[count++] = fields[i][1];
		unknown &= ~fields[i][0];
	}
	if (unknown)
		standin_log("misuse: the stand-in lacks the sample fields %#lx", unknown);
	else
		standin_put(event, PERF_RECORD_SAMPLE, tick, words, count);
}

static void tick_pebs(struct standin_event *event, const struct tick *tick)
{
	bool load = is_alias(event, "events/mem-loads");
	if (!load && !is_alias(event, "events/mem-stores"))
		return;
	if (event->attr.precise_ip)
		put_access(event, tick, load);
	else
		standin_log("misuse: an event that is not precise has no addresses");
}

static void tick_ibs(struct standin_event *event, const struct tick *tick)
{
	put_access(event, tick, tick->time / 250000 % 2);
}

static const struct pmu_model pebs = { "cpu", .check = check_pebs, .tick = tick_pebs };
static const struct pmu_model ibs = { "ibs_op", .check = check_ibs, .tick = tick_ibs };
PMU_MODEL(pebs);
PMU_MODEL(ibs);
