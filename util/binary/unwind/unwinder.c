#include "util/binary/unwind/unwinder.h"

#include "util/base/keymap.h"
#include "util/binary/contents.h"
#include "util/binary/unwind/rule.h"
#include "util/binary/unwind/step.h"

enum {
	CACHE_SLOTS = 1 << 13,
	CACHE_LINE = 64,
	MOST_PREFETCHED = 3072,
};

struct cached_rule {
	uint64_t pc;
	uint64_t tag; /* the map's id and is_return; never 0 */
	struct rule rule;
};

struct unwinder {
	const struct arch *arch;
	struct host_stepper *stepper; /* made on first use */
	uint64_t last_span;	      /* the bytes of stack that the last walk crossed */
	struct cached_rule cache[CACHE_SLOTS];
};

/* A walk up one stack. */
struct walk {
	struct unwinder *unwinder;
	const struct arch *arch;
	const struct code_map *map;
	struct stack_copy stack;
	bool keeps_all_registers; /* slow: every step is a general one */

	/* The frame in hand. */
	uint64_t pc, sp, fp;
	bool is_return;
	bool sp_is_bound;	 /* the real stack pointer is this or higher */
	bool by_frame_pointer;	 /* how it was reached */
	struct registers others; /* what else is known */

	bool needs_all_registers;
	struct unwind_result result;
};

struct unwinder *unwinder_create(const struct arch *arch)
{
	struct unwinder *unwinder = xcalloc(1, sizeof(*unwinder));
	unwinder->arch = arch;
	return unwinder;
}

void unwinder_destroy(struct unwinder *unwinder)
{
	if (unwinder)
		host_stepper_destroy(unwinder->stepper);
	free(unwinder);
}

static struct rule find_rule(const struct arch *arch, const struct code_map *map, uint64_t pc,
			     bool is_return)
{
	struct code_place place;
	if (map->locate(map, pc - is_return, &place))
		return binary_rule(place.binary, arch, place.offset + is_return, is_return);
	/* A signal trampoline can be the first thing in its mapping. */
	if (is_return && map->locate(map, pc, &place))
		return (struct rule){ .kind = RULE_FRAME_POINTER };
	return (struct rule){ .kind = RULE_NOT_CODE };
}

static inline const struct rule *rule_at(struct unwinder *unwinder, const struct code_map *map,
					 uint64_t pc, bool is_return)
{
	uint64_t tag = (uint64_t)map->id << 32 | 2 | is_return;
	struct cached_rule *slot = &unwinder->cache[hash_mix(tag, pc) % CACHE_SLOTS];
	if (__builtin_expect(slot->pc != pc || slot->tag != tag, 0))
		*slot = (struct cached_rule){ pc, tag,
					      find_rule(unwinder->arch, map, pc, is_return) };
	return &slot->rule;
}

/* A step gives true if it reached a caller. These end the walk. */
static bool stop(struct walk *walk, enum stack_cut cut)
{
	walk->result.cut = cut;
	return false;
}

static bool stop_at_copy(struct walk *walk, uint64_t missed)
{
	walk->result.missed = missed;
	return stop(walk, STACK_CUT_COPY);
}

static inline bool read_word(struct walk *walk, uint64_t address, uint64_t *ret)
{
	return stack_copy_word(&walk->stack, address, ret) || stop_at_copy(walk, address);
}

static inline bool enter_caller(struct walk *walk, uint64_t pc, uint64_t sp, uint64_t fp)
{
	/* Only a function that has called nothing can have no stack of its own. */
	if (sp < walk->sp + walk->is_return)
		return stop(walk, STACK_CUT_RULE);
	walk->pc = pc & walk->arch->frames->address_mask;
	walk->sp = sp;
	walk->fp = fp;
	walk->is_return = true;
	walk->sp_is_bound = walk->by_frame_pointer = false;
	walk->others.known = 0;
	return walk->pc || stop(walk, STACK_WHOLE);
}

[[gnu::always_inline]] static inline bool step_by_rule(struct walk *walk, const struct rule *rule)
{
	uint64_t cfa = (rule->kind == RULE_FROM_FP ? walk->fp : walk->sp) + rule->cfa_offset;
	if (walk->sp_is_bound && rule->kind != RULE_FROM_FP) {
		/* The frame pointer is at the function's frame record, if it has one. */
		if (!rule->fp_slot || rule->return_slot - 8L != rule->fp_slot)
			return stop(walk, STACK_CUT_RULE);
		cfa = walk->fp - rule->fp_slot;
	}
	if (cfa < walk->sp)
		return stop(walk, STACK_CUT_RULE);

	uint64_t pc, fp = walk->fp;
	if (!rule->return_slot) {
		if (!registers_get(&walk->others, walk->arch->lr, &pc))
			return stop(walk, STACK_CUT_RULE);
	} else if (!read_word(walk, cfa + rule->return_slot, &pc)) {
		return false;
	}
	/* In an epilogue, the table still names the slot that the register was popped from. */
	if (rule->fp_slot && cfa + rule->fp_slot >= walk->stack.start &&
	    !read_word(walk, cfa + rule->fp_slot, &fp))
		return false;
	return enter_caller(walk, pc, cfa, fp);
}

