#include "util/binary/types/infer.h"

#include "util/binary/types/execute.h"
#include "util/binary/types/implicit.h"
#include "util/binary/types/lookup.h"
#include "util/binary/types/rivals.h"
#include "util/binary/types/seeds.h"
#include "util/binary/types/speculation.h"

enum {
	/* From this round on, what still changes becomes unknown, so that the analysis ends. */
	LAST_PATIENT_ROUND = 24,
	/* Bounds the memory for the states of a huge function, which then has fewer slots. */
	MOST_STATE_WORDS = 1 << 24,
	SPARE_SLOTS = 32, /* for what is pushed */
	WORDS_AT_ONCE = 8,
};

struct inference {
	struct graph graph;
	struct locals locals;
	struct executor executor;
	const struct data_type **returns; /* for each instruction */
	bool *stops;
	struct seeds seeds;
	struct rivals rivals;
	uint32_t *states; /* on entry to each block */
	bool *is_stale;
	unsigned int round;
};

static void inference_release(struct inference *inference)
{
	graph_release(&inference->graph);
	locals_release(&inference->locals);
	executor_release(&inference->executor);
	seeds_release(&inference->seeds);
	rivals_release(&inference->rivals);
	free(inference->returns);
	free(inference->stops);
	free(inference->states);
	free(inference->is_stale);
}

/* Functions that compilers call by themselves, and so do not describe. */
static bool is_known_to_stop(const char *symbol)
{
	static const char *const names[] = {
		"__stack_chk_fail", "_Unwind_Resume", "__cxa_throw",
		"__cxa_rethrow",    "abort",	      "__assert_fail"
	};
	size_t length = strcspn(symbol, "@");
	for (size_t i = 0; i < ARRAY_LEN(names); i++) {
		if (!strncmp(symbol, names[i], length) && !names[i][length])
			return true;
	}
	return false;
}

static void note_callee(struct inference *inference, struct type_reader *reader, uint32_t at,
			Dwarf_Die *callee)
{
	if (dwarf_tag(callee) != DW_TAG_subprogram)
		return;
	inference->returns[at] = type_reader_type_of(reader, callee);
	inference->stops[at] = die_has(callee, DW_AT_noreturn);
}

/* For a call that DWARF has no entry for, as in unoptimised code. */
static void find_callee(struct inference *inference, struct type_reader *reader, uint64_t unit,
			uint32_t at)
{
	uint64_t target = inference->graph.insns.at[at]->target, offset, its_unit;
	const struct symbol *symbol = binary_offset(reader->binary, target, &offset)
					      ? binary_symbol(reader->binary, offset)
					      : nullptr;
	Dwarf_Die callee;
	if (symbol && is_known_to_stop(symbol->name))
		inference->stops[at] = true;
	else if ((symbol && type_reader_symbol(reader, unit, symbol->name, &callee)) ||
		 type_reader_function(reader, target, &its_unit, &callee))
		note_callee(inference, reader, at, &callee);
}

static void find_callees(struct inference *inference, struct type_reader *reader, uint64_t unit)
{
	const struct graph *graph = &inference->graph;
	inference->returns = xcalloc(graph->insns.len, sizeof(*inference->returns));
	inference->stops = xcalloc(graph->insns.len, sizeof(*inference->stops));
	vec_for_each(site, &inference->locals.calls) {
		uint32_t after = graph_first_from(graph, site->return_address);
		if (after && graph->insns.at[after - 1]->flow == FLOW_CALL)
			note_callee(inference, reader, after - 1, &site->callee);
	}
	for (uint32_t at = 0; at < graph->insns.len; at++) {
		const struct insn *insn = graph->insns.at[at];
		if (insn->flow == FLOW_CALL && insn->target && !inference->returns[at])
			find_callee(inference, reader, unit, at);
	}
}

static const struct register_fact *fact_at(const struct inference *inference, uint32_t seed)
{
	return &inference->locals.registers.at[inference->seeds.facts.at[seed].value];
}

