#include "util/profile/stack.h"

#include "arch/frames.h"
#include "util/data/branch.h"
#include "util/profile/code_map.h"

enum {
	KERNEL_CHAIN_LIMIT = 127, /* the default of kernel.perf_event_max_stack */
	MOST_BRANCH_RECORDS = 32,
};

struct stack_reader {
	VEC(struct frame) frames;
	struct unwinder *unwinder; /* made on first use */
	u64_vec unwound;
	/* Of the stack in hand. */
	enum stack_cut cut;
	uint64_t user_mask;
};

struct stack_reader *stack_reader_create(void)
{
	return xcalloc(1, sizeof(struct stack_reader));
}

void stack_reader_destroy(struct stack_reader *reader)
{
	if (!reader)
		return;
	vec_release(&reader->frames);
	vec_release(&reader->unwound);
	unwinder_destroy(reader->unwinder);
	free(reader);
}

static bool has_lbr_stacks(const struct perf_event_attr *attr)
{
	return attr->sample_type & PERF_SAMPLE_BRANCH_STACK &&
	       attr->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK;
}

static bool has_saved_stacks(const struct perf_event_attr *attr)
{
	return attr->sample_type & PERF_SAMPLE_STACK_USER &&
	       attr->sample_type & PERF_SAMPLE_REGS_USER;
}

bool event_has_stacks(const struct event *event)
{
	return event->attr.sample_type & PERF_SAMPLE_CALLCHAIN || has_lbr_stacks(&event->attr) ||
	       has_saved_stacks(&event->attr);
}

bool recording_has_stacks(const struct recording *recording)
{
	return recording_has(recording, event_has_stacks);
}

static uint16_t mode_of_context(uint64_t marker)
{
	switch (marker) {
	case PERF_CONTEXT_HV:
		return PERF_RECORD_MISC_HYPERVISOR;
	case PERF_CONTEXT_KERNEL:
		return PERF_RECORD_MISC_KERNEL;
	case PERF_CONTEXT_USER:
	case CONTEXT_USER_DEFERRED:
		return PERF_RECORD_MISC_USER;
	case PERF_CONTEXT_GUEST:
	case PERF_CONTEXT_GUEST_KERNEL:
		return PERF_RECORD_MISC_GUEST_KERNEL;
	case PERF_CONTEXT_GUEST_USER:
		return PERF_RECORD_MISC_GUEST_USER;
	default:
		return PERF_RECORD_MISC_CPUMODE_UNKNOWN;
	}
}

/* Adds the addresses from `at` to the next marker, and gives that marker's index. */
static uint32_t add_run(struct stack_reader *reader, struct words chain, uint32_t at, uint16_t mode)
{
	vec_reserve(&reader->frames, chain.count - at + 1);
	struct frame *first = reader->frames.at + reader->frames.len, *frame = first;
	uint64_t mask = mode == PERF_RECORD_MISC_USER ? reader->user_mask : UINT64_MAX;
	for (; at < chain.count; at++) {
		uint64_t word = words_get(chain, at);
		if (word >= PERF_CONTEXT_MAX)
			break;
		*frame++ = (struct frame){ word & mask, mode, true };
	}
	first->is_return = false;
	reader->frames.len += frame - first;
	return at;
}

static void add_chain(struct stack_reader *reader, struct words chain, struct words deferred)
{
	uint16_t mode = PERF_RECORD_MISC_USER;
	uint32_t at = add_run(reader, chain, 0, mode), closing_markers = 0;
	while (at < chain.count) {
		uint64_t marker = words_get(chain, at++);
		if (marker == CONTEXT_USER_DEFERRED) {
			add_run(reader, deferred, 0, PERF_RECORD_MISC_USER);
			return;
		}
		bool repeated = mode == PERF_RECORD_MISC_USER && marker == PERF_CONTEXT_USER;
		mode = mode_of_context(marker);
		/* A frame pointer that was none can lead to any word. */
		if (mode == PERF_RECORD_MISC_CPUMODE_UNKNOWN) {
			reader->cut = STACK_CUT_RULE;
			return;
		}
		uint32_t next = add_run(reader, chain, at, mode);
		closing_markers = next == at && repeated ? closing_markers + 1 : 0;
		at = next;
	}
	if (reader->frames.len && closing_markers)
		reader->cut = closing_markers < STACK_CUTS ? closing_markers : STACK_CUT_RULE;
}

static size_t first_user_frame(const struct stack_reader *reader)
{
	size_t at = 0;
	while (at < reader->frames.len && reader->frames.at[at].mode != PERF_RECORD_MISC_USER)
		at++;
	return at;
}

