#include "util/capture/spe/events.h"

#include <inttypes.h>

#include "util/base/file.h"
#include "util/base/parse.h"
#include "util/capture/host/sysfs.h"
#include "util/capture/open/counters.h"

enum {
	CONFIG_TIMESTAMPS = 1 << 0,
	CONFIG_PHYSICAL_ADDRESSES = 1 << 1,
	CONFIG_PHYSICAL_COUNTER = 1 << 2,
	PERIOD_STEP = 256,	/* the hardware has no bits for less */
	FALLBACK_PERIOD = 4096, /* the largest minimum that a CPU can have */
};

constexpr uint64_t LONGEST_PERIOD = 0xffffff00;

bool spec_is_spe(const struct event_spec *spec)
{
	return spec->pmu && starts_with(spec->pmu, "arm_spe");
}

/* 0 if the PMU does not tell it. */
static uint64_t capability(const struct event_spec *spec, const char *name, int base)
{
	AUTO_FREE char *text = file_read_string("%s/bus/event_source/devices/%s/caps/%s",
						sysfs_root(), spec->pmu, name);
	return text ? strtoull(text, nullptr, base) : 0;
}

/* The driver adjusts a period silently; doing so here keeps the stored attr true. */
static struct error *set_period(struct event_spec *spec, const struct record_options *options,
				bool only_spe, bool quiet)
{
	bool own = spec->terms & TERM_RATE;
	if (own ? spec->attr.freq : options->frequency && only_spe)
		return error_usage(
			"'%s' counts operations, and has no frequency: give a period (-c)",
			spec->name);
	uint64_t least = capability(spec, "min_interval", 10);
	uint64_t asked = own ? spec->attr.sample_period : options->period;
	uint64_t period = MIN(asked ?: least ?: FALLBACK_PERIOD, LONGEST_PERIOD);
	period = MAX(period - period % PERIOD_STEP, least ?: PERIOD_STEP);
	if (asked && period > asked && !quiet)
		notice("the period of '%s' is %" PRIu64 ", the least that it allows", spec->name,
		       period);
	spec->attr.freq = 0;
	spec->attr.sample_period = period;
	return nullptr;
}

/* The trace holds the samples: sample_type is only a hint for readers, and the trailer's layout. */
static void set_fields(struct perf_event_attr *attr, bool per_thread)
{
	attr->sample_type &= PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID;
	attr->sample_type |= PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_DATA_SRC;
	if (attr->config & CONFIG_PHYSICAL_ADDRESSES)
		attr->sample_type |= PERF_SAMPLE_PHYS_ADDR;
	if (!per_thread) {
		/* Without context packets, only its time tells a record's thread. */
		attr->config |= CONFIG_TIMESTAMPS;
		attr->sample_type |= PERF_SAMPLE_TIME | PERF_SAMPLE_CPU;
	}
	attr->sample_regs_user = attr->sample_regs_intr = attr->branch_sample_type = 0;
	attr->sample_stack_user = 0;
	attr->precise_ip = 0;
}

static void drop_forbidden(struct event_spec *spec, bool quiet)
{
	const uint64_t privileged = CONFIG_PHYSICAL_ADDRESSES | CONFIG_PHYSICAL_COUNTER;
	struct event_spec plain = *spec;
	plain.attr.config &= ~privileged;
	plain.attr.sample_type &= ~(uint64_t)PERF_SAMPLE_PHYS_ADDR;
	if (!(spec->attr.config & privileged) || counters_probe(spec) || !counters_probe(&plain))
		return;
	if (!quiet)
		notice("recording without %s, which need%s root or kernel.perf_event_paranoid=1",
		       spec->attr.config & CONFIG_PHYSICAL_ADDRESSES ? "physical addresses"
								     : "the physical counter",
		       spec->attr.config & CONFIG_PHYSICAL_ADDRESSES ? "" : "s");
	spec->attr = plain.attr;
}

static void remove_spec(struct event_specs *specs, size_t index)
{
	memmove(&specs->at[index], &specs->at[index + 1],
		(--specs->len - index) * sizeof(*specs->at));
	vec_for_each(spec, specs)
		spec->leader -= spec->leader > index;
}

static struct error *keep_one_per_ring(struct event_specs *specs, bool per_thread, bool quiet)
{
	for (size_t i = specs->len; i-- > 0;) {
		struct event_spec *later = &specs->at[i];
		for (const struct event_spec *spec = specs->at; spec < later; spec++) {
			if (!spec_is_spe(spec) || !spec_is_spe(later))
				continue;
			if (spec->attr.type == later->attr.type)
				return error_usage(
					"'%s' and '%s' both need the PMU '%s', which takes one "
					"event at a time: join their terms",
					spec->name, later->name, spec->pmu);
			if (!per_thread)
				continue;
			if (later->leader != i || later->members > 1)
				return error_usage(
					"--per-thread allows one SPE PMU: name only '%s'",
					spec->pmu);
			if (!quiet)
				notice("--per-thread allows one SPE PMU: time on the CPUs of '%s' "
				       "is not sampled",
				       later->pmu);
			vec_release(&later->cpus);
			remove_spec(specs, i);
			break;
		}
	}
	return nullptr;
}

struct error *spe_events_configure(struct event_specs *specs, const struct record_options *options,
				   bool per_thread)
{
	if (options->use_clock)
		return error_usage("SPE timestamps convert only to perf's own clock: leave out -k");
	TRY(keep_one_per_ring(specs, per_thread, options->quiet));
	bool only_spe = true;
	vec_for_each(spec, specs)
		only_spe &= spec_is_spe(spec) || (spec->attr.type == PERF_TYPE_SOFTWARE &&
						  spec->attr.config == PERF_COUNT_SW_DUMMY);
	bool quiet = options->quiet;
	vec_for_each(spec, specs) {
		if (!spec_is_spe(spec))
			continue;
		if (options->phys_data)
			spec->attr.config |= CONFIG_PHYSICAL_ADDRESSES;
		spec->max_precision = false;
		TRY(set_period(spec, options, only_spe, quiet));
		set_fields(&spec->attr, per_thread);
		drop_forbidden(spec, quiet);
		quiet = true; /* the other PMUs would say the same */
	}
	return nullptr;
}

static struct spe_cpu describe_cpu(const struct event_specs *specs, uint32_t number)
{
	struct spe_cpu cpu = { .number = number,
			       .midr = sysfs_midr(number),
			       .pmu_type = SPE_NO_PMU };
	vec_for_each(spec, specs) {
		if (spec_is_spe(spec) && (!spec->cpus.len || ranges_contain(&spec->cpus, number))) {
			cpu.pmu_type = spec->attr.type;
			cpu.min_interval = capability(spec, "min_interval", 10);
			cpu.event_filter = capability(spec, "event_filter", 16);
		}
	}
	return cpu;
}

void spe_events_describe(const struct event_specs *specs, const u32_vec *online,
			 struct spe_info *ret)
{
	*ret = (struct spe_info){};
	for (size_t i = specs->len; i-- > 0;)
		if (spec_is_spe(&specs->at[i]))
			ret->pmu_type = specs->at[i].attr.type;
	vec_for_each(number, online)
		vec_push(&ret->cpus, describe_cpu(specs, *number));
}