static void apply_facts(struct inference *inference, uint32_t at, enum moment moment)
{
	const uint32_t *first = seeds_at(&inference->seeds, at, moment);
	for (uint32_t i = first[0]; i < first[1]; i++)
		executor_declare(&inference->executor, fact_at(inference, i));
}

static void try_reserves(struct inference *inference, uint32_t at)
{
	const uint32_t *first = seeds_at(&inference->seeds, at, IN_RESERVE);
	const struct insn *insn = inference->graph.insns.at[at];
	if (first[0] == first[1] || executor_can_type(&inference->executor, insn))
		return;
	for (uint32_t i = first[1]; i-- > first[0];) {
		if (executor_try_fact(&inference->executor, insn, fact_at(inference, i)))
			return;
	}
}

static uint32_t *state_of(const struct inference *inference, uint32_t block)
{
	return inference->states + (size_t)block * inference->executor.width;
}

static void describe(struct inference *inference, uint32_t at, struct typed_access *ret)
{
	const struct insn *insn = inference->graph.insns.at[at];
	executor_describe(&inference->executor, insn, ret);
	if (ret->type && !ret->storage && rivals_contest(&inference->rivals, at, ret))
		*ret = access_without_type(inference->graph.arch, insn, GAP_PATHS_DISAGREE);
	executor_describe_implicit(&inference->executor, insn,
				   graph_feeds_jump(&inference->graph, at), ret);
}

/* With `accesses`, also describes the block's memory accesses, by instruction. */
static void run_block(struct inference *inference, uint32_t index, struct typed_access *accesses)
{
	struct executor *executor = &inference->executor;
	const struct block *block = &inference->graph.blocks.at[index];
	memcpy(executor->state, state_of(inference, index), executor->width * sizeof(uint32_t));
	for (uint32_t at = block->first; at < block->end; at++) {
		const struct insn *insn = inference->graph.insns.at[at];
		executor_look_from(executor, insn);
		apply_facts(inference, at, BEFORE);
		try_reserves(inference, at);
		if (accesses && insn_touches_memory(insn))
			describe(inference, at, &accesses[at]);
		executor_step(executor, insn, at, inference->returns[at]);
	}
}

/* The first word, from `at` on, in which a state is not the executor's; else the width. */
static uint32_t next_difference(const struct executor *executor, const uint32_t *state, uint32_t at)
{
	while (at + WORDS_AT_ONCE <= executor->width &&
	       !memcmp(state + at, executor->state + at, WORDS_AT_ONCE * sizeof(*state)))
		at += WORDS_AT_ONCE;
	while (at < executor->width && state[at] == executor->state[at])
		at++;
	return at;
}

/* `dead` has the registers that this edge says nothing about. */
static void flow_into(struct inference *inference, const struct block *from, uint32_t index,
		      uint64_t dead)
{
	const struct graph *graph = &inference->graph;
	const struct block *to = &graph->blocks.at[index];
	struct executor *executor = &inference->executor;
	/* What little is known after a landing pad must not spoil the code that it rejoins. */
	if (from->rank >= graph->rooted_at_entry && to->rank < graph->rooted_at_entry)
		return;
	bool loops = to->rank <= from->rank && index != graph->hub;
	uint32_t *state = state_of(inference, index);
	bool is_patient = inference->round <= LAST_PATIENT_ROUND;
	if (to->predecessors <= 1 && !dead && is_patient) {
		size_t size = executor->width * sizeof(*state);
		inference->is_stale[index] |= memcmp(state, executor->state, size) != 0;
		memcpy(state, executor->state, size);
		return;
	}
	for (uint32_t i = 0; (i = next_difference(executor, state, i)) < executor->width; i++) {
		uint32_t joined = executor->state[i];
		if (i < STATE_REGISTERS && dead & REG_BIT(i))
			continue;
		if (to->predecessors > 1 && state[i]) {
			struct value value =
				value_join(&executor->view, executor_value(executor, state[i]),
					   executor_value(executor, joined), loops);
			joined = executor_intern(executor, value);
		}
		if (joined != state[i] && !is_patient)
			joined = executor->unknown;
		inference->is_stale[index] |= joined != state[i];
		state[i] = joined;
	}
}