/* The branch stack holds the calls that have not returned, and replaces the chain's user part. */
static void add_lbr_stack(struct stack_reader *reader, const struct sample *sample)
{
	size_t user = first_user_frame(reader);
	struct frame frame = { .mode = PERF_RECORD_MISC_USER };
	if (user < reader->frames.len)
		frame.address = reader->frames.at[user].address;
	else if (sample_mode(sample) == PERF_RECORD_MISC_USER)
		frame.address = sample->ip;
	else
		frame.address = branch_to(sample, 0);
	reader->frames.len = user;
	bool full = branch_count(sample) >= MOST_BRANCH_RECORDS;
	reader->cut = full ? STACK_CUT_DEPTH : STACK_WHOLE;
	vec_push(&reader->frames, frame);
	for (uint32_t i = 0; i < branch_count(sample); i++) {
		frame.address = branch_from(sample, i);
		vec_push(&reader->frames, frame);
	}
}

static struct unwinder *unwinder_of(struct stack_reader *reader, const struct arch *arch)
{
	if (!reader->unwinder)
		reader->unwinder = unwinder_create(arch);
	return reader->unwinder;
}

static void add_saved_stack(struct stack_reader *reader, const struct scanner *scanner,
			    const struct sample *sample, uint32_t max_depth)
{
	const struct arch *arch = scanner->profile->recording->arch;
	if (!arch) {
		reader->cut = STACK_CUT_RULE;
		return;
	}
	struct task_code code = task_code(scanner->profile->machine, scanner->task);
	u64_vec *chain = &reader->unwound;
	chain->len = 0;
	enum stack_cut cut =
		unwind(unwinder_of(reader, arch), &code.map, sample, max_depth, chain).cut;
	if (!chain->len)
		return;
	reader->frames.len = first_user_frame(reader);
	add_chain(reader, (struct words){ (const uint8_t *)chain->at, chain->len },
		  (struct words){});
	reader->cut = cut;
}

/* A function that has stored no frame record hides its caller from the kernel's walk. */
static void add_leaf_caller(struct stack_reader *reader, const struct scanner *scanner,
			    const struct sample *sample)
{
	const struct arch *arch = scanner->profile->recording->arch;
	uint64_t link;
	if (!arch || reader->cut == STACK_CUT_RULE ||
	    !sample_reg(&sample->user_regs, arch->lr, &link))
		return;
	link &= reader->user_mask;
	size_t caller = first_user_frame(reader) + 1, depth = reader->frames.len;
	if (!link || caller > depth ||
	    (caller < depth && reader->frames.at[caller].address == link))
		return;
	struct task_code code = task_code(scanner->profile->machine, scanner->task);
	if (!unwinder_returns_by_register(unwinder_of(reader, arch), &code.map,
					  reader->frames.at[caller - 1].address))
		return;
	vec_resize(&reader->frames, depth + 1);
	struct frame *frame = &reader->frames.at[caller];
	memmove(frame + 1, frame, (depth - caller) * sizeof(*frame));
	*frame = (struct frame){ link, PERF_RECORD_MISC_USER, true };
}

struct stack stack_read(struct stack_reader *reader, struct scanner *scanner,
			const struct sample *sample, uint32_t max_depth)
{
	const struct perf_event_attr *attr = &sample->event->attr;
	const struct arch *arch = scanner->profile->recording->arch;
	reader->user_mask = arch ? arch->frames->address_mask : UINT64_MAX;
	reader->frames.len = 0;
	reader->cut = STACK_WHOLE;

	add_chain(reader, sample->callchain, scanner->deferred);
	if (!reader->cut &&
	    reader->frames.len == (size_t)(attr->sample_max_stack ?: KERNEL_CHAIN_LIMIT))
		reader->cut = STACK_CUT_DEPTH;
	if (has_lbr_stacks(attr) && branch_count(sample))
		add_lbr_stack(reader, sample);
	else if (sample->user_regs.abi && has_saved_stacks(attr))
		add_saved_stack(reader, scanner, sample, max_depth);
	else if (sample->user_regs.abi)
		add_leaf_caller(reader, scanner, sample);

	if (reader->frames.len > max_depth)
		return (struct stack){ reader->frames.at, max_depth, STACK_CUT_DEPTH };
	return (struct stack){ reader->frames.at, reader->frames.len, reader->cut };
}

const char *stack_cut_advice(enum stack_cut cut)
{
	static const char *const advice[STACK_CUTS] = {
		[STACK_WHOLE] = "",
		[STACK_CUT_COPY] =
			"the copied stack was too short; record with --call-graph "
			"dwarf,65528, or build with frame pointers and use --call-graph fp",
		[STACK_CUT_RULE] =
			"code had neither unwind tables nor a frame pointer; build it "
			"with -fasynchronous-unwind-tables, and record with --call-graph dwarf",
		[STACK_CUT_BINARY] =
			"a binary could not be read; bring it with 'perch archive' or --symfs",
		[STACK_CUT_DEPTH] = "they reached the depth limit; raise --max-stack, or "
				    "kernel.perf_event_max_stack for --call-graph fp",
	};
	return advice[cut];
}
