#include "util/capture/stacks/call_graph.h"

#include "util/binary/unwind/unwinder.h"
#include "util/capture/stacks/stack_budget.h"
#include "util/capture/stacks/unwind_queue.h"
#include "util/data/record_build.h"

/* What was decided for one event. */
struct event_plan {
	struct call_graph_method method;
	uint64_t asked_regs; /* the user registers that the file keeps */
	bool default_rate;
};

struct call_graph_part {
	struct recorder_part part;
	struct recorder_hooks hooks; /* some are set only if stacks are copied */
	struct recorder *recorder;
	VEC(struct event_plan) plans;
	size_t ring; /* the size that the attrs suit */

	struct opened_events events;
	struct unwind_queue *queue; /* null with --keep-stacks */
	struct text round;
	uint64_t dropped; /* from this round */
};

static struct call_graph_part *from_part(struct recorder_part *part)
{
	return (struct call_graph_part *)part;
}

static bool gives_samples(const struct event_spec *spec)
{
	const struct perf_event_attr *attr = &spec->attr;
	return attr->sample_period && !spec->has_aux &&
	       !(attr->type == PERF_TYPE_SOFTWARE && attr->config == PERF_COUNT_SW_DUMMY);
}

static struct error *choose_method(const struct recorder *recorder, const struct event_spec *spec,
				   struct call_graph_method *ret)
{
	const struct call_graph_options *options = &recorder->options->call_graph;
	*ret = options->method;
	if (ret->mode == CALL_GRAPH_AUTO || (options->keep_stacks && !ret->mode)) {
		bool cheap = recorder->target->kind == TARGET_CPUS || !arch_host();
		ret->mode = cheap && !options->keep_stacks ? CALL_GRAPH_FP : CALL_GRAPH_DWARF;
	}
	if (spec->call_graph)
		TRY(call_graph_method_parse(spec->call_graph, ret));
	if (spec->stack_size > MOST_STACK_BYTES)
		return error_usage("stack-size of '%s' is more than the kernel's limit, %d",
				   spec->name, MOST_STACK_BYTES);
	if (spec->stack_size && ret->mode != CALL_GRAPH_DWARF)
		return error_usage("stack-size of '%s' needs call-graph=dwarf", spec->name);
	ret->size = spec->stack_size ?: ret->size;
	if (!gives_samples(spec))
		ret->mode = CALL_GRAPH_NONE;
	return nullptr;
}

static struct error *ask_for_lbr(struct event_spec *spec)
{
	struct perf_event_attr *attr = &spec->attr;
	if (attr->type == PERF_TYPE_SOFTWARE || attr->type == PERF_TYPE_TRACEPOINT)
		return error_format("'%s' has no branch records: --call-graph lbr needs a hardware "
				    "event on an Intel CPU; use --call-graph dwarf",
				    spec->name);
	if (attr->sample_type & PERF_SAMPLE_BRANCH_STACK)
		return error_usage(
			"--call-graph lbr cannot share the branch records with -b or -j");
	attr->sample_type |= PERF_SAMPLE_BRANCH_STACK;
	attr->branch_sample_type = PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_CALL_STACK |
				   PERF_SAMPLE_BRANCH_NO_CYCLES | PERF_SAMPLE_BRANCH_NO_FLAGS;
	return nullptr;
}

static struct error *ask_for_stacks(struct event_spec *spec, struct call_graph_method method)
{
	const struct arch *arch = arch_host();
	struct perf_event_attr *attr = &spec->attr;
	attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
	attr->exclude_callchain_kernel = attr->exclude_kernel;
	if (method.mode == CALL_GRAPH_LBR)
		return ask_for_lbr(spec);
	if (method.mode == CALL_GRAPH_DWARF) {
		if (!arch)
			return error_format("cannot unwind this architecture: use --call-graph fp");
		attr->sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER |
				     PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
		attr->sample_regs_user |= arch->sampled_regs;
		attr->exclude_callchain_user = true;
		return nullptr;
	}
	if (!(spec->terms & TERM_MAX_STACK))
		attr->sample_max_stack = method.size;
	/* The link register gives the caller of a leaf. */
	if (arch && arch->lr != ARCH_NO_REG) {
		attr->sample_type |= PERF_SAMPLE_REGS_USER;
		attr->sample_regs_user |= UINT64_C(1) << arch->lr;
	}
	return nullptr;
}