static void flow_from(struct inference *inference, uint32_t index)
{
	const struct graph *graph = &inference->graph;
	const struct block *block = &graph->blocks.at[index];
	if (index == graph->hub) {
		vec_for_each(target, &graph->cases)
			flow_into(inference, block, *target, 0);
		return;
	}
	if (block->target != NO_BLOCK)
		flow_into(inference, block, block->target, 0);
	if (block->next == NO_BLOCK)
		return;
	apply_facts(inference, block->end - 1, AFTER);
	const struct insn_abi *abi = &inference->executor.arch->insn->abi;
	bool after_call = graph->insns.at[block->end - 1]->flow == FLOW_CALL &&
			  graph->blocks.at[block->next].predecessors > 1;
	flow_into(inference, block, block->next,
		  after_call ? abi->call_clobbers & ~REG_BIT(abi->result) : 0);
}

static void start_at(struct inference *inference, uint32_t block, struct value sp)
{
	struct executor *executor = &inference->executor;
	executor_reset(executor, sp);
	memcpy(state_of(inference, block), executor->state, executor->width * sizeof(uint32_t));
	inference->is_stale[block] = true;
}

static void solve(struct inference *inference)
{
	const struct graph *graph = &inference->graph;
	const struct insn_abi *abi = &inference->executor.arch->insn->abi;
	inference->states =
		xcalloc(graph->blocks.len, inference->executor.width * sizeof(uint32_t));
	inference->is_stale = xcalloc(graph->blocks.len, sizeof(*inference->is_stale));
	start_at(inference, graph->order.at[0], value_at(VALUE_FRAME, -abi->return_address_size));
	vec_for_each(root, &graph->cases) {
		if (graph->blocks.at[*root].is_root)
			start_at(inference, *root,
				 (struct value){ .kind = VALUE_FRAME, .symbol = UINT32_MAX });
	}
	for (bool ran = true; ran; inference->round++) {
		ran = false;
		vec_for_each(block, &graph->order) {
			if (!inference->is_stale[*block])
				continue;
			inference->is_stale[*block] = false;
			run_block(inference, *block, nullptr);
			flow_from(inference, *block);
			ran = true;
		}
	}
}

/*
 * How many stack slots to allow for: one for each word that is stored, but no more than twice the
 * different places, since the stack pointer seldom moves.
 */
static uint32_t count_slots(const struct graph *graph, const struct arch *arch)
{
	AUTO(keymap_release) struct keymap places = KEYMAP(2, 0);
	uint32_t stores = 0, apart = 0;
	vec_for_each(insn, &graph->insns) {
		const struct insn_access *access = &(*insn)->access;
		if (!(access->flags & ACCESS_STORE) ||
		    (access->address.base != arch->sp && access->address.base != arch->fp))
			continue;
		uint32_t words = access->flags & ACCESS_PAIR ? 2 : 1, known = places.len;
		stores += words;
		if (keymap_add(&places, KEY(access->address.base, access->address.displacement)) ==
		    known)
			apart += words;
	}
	return MIN(MIN(stores, 2 * apart + SPARE_SLOTS), MOST_STATE_WORDS / graph->blocks.len);
}

struct typed_access access_without_type(const struct arch *arch, const struct insn *insn,
					enum type_gap otherwise)
{
	const struct insn_access *access = &insn->access;
	if (!insn_touches_memory(insn))
		return (struct typed_access){ .gap = GAP_NO_ACCESS };
	bool on_stack = access->flags & ACCESS_STACK || access->address.base == arch->sp;
	return (struct typed_access){
		.gap = on_stack ? GAP_STACK : otherwise,
		.storage = on_stack ? STORAGE_STACK : STORAGE_UNKNOWN,
		.size = access->size,
		.reads = access->flags & ACCESS_LOAD,
		.writes = access->flags & ACCESS_STORE,
	};
}