static bool step_by_frame_pointer(struct walk *walk, bool may_be_first)
{
	/* Further than this, the register holds something else. */
	enum {
		LARGEST_FRAME = 1 << 20
	};
	if (!walk->fp && may_be_first)
		return stop(walk, STACK_WHOLE);
	if (walk->fp - walk->sp > LARGEST_FRAME || walk->fp % sizeof(uint64_t))
		return stop(walk, STACK_CUT_RULE);
	uint64_t pc, fp;
	if (!read_word(walk, walk->fp, &fp) || !read_word(walk, walk->fp + 8, &pc))
		return false;
	if (!pc && fp)
		return stop(walk, STACK_CUT_RULE);
	if (!enter_caller(walk, pc, walk->fp + FRAME_RECORD_SIZE, fp))
		return false;
	walk->sp_is_bound = !walk->arch->frames->record_ends_frame;
	walk->by_frame_pointer = true;
	return true;
}

static bool enter_interrupted(struct walk *walk)
{
	const struct arch *arch = walk->arch;
	walk->is_return = walk->sp_is_bound = walk->by_frame_pointer = false;
	walk->fp = 0;
	registers_get(&walk->others, arch->fp, &walk->fp);
	return registers_get(&walk->others, arch->pc, &walk->pc) &&
	       registers_get(&walk->others, arch->sp, &walk->sp);
}

static bool step_over_signal(struct walk *walk)
{
	if (walk->sp_is_bound)
		return stop(walk, STACK_CUT_RULE);
	walk->others.known = 0;
	for (unsigned int reg = 0; reg < ARCH_MAX_REGS; reg++) {
		int slot = walk->arch->frames->signal_slot(reg);
		uint64_t value;
		if (slot < 0)
			continue;
		if (!read_word(walk, walk->sp + slot, &value))
			return false;
		registers_set(&walk->others, reg, value);
	}
	return enter_interrupted(walk);
}

static bool step_in_general(struct walk *walk, bool is_signal)
{
	const struct arch *arch = walk->arch;
	struct code_place place;
	struct step step = { .arch = arch, .stack = &walk->stack, .callee = &walk->others };
	if (walk->sp_is_bound ||
	    !walk->map->locate(walk->map, walk->pc - walk->is_return, &place) ||
	    !binary_address(place.binary, place.offset, &step.address))
		return stop(walk, STACK_CUT_RULE);
	step.binary = place.binary;
	registers_set(&walk->others, arch->sp, walk->sp);
	registers_set(&walk->others, arch->fp, walk->fp);

	struct unwinder *unwinder = walk->unwinder;
	if (!unwinder->stepper)
		unwinder->stepper = host_stepper_create();
	if (!step_by_libunwind(unwinder->stepper, &step) && !step_by_expressions(&step)) {
		walk->needs_all_registers = step.lacked_register;
		return step.missed > walk->sp ? stop_at_copy(walk, step.missed)
					      : stop(walk, STACK_CUT_RULE);
	}
	uint64_t fp = 0;
	registers_get(&step.caller, arch->fp, &fp);
	if (!is_signal &&
	    !enter_caller(walk, step.caller.value[arch->pc], step.caller.value[arch->sp], fp))
		return false;
	walk->others = step.caller;
	return !is_signal || enter_interrupted(walk);
}

/* A rule cannot tell where the other registers are, and some code has no row that could. */
static bool step_keeping_registers(struct walk *walk, const struct rule *rule)
{
	struct walk before = *walk;
	if (step_in_general(walk, false))
		return true;
	*walk = before;
	return step_by_rule(walk, rule);
}

static bool step_after_clone(struct walk *walk, const struct rule *rule)
{
	uint64_t result;
	if (!registers_get(&walk->others, walk->arch->frames->result_reg, &result))
		return stop(walk, STACK_CUT_RULE);
	return result ? step_by_rule(walk, rule) : stop(walk, STACK_WHOLE);
}