static size_t count_mode(const struct call_graph_part *self, enum call_graph_mode mode)
{
	size_t count = 0;
	vec_for_each(plan, &self->plans)
		count += plan->method.mode == mode;
	return count;
}

static void fit_to_ring(struct call_graph_part *self, size_t ring)
{
	struct event_specs *specs = self->recorder->specs;
	size_t share = ring / count_mode(self, CALL_GRAPH_DWARF);
	self->ring = ring;
	for (size_t i = 0; i < self->plans.len; i++) {
		const struct event_plan *plan = &self->plans.at[i];
		struct perf_event_attr *attr = &specs->at[i].attr;
		attr->watermark = true;
		attr->wakeup_watermark = stack_budget_watermark(ring);
		if (plan->method.mode != CALL_GRAPH_DWARF)
			continue;
		uint64_t rate = attr->freq && !plan->default_rate ? attr->sample_freq : 0;
		attr->sample_stack_user =
			roundup(plan->method.size ?: stack_budget_copy(share, rate), 8);
		if (plan->default_rate)
			attr->sample_freq = MIN(attr->sample_freq,
						stack_budget_rate(share, attr->sample_stack_user));
	}
}

static bool refit(struct recorder_part *part, struct recorder *recorder)
{
	struct call_graph_part *self = from_part(part);
	size_t ring = recorder->rings.at[0].size;
	if (ring >= self->ring)
		return false;
	recorder->ring_pages = ring / sysconf(_SC_PAGESIZE);
	fit_to_ring(self, ring);
	return true;
}

static void store_as_call_chain(struct perf_event_attr *attr, uint64_t asked_regs)
{
	attr->sample_type &=
		~(uint64_t)(PERF_SAMPLE_STACK_USER | (asked_regs ? 0 : PERF_SAMPLE_REGS_USER));
	attr->sample_regs_user = asked_regs;
	attr->sample_stack_user = 0;
	attr->exclude_callchain_user = false;
	attr->sample_max_stack = attr->sample_max_stack ?: MOST_UNWOUND_FRAMES;
}

static struct error *prepare(struct recorder_part *part, struct recorder *recorder)
{
	struct call_graph_part *self = from_part(part);
	vec_for_each(spec, recorder->specs)
		if (spec->attr.sample_stack_user > self->ring / 2)
			return error_format("a stack copy of %u bytes does not fit a ring of %zu: "
					    "use a smaller size, or a larger -m",
					    spec->attr.sample_stack_user, self->ring);
	opened_events_init(&self->events, &recorder->events);
	if (recorder->options->call_graph.keep_stacks)
		return nullptr;
	for (size_t i = 0; i < self->plans.len; i++) {
		if (self->plans.at[i].method.mode != CALL_GRAPH_DWARF)
			continue;
		store_as_call_chain(&recorder->events.at[i]->attr, self->plans.at[i].asked_regs);
		self->events.all.at[i].stored.attr = recorder->events.at[i]->attr;
	}
	return unwind_queue_start(recorder, &self->events, &self->queue);
}

/* Most of a copy is usually unused, and stays behind. */
static void take(struct recorder_part *part, const uint8_t *records, size_t size)
{
	struct call_graph_part *self = from_part(part);
	size_t room = self->queue ? unwind_queue_room(self->queue) : SIZE_MAX;
	for_each_record(record, records, size) {
		struct sample sample;
		if (record_type(record) == PERF_RECORD_SAMPLE && self->round.len >= room)
			self->dropped++;
		else if (opened_events_decode(&self->events, record, &sample))
			self->dropped += !record_add_sample(&self->round, &sample);
		else
			text_add(&self->round, record, record_size(record));
	}
}

static void take_round(struct recorder_part *part)
{
	struct call_graph_part *self = from_part(part);
	if (self->dropped)
		recorder_add_lost(self->recorder, self->dropped);
	self->dropped = 0;
	if (self->queue) {
		unwind_queue_push(self->queue, &self->round);
		return;
	}
	if (self->round.len)
		recorder_write(self->recorder, self->round.at, self->round.len);
	self->round.len = 0;
	recorder_end_round(self->recorder);
}

