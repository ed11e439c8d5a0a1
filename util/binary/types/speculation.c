#include "util/binary/types/speculation.h"

enum {
	MOST_SPECULATIONS = 64, /* in a function: each one searches its unit */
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

static const struct insn_compare *last_compare(const struct graph *graph, const struct block *block)
{
	for (uint32_t at = block->end; at-- > block->first;)
		if (graph->insns.at[at]->traits & INSN_SETS_FLAGS)
			return &graph->insns.at[at]->compare;
	return nullptr;
}

/* The instructions that a wrong guess runs, up to its call. */
struct fallback {
	uint32_t first, call;
};

/* False unless the other way from `guard` calls through a register that it compared. */
static bool find_fallback(const struct graph *graph, const struct block *guard,
			  uint32_t right_guess, struct fallback *ret)
{
	uint32_t wrong_guess = guard->target == right_guess ? guard->next : guard->target;
	const struct insn_compare *compare = last_compare(graph, guard);
	if (wrong_guess == NO_BLOCK || !compare || compare->masks ||
	    compare->size != sizeof(uint64_t))
		return false;
	const struct block *block = &graph->blocks.at[wrong_guess];
	uint64_t written = 0;
	for (uint32_t at = block->first; at < block->end; at++) {
		const struct insn *insn = graph->insns.at[at];
		uint8_t reg = insn->target_reg;
		*ret = (struct fallback){ block->first, at };
		if (insn->flow != FLOW_NEXT)
			return !insn->target && reg != ARCH_NO_REG && !(written & REG_BIT(reg)) &&
			       (reg == compare->left || reg == compare->right);
		written |= insn->writes;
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

/* A clone, such as f.isra.0, takes other arguments than the function. */
static bool is_clone(struct binary *binary, uint64_t entry)
{
	uint64_t offset;
	const struct symbol *symbol =
		binary_offset(binary, entry, &offset) ? binary_symbol(binary, offset) : nullptr;
	return !symbol || strchr(symbol->name, '.');
}

static bool find_own_copy(struct binary *binary, Dwarf_Die *inlined, Dwarf_Die *ret,
			  uint64_t *entry)
{
	Dwarf_Die origin, unit, its_origin;
	if (!die_follow(inlined, DW_AT_abstract_origin, &origin) ||
	    !dwarf_diecu(inlined, &unit, nullptr, nullptr))
		return false;
	die_for_each_child(child, &unit)
	{
		if (dwarf_tag(&child) != DW_TAG_subprogram ||
		    !dwarf_hasattr(&child, DW_AT_abstract_origin) ||
		    !die_follow(&child, DW_AT_abstract_origin, &its_origin) ||
		    DIE_KEY(&its_origin) != DIE_KEY(&origin))
			continue;
		*entry = die_entry(&child);
		*ret = child;
		if (*entry && !is_clone(binary, *entry))
			return true;
	}
	return false;
}

static void borrow_facts(struct locals *locals, struct type_reader *reader,
			 const struct graph *graph, Dwarf_Die *inlined, uint64_t start,
			 struct fallback fallback)
{
	Dwarf_Die copy;
	uint64_t entry;
	if (!find_own_copy(reader->binary, inlined, &copy, &entry))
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
