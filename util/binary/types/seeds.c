#include "util/binary/types/seeds.h"

enum {
	RESERVE_REACH = 32, /* instructions */
};

struct placing {
	struct seeds *seeds;
	const struct graph *graph;
	struct locals *locals;
};

static void add_seed(struct placing *placing, uint32_t at, enum moment moment, size_t fact)
{
	/* Of two facts that conflict, the later to begin wins; a derived one never does. */
	const struct register_fact *added = &placing->locals->registers.at[fact];
	uint64_t began = MIN(added->span.start - placing->graph->insns.at[0]->address, INT32_MAX);
	uint64_t key =
		(uint64_t)(at * MOMENTS + moment) << 32 | (uint64_t)added->is_derived << 31 | began;
	vec_push(&placing->seeds->facts, (struct ranked){ key, fact });
}

static bool may_change(const struct insn *insn, uint8_t reg)
{
	return insn->writes & REG_BIT(reg) || insn->flow == FLOW_CALL;
}

/* Whether a register holds at one instruction what it held at the one before. */
static bool carries_over(const struct graph *graph, uint32_t at, uint8_t reg)
{
	return at && at < graph->insns.len && graph->block_of[at] == graph->block_of[at - 1] &&
	       !may_change(graph->insns.at[at - 1], reg);
}

static void place_reserve(struct placing *placing, size_t index, uint32_t at)
{
	const struct insn *insn = placing->graph->insns.at[at];
	if (insn_touches_memory(insn) &&
	    insn->access.address.base == placing->locals->registers.at[index].reg)
		add_seed(placing, at, IN_RESERVE, index);
}

/* A fact is true of a value for as long as a register holds it, before its span and after. */
static void place_reserves(struct placing *placing, size_t index, uint32_t first, uint32_t last)
{
	const struct graph *graph = placing->graph;
	struct register_fact fact = placing->locals->registers.at[index];
	for (int reach = 0; reach < RESERVE_REACH && carries_over(graph, last + 1, fact.reg);
	     reach++)
		last++;
	for (uint32_t at = first; at <= last; at++)
		place_reserve(placing, index, at);
	uint32_t start = graph->blocks.at[graph->block_of[first]].first;
	for (uint32_t at = first; at > start && first - at < RESERVE_REACH; at--) {
		if (!carries_over(graph, at, fact.reg)) {
			if (!fact_before_copy(graph->insns.at[at - 1], &fact) ||
			    fact.reg == placing->graph->arch->sp)
				return;
			index = placing->locals->registers.len;
			vec_push(&placing->locals->registers, fact);
		}
		place_reserve(placing, index, at - 1);
	}
}

static void place_momentary_fact(struct placing *placing, size_t index, uint32_t at)
{
	const struct graph *graph = placing->graph;
	const struct block *block = &graph->blocks.at[graph->block_of[at]];
	/* At a label, it may describe the end of the code before the label. */
	if (block->first != at || !block->rank) {
		add_seed(placing, at, BEFORE, index);
		place_reserves(placing, index, at, at);
	} else if (at && block[-1].next != NO_BLOCK) {
		add_seed(placing, at - 1, AFTER, index);
	}
}

/* A fact is applied only where the flow might not already carry it. */
static void place_fact(struct placing *placing, size_t index)
{
	const struct graph *graph = placing->graph;
	const struct register_fact *fact = &placing->locals->registers.at[index];
	uint32_t first = graph_first_from(graph, fact->span.start), at = first;
	for (; at < graph->insns.len && graph->insns.at[at]->address < fact->span.end; at++) {
		if (at == first || !carries_over(graph, at, fact->reg))
			add_seed(placing, at, BEFORE, index);
	}
	if (at > first)
		place_reserves(placing, index, first, at - 1);
	else if (graph_find(graph, fact->span.start) == first)
		place_momentary_fact(placing, index, first);
}

void seeds_place(struct seeds *seeds, const struct graph *graph, struct locals *locals)
{
	struct placing placing = { seeds, graph, locals };
	size_t declared = locals->registers.len;
	for (size_t i = 0; i < declared; i++)
		place_fact(&placing, i);
	sort_ranked(seeds->facts.at, seeds->facts.len);
	size_t places = graph->insns.len * MOMENTS;
	seeds->first = xcalloc(places + 1, sizeof(*seeds->first));
	vec_for_each(seed, &seeds->facts)
		seeds->first[(seed->key >> 32) + 1]++;
	for (size_t i = 0; i < places; i++)
		seeds->first[i + 1] += seeds->first[i];
}

void seeds_release(struct seeds *seeds)
{
	vec_release(&seeds->facts);
	free(seeds->first);
}
