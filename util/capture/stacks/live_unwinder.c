#include "util/capture/stacks/live_unwinder.h"

#include <sys/uio.h>

#include "util/base/clock.h"
#include "util/base/sort.h"
#include "util/capture/stacks/live_code.h"
#include "util/data/record_build.h"

constexpr uint64_t PRUNING_INTERVAL = 5 * NANOSECONDS_PER_SECOND;

struct live_unwinder {
	const struct opened_events *events;
	struct live_code *code;
	struct unwinder *unwinder;

	/* Records that `code` has yet to see: each one's time, and its place in the bytes. */
	VEC(struct ranked) waiting;
	struct text waiting_bytes;

	struct keymap filled; /* (address space, page) for each hole that has been filled */
	u64_vec chain, regs;
	uint64_t pruned_at;
};

struct live_unwinder *live_unwinder_create(const struct opened_events *events)
{
	struct live_unwinder *live = xcalloc(1, sizeof(*live));
	live->events = events;
	live->code = live_code_create();
	live->unwinder = unwinder_create(arch_host());
	live->filled = KEYMAP(2, 0);
	return live;
}

void live_unwinder_destroy(struct live_unwinder *live)
{
	unwinder_destroy(live->unwinder);
	live_code_destroy(live->code);
	vec_release(&live->waiting);
	text_release(&live->waiting_bytes);
	keymap_release(&live->filled);
	vec_release(&live->chain);
	vec_release(&live->regs);
	free(live);
}

static void add_waiting(struct live_unwinder *live, const uint8_t *record, uint64_t time)
{
	vec_push(&live->waiting, (struct ranked){ time, live->waiting_bytes.len });
	text_add(&live->waiting_bytes, record, record_size(record));
}

void live_unwinder_note(struct live_unwinder *live, const struct text *round)
{
	for_each_record(record, round->at, round->len) {
		uint32_t type = record_type(record);
		if (type == PERF_RECORD_MMAP || type == PERF_RECORD_MMAP2 ||
		    type == PERF_RECORD_COMM || type == PERF_RECORD_FORK)
			add_waiting(live, record, opened_events_time(live->events, record));
	}
}

/* Applies the waiting records up to a time, in order. */
static void catch_up(struct live_unwinder *live, uint64_t horizon)
{
	sort_ranked(live->waiting.at, live->waiting.len);
	size_t count = live->waiting.len;
	AUTO_FREE char *bytes = live->waiting_bytes.at;
	live->waiting_bytes = (struct text){};
	live->waiting.len = 0;
	for (size_t i = 0; i < count; i++) {
		struct ranked item = live->waiting.at[i];
		const uint8_t *record = (const uint8_t *)bytes + item.value;
		if (item.key <= horizon)
			live_code_apply(live->code, record, item.key);
		else
			add_waiting(live, record, item.key);
	}
}

/*
 * The kernel's copy ends at the first page that the thread has never touched, as inside a large
 * buffer. Reading such pages maps the shared page of zeros there, and later copies get through.
 */
static void fill_hole(struct live_unwinder *live, const struct task *task,
		      const struct sample *sample, uint64_t missed)
{
	uint64_t sp, page = sysconf(_SC_PAGESIZE);
	if (!sample_reg(&sample->user_regs, arch_host()->sp, &sp))
		return;
	uint64_t hole = sp + sample->stack.left;
	if (hole % page || missed < hole || missed - sp >= sample->event->attr.sample_stack_user)
		return;
	for (; hole <= missed; hole += page) {
		uint32_t known = live->filled.len;
		char byte;
		struct iovec here = { &byte, 1 }, there = { (void *)(uintptr_t)hole, 1 };
		if (keymap_add(&live->filled, KEY(task->space, hole)) == known)
			process_vm_readv((pid_t)sample->tid, &here, 1, &there, 1, 0);
	}
}

/* Leaves the registers that the user asked for. */
static void narrow_regs(struct sample_regs *regs, uint64_t mask, u64_vec *values)
{
	values->len = 0;
	for (uint64_t rest = mask, value; rest; rest &= rest - 1)
		if (sample_reg(regs, __builtin_ctzll(rest), &value))
			vec_push(values, value);
	regs->mask = mask;
	regs->values = (struct words){ (const uint8_t *)values->at, values->len };
}

static bool convert_sample(struct live_unwinder *live, const struct opened_event *event,
			   struct sample *sample, struct text *out)
{
	const struct task *task = live_code_select(live->code, sample);
	live->chain.len = 0;
	vec_append(&live->chain, sample->callchain.bytes, sample->callchain.count);
	struct unwind_result result = unwind(live->unwinder, &live->code->map, sample,
					     event->stored.attr.sample_max_stack, &live->chain);
	if (result.cut == STACK_CUT_COPY)
		fill_hole(live, task, sample, result.missed);

	sample->event = &event->stored;
	sample->callchain = (struct words){ (const uint8_t *)live->chain.at, live->chain.len };
	narrow_regs(&sample->user_regs, event->stored.attr.sample_regs_user, &live->regs);
	return record_add_sample(out, sample);
}

/* top can run for days. It stays an interval behind, since rounds overlap in time. */
static void prune(struct live_unwinder *live, uint64_t horizon)
{
	const struct perf_event_attr *attr = &live->events->all.at->stored.attr;
	if (!attr->use_clockid || attr->clockid != CLOCK_MONOTONIC ||
	    horizon < live->pruned_at + PRUNING_INTERVAL)
		return;
	unwinder_destroy(live->unwinder);
	live_code_prune(live->code, live->pruned_at);
	live->pruned_at = horizon;
	keymap_clear(&live->filled);
	live->unwinder = unwinder_create(arch_host());
}

uint64_t live_unwinder_convert(struct live_unwinder *live, const struct text *round,
			       struct text *out)
{
	uint64_t horizon = 0, dropped = 0;
	for_each_record(record, round->at, round->len)
		horizon = MAX(horizon, opened_events_time(live->events, record));
	catch_up(live, horizon);
	prune(live, horizon);

	for_each_record(record, round->at, round->len) {
		struct sample sample;
		const struct opened_event *event =
			opened_events_decode(live->events, record, &sample);
		if (event)
			dropped += !convert_sample(live, event, &sample, out);
		else
			text_add(out, record, record_size(record));
	}
	return dropped;
}