/*
 * clang places variables from the stack pointer as it is in the function's body. While a frame is
 * being built or taken down, the registers that are saved only seem to lie in them.
 */
static void disown_saves(const struct graph *graph, const struct block *block,
			 struct typed_access *accesses)
{
	bool leaves = block->next == NO_BLOCK && block->target == NO_BLOCK;
	uint32_t built = block->first, taken_down = block->end;
	bool has_called = false;
	for (uint32_t at = block->first; at < block->end; at++) {
		if (graph->insns.at[at]->flow == FLOW_CALL) {
			has_called = true;
			taken_down = block->end;
		} else if (graph_stack_step(graph, at) < 0 && !has_called) {
			built = at + 1;
		} else if (graph_stack_step(graph, at) > 0 && leaves) {
			taken_down = MIN(taken_down, at);
		}
	}
	for (uint32_t at = block->first; at < block->end; at++) {
		const struct insn *insn = graph->insns.at[at];
		if ((at < built || at >= taken_down) &&
		    insn->access.address.base == graph->arch->sp)
			accesses[at] = access_without_type(graph->arch, insn, GAP_STACK);
	}
}

static void collect(struct inference *inference, inferred_access_vec *ret)
{
	const struct graph *graph = &inference->graph;
	AUTO_FREE struct typed_access *accesses = xcalloc(graph->insns.len, sizeof(*accesses));
	for (size_t at = 0; at < graph->insns.len; at++)
		accesses[at] = access_without_type(inference->executor.arch, graph->insns.at[at],
						   GAP_NO_VARIABLE);
	vec_for_each(block, &graph->order) {
		run_block(inference, *block, accesses);
		disown_saves(graph, &graph->blocks.at[*block], accesses);
	}
	for (size_t at = 0; at < graph->insns.len; at++) {
		if (accesses[at].gap != GAP_NO_ACCESS)
			vec_push(ret, (struct inferred_access){ graph->insns.at[at]->address,
								accesses[at] });
	}
}

static void describe_assembly(struct type_reader *reader, const struct graph *graph,
			      const char *name, inferred_access_vec *ret)
{
	bool takes_strings = name && is_string_routine(name);
	vec_for_each(insn, &graph->insns) {
		struct typed_access access = access_without_type(graph->arch, *insn, GAP_ASSEMBLY);
		if (takes_strings && access.gap == GAP_ASSEMBLY)
			implicit_string(reader, *insn, &access);
		if (access.gap != GAP_NO_ACCESS)
			vec_push(ret, (struct inferred_access){ (*insn)->address, access });
	}
}

void infer_function(struct type_reader *reader, uint64_t unit, Dwarf_Die *function,
		    const struct code *decoded, inferred_access_vec *accesses)
{
	const struct arch *arch = decoded->arch;
	AUTO(inference_release) struct inference inference = {};
	AUTO_VEC span_vec spans = {};
	die_spans(function, &spans);
	uint64_t entry = die_entry(function);
	if (!graph_decode(&inference.graph, reader->binary, decoded, &spans) ||
	    graph_find(&inference.graph, entry) == CODE_NO_INDEX)
		return;
	if (die_unit_language(function) == DW_LANG_Mips_Assembler) {
		describe_assembly(reader, &inference.graph, dwarf_diename(function), accesses);
		return;
	}
	locals_read(&inference.locals, reader, arch, function, entry);
	find_callees(&inference, reader, unit);
	graph_link(&inference.graph, graph_find(&inference.graph, entry), inference.stops);
	speculation_add_facts(&inference.locals, reader, &inference.graph);
	struct viewpoint view = { reader, unit, binary_linkage(reader->binary), &inference.locals };
	executor_init(&inference.executor, arch, view, count_slots(&inference.graph, arch));
	seeds_place(&inference.seeds, &inference.graph, &inference.locals);
	rivals_find(&inference.rivals, &inference.seeds, &inference.graph, &inference.locals);
	solve(&inference);
	collect(&inference, accesses);
}