static void finish(struct recorder_part *part, struct recorder *recorder)
{
	struct call_graph_part *self = from_part(part);
	if (self->round.len)
		take_round(part);
	if (self->queue)
		unwind_queue_finish(STEAL(self->queue));
}

static void copy_stacks(struct call_graph_part *self, struct recorder *recorder)
{
	size_t page = sysconf(_SC_PAGESIZE);
	recorder->ring_pages = recorder->options->ring_pages ?: STACK_RING_BYTES / page;
	if (recorder->options->call_graph.keep_stacks) {
		recorder->cache_all_binaries = true;
		/* perf finds unwind tables through the mappings that hold them. */
		recorder->specs->at[0].attr.mmap_data = true;
	}
	fit_to_ring(self, recorder->ring_pages * page);
	self->hooks.refit = refit;
	self->hooks.prepare = prepare;
	self->hooks.take = take;
	self->hooks.take_round = take_round;
	self->hooks.finish = finish;
}

static struct error *configure(struct recorder_part *part, struct recorder *recorder)
{
	struct call_graph_part *self = from_part(part);
	const struct record_options *options = recorder->options;
	self->recorder = recorder;
	vec_for_each(spec, recorder->specs) {
		struct event_plan plan = {
			.asked_regs = spec->attr.sample_regs_user,
			.default_rate = spec->attr.freq && !options->frequency &&
					!(spec->terms & TERM_RATE),
		};
		TRY(choose_method(recorder, spec, &plan.method));
		if (plan.method.mode)
			TRY(ask_for_stacks(spec, plan.method));
		vec_push(&self->plans, plan);
	}
	if (count_mode(self, CALL_GRAPH_DWARF))
		copy_stacks(self, recorder);
	else if (options->call_graph.keep_stacks)
		return error_usage("--keep-stacks needs --call-graph dwarf");
	else if (options->call_graph.method.mode && !options->quiet &&
		 count_mode(self, CALL_GRAPH_NONE) == self->plans.len)
		notice("none of these events gives stacks; add one that does, such as -e "
		       "cpu-clock");
	return nullptr;
}

static void describe_copies(const struct call_graph_part *self, size_t event, struct text *line)
{
	const struct perf_event_attr *attr = &self->recorder->specs->at[event].attr;
	text_printf(line, ", dwarf stacks (%u bytes", attr->sample_stack_user);
	if (attr->freq)
		text_printf(line, " at %llu Hz", attr->sample_freq);
	text_puts(line, self->recorder->options->call_graph.keep_stacks ? ", kept)" : ")");
}

static void describe(const struct recorder_part *part, struct text *line)
{
	const struct call_graph_part *self = (const struct call_graph_part *)part;
	for (size_t i = 0; i < self->plans.len; i++) {
		if (self->plans.at[i].method.mode == CALL_GRAPH_DWARF) {
			describe_copies(self, i, line);
			break;
		}
	}
	if (count_mode(self, CALL_GRAPH_FP))
		text_puts(line, ", fp stacks");
	if (count_mode(self, CALL_GRAPH_LBR))
		text_puts(line, ", lbr stacks");
}

static void destroy(struct recorder_part *part)
{
	struct call_graph_part *self = from_part(part);
	if (self->queue)
		unwind_queue_finish(self->queue);
	opened_events_release(&self->events);
	text_release(&self->round);
	vec_release(&self->plans);
	free(self);
}

struct recorder_part *call_graph_part_create(const struct record_options *options)
{
	bool wanted = options->call_graph.method.mode || options->call_graph.keep_stacks;
	vec_for_each(spec, &options->events)
		wanted |= spec->call_graph || spec->stack_size;
	if (!wanted)
		return nullptr;
	struct call_graph_part *self = xcalloc(1, sizeof(*self));
	self->hooks = (struct recorder_hooks){ .configure = configure,
					       .describe = describe,
					       .destroy = destroy };
	self->part.hooks = &self->hooks;
	return &self->part;
}
