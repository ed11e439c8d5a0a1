#include "util/capture/recorder/record_attrs.h"

#include "util/capture/host/procfs.h"

enum {
	DEFAULT_FREQUENCY = 4000,
	HIGH_FREQUENCY = 10000,
	RING_BYTES = 512 << 10, /* what kernel.perf_event_mlock_kb allows by default */
	BUSY_RING_BYTES = 2 << 20,
};

static struct error *add_default_event(struct event_specs *specs)
{
	AUTO_EVENT_SPECS struct event_specs trial = {};
	AUTO(error_drop) struct error *unknown = event_specs_parse(&trial, "cycles");
	bool has_cycles = !unknown;
	vec_for_each(spec, &trial) {
		/* Some virtual PMUs count, but have no interrupt to sample with. */
		spec->attr.sample_period = 1 << 30;
		has_cycles = has_cycles && counters_probe(spec);
	}
	return event_specs_parse(specs, has_cycles ? "cycles:P" : "cpu-clock");
}

static uint64_t allowed_frequency(const struct record_options *options)
{
	uint64_t wanted = options->frequency ?: DEFAULT_FREQUENCY;
	uint64_t most = procfs_kernel_setting("perf_event_max_sample_rate", INT32_MAX);
	if (wanted > most && options->frequency && !options->quiet)
		notice("sampling at %lu Hz, not %lu: for more, raise "
		       "kernel.perf_event_max_sample_rate",
		       most, wanted);
	return MIN(wanted, most);
}

static void set_rate(struct event_spec *spec, const struct record_options *options,
		     uint64_t frequency)
{
	struct perf_event_attr *attr = &spec->attr;
	bool has_own_default = attr->sample_period && !options->frequency && !options->period;
	if (spec->terms & TERM_RATE || has_own_default)
		return;
	attr->freq = !options->period;
	attr->sample_period = options->period ?: frequency;
}

static uint64_t sample_fields(const struct record_options *options)
{
	return PERF_SAMPLE_IP | PERF_SAMPLE_TID |
	       (options->data ? PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC : 0) |
	       (options->weight ? PERF_SAMPLE_WEIGHT_STRUCT : 0) |
	       (options->phys_data ? PERF_SAMPLE_PHYS_ADDR : 0) |
	       (options->data_page_size ? PERF_SAMPLE_DATA_PAGE_SIZE : 0) |
	       (options->code_page_size ? PERF_SAMPLE_CODE_PAGE_SIZE : 0) |
	       (options->user_regs ? PERF_SAMPLE_REGS_USER : 0) |
	       (options->intr_regs ? PERF_SAMPLE_REGS_INTR : 0);
}

static uint64_t cpu_field(const struct recorder *recorder)
{
	const struct record_options *options = recorder->options;
	bool wanted = options->sample_cpu || options->target.cpus ||
		      recorder->target->kind == TARGET_CPUS;
	return wanted ? PERF_SAMPLE_CPU : 0;
}

static void set_fields(struct event_spec *spec, const struct recorder *recorder)
{
	const struct record_options *options = recorder->options;
	struct perf_event_attr *attr = &spec->attr;
	attr->sample_type |= sample_fields(options) | cpu_field(recorder);
	if (!(spec->terms & TERM_TIME))
		attr->sample_type |= PERF_SAMPLE_TIME;
	if (attr->type == PERF_TYPE_TRACEPOINT)
		attr->sample_type |= PERF_SAMPLE_RAW | PERF_SAMPLE_CPU;
	attr->sample_regs_user |= options->user_regs;
	attr->sample_regs_intr |= options->intr_regs;
	if (!(spec->terms & TERM_BRANCH_TYPE))
		attr->branch_sample_type = options->branch_type;
	if (attr->branch_sample_type)
		attr->sample_type |= PERF_SAMPLE_BRANCH_STACK;
	attr->use_clockid = options->use_clock;
	attr->clockid = options->clock;
}

/* With the modifier S only the leader takes samples, and each holds the counts of the group. */
static void set_leader_sampling(struct event_spec *spec, const struct event_spec *leader)
{
	if (!spec->sample_read && !leader->sample_read)
		return;
	spec->attr.sample_type |= PERF_SAMPLE_READ;
	if (leader->members > 1)
		spec->attr.read_format |= PERF_FORMAT_GROUP;
	if (spec != leader && leader->sample_read && !(spec->terms & TERM_RATE))
		spec->attr.sample_period = spec->attr.freq = 0;
}

