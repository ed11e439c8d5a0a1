#include "util/binary/types/speculation.h"

#include "util/binary/types/lookup.h"

enum {
	MOST_SPECULATIONS = 64, /* in a function */
	GUESS_REACH = 256,	/* instructions before a comparison, which may be inside a loop */
};

/* The block that runs if a block's last instruction finds two values equal, or NO_BLOCK. */
static uint32_t when_equal(const struct graph *graph, const struct block *block)
{
	const struct insn_ops *ops = graph->arch->insn;
	const struct insn *branch = graph->insns.at[block->end - 1];
	if (branch->flow != FLOW_BRANCH || branch->condition != CONDITION_FLAGS)
		return NO_BLOCK;
	static const struct insn_flags outcomes[] = { { .zero = true },
						      {},
						      { .negative = true, .borrow = true } };
	bool taken[ARRAY_LEN(outcomes)];
	for (size_t i = 0; i < ARRAY_LEN(outcomes); i++)
		taken[i] = ops->flags_satisfy(ops->flags_register(outcomes[i], false),
					      branch->condition_code);
	if (taken[0] == taken[1] || taken[0] == taken[2])
		return NO_BLOCK;
	return taken[0] ? block->target : block->next;
}

static uint32_t last_compare(const struct graph *graph, const struct block *block)
{
	for (uint32_t at = block->end; at-- > block->first;)
		if (graph->insns.at[at]->traits & INSN_SETS_FLAGS)
			return at;
	return CODE_NO_INDEX;
}

/* The constant that was last put into a register, going back by address; else 0. */
static uint64_t constant_before(const struct graph *graph, uint32_t end, uint8_t reg)
{
	uint64_t value = 0;
	for (uint32_t at = end; at-- && end - at <= GUESS_REACH;) {
		const struct insn *insn = graph->insns.at[at];
		const struct insn_effect *effect = insn->effects;
		if (!(insn->writes & REG_BIT(reg)))
			continue;
		if (effect->op != OP_SUM || effect->dest != reg ||
		    effect->sum.index != ARCH_NO_REG || effect->sum.origin > ORIGIN_PC)
			break;
		value += effect->sum.displacement;
		reg = effect->sum.base;
		if (reg == ARCH_NO_REG)
			return value;
	}
	return 0;
}

/* The instructions that a wrong guess runs, up to its call. */
struct fallback {
	uint32_t first, call;
	uint64_t guess; /* the function that the pointer was compared with */
};

/* False unless the other way from `guard` calls through a register that it compared. */
static bool find_fallback(const struct graph *graph, const struct block *guard,
			  uint32_t right_guess, struct fallback *ret)
{
	uint32_t wrong_guess = guard->target == right_guess ? guard->next : guard->target;
	uint32_t compared = last_compare(graph, guard);
	if (wrong_guess == NO_BLOCK || compared == CODE_NO_INDEX)
		return false;
	const struct insn_compare *compare = &graph->insns.at[compared]->compare;
	if (compare->masks || compare->size != sizeof(uint64_t))
		return false;
	const struct block *block = &graph->blocks.at[wrong_guess];
	uint64_t written = 0;
	for (uint32_t at = block->first; at < block->end; at++) {
		const struct insn *insn = graph->insns.at[at];
		if (insn->flow == FLOW_NEXT) {
			written |= insn->writes;
			continue;
		}
		uint8_t reg = insn->target_reg;
		if (insn->target || reg == ARCH_NO_REG || written & REG_BIT(reg) ||
		    (reg != compare->left && reg != compare->right))
			return false;
		uint8_t other = reg == compare->left ? compare->right : compare->left;
		*ret = (struct fallback){ block->first, at,
					  other == ARCH_NO_REG
						  ? (uint64_t)compare->constant
						  : constant_before(graph, compared, other) };
		return ret->guess;
	}
	return false;
}

/* Turns a fact about an argument of the call into one about the start of the fallback. */
static bool trace_argument(const struct graph *graph, struct fallback fallback,
			   struct register_fact *fact)
{
	for (uint32_t at = fallback.call; at-- > fallback.first;) {
		const struct insn *insn = graph->insns.at[at];
		if (insn->writes & REG_BIT(fact->reg) && !fact_before_copy(insn, fact))
			return false;
	}
	return fact->reg != graph->arch->sp;
}

/* Whether the code at `entry` is the inlined function itself, and no thunk or other function. */
static bool find_own_copy(struct type_reader *reader, Dwarf_Die *inlined, uint64_t entry,
			  Dwarf_Die *ret)
{
	uint64_t unit;
	Dwarf_Die origin, its_origin;
	return type_reader_function(reader, entry, &unit, ret) && die_entry(ret) == entry &&
	       die_follow(inlined, DW_AT_abstract_origin, &origin) &&
	       die_follow(ret, DW_AT_abstract_origin, &its_origin) &&
	       DIE_KEY(&its_origin) == DIE_KEY(&origin);
}

static void borrow_facts(struct locals *locals, struct type_reader *reader,
			 const struct graph *graph, Dwarf_Die *inlined, uint64_t start,
			 struct fallback fallback)
{
	Dwarf_Die copy;
	uint64_t entry = fallback.guess;
	if (!find_own_copy(reader, inlined, entry, &copy))
		return;
	AUTO(locals_release) struct locals own = {};
	locals_read(&own, reader, graph->arch, &copy, entry);
	vec_for_each(fact, &own.registers) {
		if (fact->span.start != entry || !trace_argument(graph, fallback, fact))
			continue;
		fact->span = (struct span){ start, start + 1 };
		fact->owner = DIE_KEY(inlined);
		vec_push(&locals->registers, *fact);
	}
}

/* The inlined call, if any, that a block starts with. The outermost comes first. */
static Dwarf_Die *placeless_in(struct locals *locals, const struct graph *graph,
			       const struct block *block)
{
	uint64_t first = graph->insns.at[block->first]->address;
	uint64_t last = graph->insns.at[block->end - 1]->address;
	vec_for_each(call, &locals->placeless)
		if (call->entry >= first && call->entry <= last)
			return &call->scope;
	return nullptr;
}

void speculation_add_facts(struct locals *locals, struct type_reader *reader,
			   const struct graph *graph)
{
	unsigned int left = locals->placeless.len ? MOST_SPECULATIONS : 0;
	for (uint32_t i = 0; left && i < graph->blocks.len; i++) {
		const struct block *guard = &graph->blocks.at[i];
		uint32_t index = guard->end > guard->first ? when_equal(graph, guard) : NO_BLOCK;
		if (index == NO_BLOCK || graph->blocks.at[index].predecessors != 1)
			continue;
		struct fallback fallback;
		if (!find_fallback(graph, guard, index, &fallback))
			continue;
		left--;
		const struct block *block = &graph->blocks.at[index];
		Dwarf_Die *inlined = placeless_in(locals, graph, block);
		if (inlined)
			borrow_facts(locals, reader, graph, inlined,
				     graph->insns.at[block->first]->address, fallback);
	}
}