static inline bool step(struct walk *walk, const struct rule *rule)
{
	switch (rule->kind) {
	case RULE_FROM_SP:
	case RULE_FROM_FP:
		return walk->keeps_all_registers ? step_keeping_registers(walk, rule)
						 : step_by_rule(walk, rule);
	case RULE_GENERAL:
		return step_in_general(walk, rule->is_signal);
	case RULE_FIRST:
		return stop(walk, STACK_WHOLE);
	case RULE_CLONE:
		return step_after_clone(walk, rule);
	case RULE_FRAME_POINTER:
	case RULE_ENTRY:
		return step_by_frame_pointer(walk,
					     rule->kind == RULE_ENTRY || walk->by_frame_pointer);
	case RULE_NO_BINARY:
		return stop(walk, STACK_CUT_BINARY);
	default:
		return stop(walk, STACK_CUT_RULE);
	}
}

static inline bool is_signal_frame(const struct walk *walk, const struct rule *rule)
{
	if (rule->kind != RULE_FRAME_POINTER && rule->kind != RULE_NO_BINARY)
		return rule->kind == RULE_SIGNAL;
	const struct frame_ops *ops = walk->arch->frames;
	return ops->is_signal_frame && ops->is_signal_frame(&walk->stack, walk->sp, walk->fp);
}

static void follow(struct walk *walk, uint32_t max_depth, u64_vec *chain)
{
	for (uint32_t depth = 0;; depth++) {
		const struct rule *rule =
			rule_at(walk->unwinder, walk->map, walk->pc, walk->is_return);
		if (depth && (rule->kind == RULE_NOT_CODE || depth >= max_depth)) {
			stop(walk, rule->kind == RULE_NOT_CODE ? STACK_CUT_RULE : STACK_CUT_DEPTH);
			return;
		}
		bool is_signal = is_signal_frame(walk, rule);
		if (!walk->is_return || is_signal || rule->is_signal)
			vec_push(chain, PERF_CONTEXT_USER);
		vec_push(chain, walk->pc);
		if (!(is_signal ? step_over_signal(walk) : step(walk, rule)))
			return;
	}
}

static bool start(struct walk *walk, const struct sample *sample)
{
	const struct sample_regs *regs = &sample->user_regs;
	walk->others.known = regs->mask;
	uint32_t index = 0;
	for (uint64_t rest = regs->mask; rest && index < regs->values.count; rest &= rest - 1)
		walk->others.value[__builtin_ctzll(rest)] = words_get(regs->values, index++);
	if (!enter_interrupted(walk))
		return false;
	walk->stack = (struct stack_copy){ sample->stack.at, walk->sp, sample->stack.left };
	return true;
}

/*
 * A copy is cold, and each step needs the word that the last one read, so a walk would wait for
 * memory at every frame. The last stack's size is a good guess at this one's.
 */
static void prefetch_stack(const struct unwinder *unwinder, struct cursor stack)
{
	size_t span = MIN(MIN(unwinder->last_span + 4 * CACHE_LINE, MOST_PREFETCHED), stack.left);
	for (size_t at = 0; at < span; at += CACHE_LINE)
		__builtin_prefetch(stack.at + at, 0, 2);
}

struct unwind_result unwind(struct unwinder *unwinder, const struct code_map *map,
			    const struct sample *sample, uint32_t max_depth, u64_vec *chain)
{
	prefetch_stack(unwinder, sample->stack);
	struct walk walk = { .unwinder = unwinder, .arch = unwinder->arch, .map = map };
	if (!sample->user_regs.abi || !start(&walk, sample))
		return walk.result;
	size_t length = chain->len;
	max_depth = MIN(max_depth, MOST_UNWOUND_FRAMES);
	if (sample->user_regs.abi == PERF_SAMPLE_REGS_ABI_64) {
		follow(&walk, max_depth, chain);
	} else {
		vec_append(chain, KEY(PERF_CONTEXT_USER, walk.pc), 2);
		stop(&walk, STACK_CUT_RULE);
	}
	if (walk.needs_all_registers) {
		chain->len = length;
		walk.keeps_all_registers = true;
		start(&walk, sample);
		follow(&walk, max_depth, chain);
	}
	unwinder->last_span = walk.sp - walk.stack.start;
	for (unsigned int i = 0; i < walk.result.cut; i++)
		vec_push(chain, PERF_CONTEXT_USER);
	return walk.result;
}

bool unwinder_returns_by_register(struct unwinder *unwinder, const struct code_map *map,
				  uint64_t pc)
{
	const struct rule *rule = rule_at(unwinder, map, pc, false);
	return (rule->kind == RULE_FROM_SP || rule->kind == RULE_FROM_FP) && !rule->return_slot;
}