struct error *record_attrs_apply_options(struct recorder *recorder)
{
	const struct record_options *options = recorder->options;
	struct event_specs *specs = recorder->specs;
	if (!specs->len)
		TRY(add_default_event(specs));
	TRY(record_options_check(options));
	TRY(event_specs_restrict(specs, options->all_user, options->all_kernel));
	uint64_t frequency = allowed_frequency(options);
	vec_for_each(spec, specs) {
		set_rate(spec, options, frequency);
		set_fields(spec, recorder);
		set_leader_sampling(spec, &specs->at[spec->leader]);
	}
	return nullptr;
}

/* The first event can track only if it is on wherever and whenever the target runs. */
static bool needs_dummy(const struct recorder *recorder)
{
	const struct event_spec *first = &recorder->specs->at[0];
	const struct target *target = recorder->target;
	vec_for_each(spec, recorder->specs)
		if (spec->has_aux)
			return true;
	/* A hardware event that is multiplexed stays enabled, and goes on tracking. */
	return recorder->dummy_tracking || recorder->options->target.delay_ms || first->cpus.len ||
	       first->uncore || first->terms & (TERM_TIME | TERM_INHERIT) ||
	       target->cpus.len < target->online.len;
}

static struct error *add_dummy(struct recorder *recorder)
{
	TRY(event_specs_parse(recorder->specs, "dummy:u"));
	const struct perf_event_attr *first = &recorder->specs->at[0].attr;
	struct perf_event_attr *attr = &vec_last(recorder->specs)->attr;
	attr->sample_period = 1;
	attr->sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
			    cpu_field(recorder) | (first->sample_type & PERF_SAMPLE_CPU);
	attr->use_clockid = first->use_clockid;
	attr->clockid = first->clockid;
	recorder->tracking = recorder->specs->len - 1;
	return nullptr;
}

static void set_tracking(struct recorder *recorder)
{
	struct perf_event_attr *attr = &recorder->specs->at[recorder->tracking].attr;
	attr->mmap = attr->mmap2 = attr->build_id = attr->comm = attr->comm_exec = attr->task = 1;
	attr->context_switch = recorder->switch_events;
	attr->mmap_data |= recorder->options->data;
	vec_for_each(spec, recorder->specs) {
		attr->ksymbol |= !spec->attr.exclude_kernel;
		attr->mmap_data |= spec->attr.mmap_data;
	}
}

static bool needs_identifier(const struct recorder *recorder)
{
	/* On attaching, the id tells which records of a late thread come twice. */
	return recorder->specs->len > 1 || recorder->options->armnn ||
	       recorder->target->kind == TARGET_PROCESSES ||
	       recorder->specs->at[0].attr.sample_type & PERF_SAMPLE_READ;
}

struct error *record_attrs_complete(struct recorder *recorder)
{
	recorder->dummy_tracking = needs_dummy(recorder);
	if (recorder->dummy_tracking)
		TRY(add_dummy(recorder));
	set_tracking(recorder);
	for (size_t i = 0; i < recorder->specs->len; i++) {
		struct event_spec *spec = &recorder->specs->at[i];
		struct perf_event_attr *attr = &spec->attr;
		attr->sample_id_all = 1;
		attr->read_format |= PERF_FORMAT_ID | PERF_FORMAT_LOST;
		if (needs_identifier(recorder))
			attr->sample_type |= PERF_SAMPLE_IDENTIFIER;
		/* With PERIOD, a software event ignores a fixed period and samples every time. */
		bool every_hit = attr->type == PERF_TYPE_TRACEPOINT && attr->sample_period == 1;
		if (attr->freq || spec->stagger || every_hit)
			attr->sample_type |= PERF_SAMPLE_PERIOD;
		else if (attr->type == PERF_TYPE_TRACEPOINT)
			attr->sample_type &= ~PERF_SAMPLE_PERIOD;
		attr->enable_on_exec =
			recorder->target->kind == TARGET_COMMAND && spec->leader == i &&
			!spec->uncore &&
			(!recorder->options->target.delay_ms || i == recorder->tracking);
	}
	return nullptr;
}

size_t record_attrs_ring_pages(const struct event_specs *specs)
{
	size_t bytes = RING_BYTES;
	vec_for_each(spec, specs)
		if (!spec->has_aux &&
		    (!spec->attr.freq || spec->attr.sample_freq >= HIGH_FREQUENCY))
			bytes = BUSY_RING_BYTES;
	return bytes / getpagesize();
}
