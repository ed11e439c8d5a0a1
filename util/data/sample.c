#include "util/data/sample.h"

#include "util/data/record.h"

void sample_reset(struct sample *sample, const struct event *event)
{
	*sample = (struct sample){
		.event = event,
		.pid = SAMPLE_NO_ID,
		.tid = SAMPLE_NO_ID,
		.cpu = SAMPLE_NO_ID,
		.period = event->attr.sample_period,
		.data_src = PERF_MEM_S(OP, NA) | PERF_MEM_S(LVL, NA) | PERF_MEM_S(SNOOP, NA) |
			    PERF_MEM_S(LOCK, NA) | PERF_MEM_S(TLB, NA) | PERF_MEM_S(LVLNUM, NA),
		.fixed_size = 8 + fields_size(event->attr.sample_type & SAMPLE_FIXED_FIELDS),
	};
}

static inline struct words take_words(struct cursor *c, uint64_t count, size_t words_each)
{
	const uint8_t *bytes = cursor_take(c, count, words_each * sizeof(uint64_t));
	return (struct words){ bytes, c->overrun ? 0 : count * words_each };
}

static inline struct cursor take_read(struct cursor *c, uint64_t format)
{
	struct cursor start = *c;
	uint64_t count = format & PERF_FORMAT_GROUP ? cursor_u64(c) : 1;
	cursor_take(c, 1,
		    fields_size(format &
				(PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)));
	cursor_take(c, count, 8 + fields_size(format & (PERF_FORMAT_ID | PERF_FORMAT_LOST)));
	return cursor_over(start.at, start.left - c->left);
}

static inline void take_regs(struct cursor *c, uint64_t mask, struct sample_regs *regs)
{
	uint64_t abi = cursor_u64(c);
	regs->abi = abi & ~(uint64_t)SAMPLE_REGS_SIMD;
	regs->mask = mask;
	regs->values = take_words(c, abi ? __builtin_popcountll(mask) : 0, 1);
	if (abi & SAMPLE_REGS_SIMD) {
		uint16_t vectors = cursor_u64(c), vector_words = cursor_u64(c);
		uint16_t predicates = cursor_u64(c), predicate_words = cursor_u64(c);
		take_words(c, vectors, vector_words);
		take_words(c, predicates, predicate_words);
	}
}

static inline struct cursor take_stack(struct cursor *c)
{
	struct cursor stack = cursor_split(c, cursor_u64(c));
	if (stack.left) {
		uint64_t valid = cursor_u64(c);
		stack.left = MIN(stack.left, valid);
	}
	return stack;
}

/* Everything after the branch stack. Gives the bytes left over, or -1. */
static long decode_tail(struct sample *sample, struct cursor c)
{
	const struct perf_event_attr *attr = &sample->event->attr;
	uint64_t fields = attr->sample_type;

	if (fields & PERF_SAMPLE_REGS_USER)
		take_regs(&c, attr->sample_regs_user, &sample->user_regs);
	if (fields & PERF_SAMPLE_STACK_USER)
		sample->stack = take_stack(&c);
	if (fields & PERF_SAMPLE_WEIGHT) {
		sample->weight = cursor_u64(&c);
	} else if (fields & PERF_SAMPLE_WEIGHT_STRUCT) {
		uint64_t weights = cursor_u64(&c);
		sample->weight = (uint32_t)weights;
		sample->insn_latency = weights >> 32;
		sample->retire_latency = weights >> 48;
	}
	if (fields & PERF_SAMPLE_DATA_SRC)
		sample->data_src = cursor_u64(&c);
	if (fields & PERF_SAMPLE_TRANSACTION)
		sample->transaction = cursor_u64(&c);
	if (fields & PERF_SAMPLE_REGS_INTR)
		take_regs(&c, attr->sample_regs_intr, &sample->intr_regs);
	if (fields & PERF_SAMPLE_PHYS_ADDR)
		sample->phys_addr = cursor_u64(&c);
	if (fields & PERF_SAMPLE_CGROUP)
		sample->cgroup = cursor_u64(&c);
	if (fields & PERF_SAMPLE_DATA_PAGE_SIZE)
		sample->data_page_size = cursor_u64(&c);
	if (fields & PERF_SAMPLE_CODE_PAGE_SIZE)
		sample->code_page_size = cursor_u64(&c);
	if (fields & PERF_SAMPLE_AUX)
		sample->aux = cursor_split(&c, cursor_u64(&c));
	return c.overrun ? -1 : (long)c.left;
}

static bool decode_from_branches(struct sample *sample, struct cursor c)
{
	uint64_t count = cursor_u64(&c);

	sample->branches = sample->branch_counters = (struct words){};
	sample->branch_index = 0;
	if (sample->event->attr.branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX) {
		/* The kernel leaves the index out when it has no stack. Only the size tells. */
		if (!count && !decode_tail(sample, c))
			return true;
		sample->branch_index = cursor_u64(&c);
	}
	sample->branches = take_words(&c, count, 3);
	/* Likewise, only those samples of the group that have counters hold them. */
	if (sample->event->branch_counters) {
		struct cursor rest = c;
		sample->branch_counters = take_words(&rest, count, 1);
		if (!decode_tail(sample, rest))
			return true;
		sample->branch_counters = (struct words){};
	}
	return decode_tail(sample, c) >= 0;
}

bool sample_decode_rest(struct sample *sample, const uint8_t *bytes, size_t size)
{
	const uint64_t head =
		SAMPLE_FIXED_FIELDS | PERF_SAMPLE_READ | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_RAW;
	uint64_t fields = sample->event->attr.sample_type;
	struct cursor c = cursor_over(bytes, size);

	if (fields & PERF_SAMPLE_READ)
		sample->read = take_read(&c, sample->event->attr.read_format);
	if (fields & PERF_SAMPLE_CALLCHAIN)
		sample->callchain = take_words(&c, cursor_u64(&c), 1);
	if (fields & PERF_SAMPLE_RAW)
		sample->raw = cursor_split(&c, cursor_u32(&c));
	if (!(fields & ~head))
		return !c.overrun;
	if (fields & PERF_SAMPLE_BRANCH_STACK)
		return decode_from_branches(sample, c);
	return decode_tail(sample, c) >= 0;
}

static void take_times(struct counter_values *values)
{
	if (values->format & PERF_FORMAT_TOTAL_TIME_ENABLED)
		values->enabled = cursor_u64(&values->bytes);
	if (values->format & PERF_FORMAT_TOTAL_TIME_RUNNING)
		values->running = cursor_u64(&values->bytes);
}

struct counter_values counter_values_over(struct cursor bytes, uint64_t read_format)
{
	struct counter_values values = { .bytes = bytes, .format = read_format, .left = 1 };
	if (read_format & PERF_FORMAT_GROUP) {
		values.left = cursor_u64(&values.bytes);
		take_times(&values);
	}
	return values;
}

bool counter_values_next(struct counter_values *values, struct counter_value *ret)
{
	if (!values->left)
		return false;
	values->left--;
	ret->value = cursor_u64(&values->bytes);
	if (!(values->format & PERF_FORMAT_GROUP))
		take_times(values);
	ret->id = values->format & PERF_FORMAT_ID ? cursor_u64(&values->bytes) : 0;
	ret->lost = values->format & PERF_FORMAT_LOST ? cursor_u64(&values->bytes) : 0;
	return !values->bytes.overrun;
}
