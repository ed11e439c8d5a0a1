#include "util/binary/types/graph.h"

static int compare_spans(const void *left, const void *right)
{
	return COMPARE(((const struct span *)left)->start, ((const struct span *)right)->start);
}

bool graph_decode(struct graph *graph, struct binary *binary, const struct code *decoded,
		  span_vec *spans)
{
	graph->arch = decoded->arch;
	vec_sort(spans, compare_spans);
	uint64_t end = 0, bytes = 0;
	vec_for_each(span, spans) {
		bytes += span->end - span->start;
		if (span->start < end || bytes > CODE_MOST_BYTES)
			return false;
		const struct code *code = decoded;
		uint64_t size = span->end - span->start;
		if (!code->insns || code->address != span->start || code->size != size)
			code = *vec_push(&graph->codes,
					 binary_decode_range(binary, span->start, size));
		if (!code)
			return false;
		for (uint32_t i = 0; i < code->count; i++)
			vec_push(&graph->insns, &code->insns[i]);
		end = span->end;
	}
	return graph->insns.len;
}

uint32_t graph_first_from(const struct graph *graph, uint64_t address)
{
	return PARTITION_POINT(graph->insns.len, i, graph->insns.at[i]->address < address);
}

uint32_t graph_find(const struct graph *graph, uint64_t address)
{
	uint32_t at = graph_first_from(graph, address);
	return at < graph->insns.len && graph->insns.at[at]->address == address ? at
										: CODE_NO_INDEX;
}

int64_t graph_stack_step(const struct graph *graph, uint32_t at)
{
	const struct insn_effect *effects = graph->insns.at[at]->effects;
	for (int i = 0; i < INSN_MOST_EFFECTS; i++) {
		if (effects[i].op == OP_SUM && effects[i].dest == graph->arch->sp)
			return effects[i].sum.displacement;
	}
	return 0;
}

bool graph_feeds_jump(const struct graph *graph, uint32_t at)
{
	uint32_t last = graph->blocks.at[graph->block_of[at]].end - 1;
	const struct insn *jump = graph->insns.at[last];
	if (jump->flow != FLOW_JUMP || jump->target)
		return false;
	if (jump->target_reg == ARCH_NO_REG)
		return at == last;
	uint64_t sources = REG_BIT(jump->target_reg);
	for (uint32_t i = last; i > at + 1; i--) {
		const struct insn *insn = graph->insns.at[i - 1];
		const struct insn_effect *effect = insn->effects;
		bool is_step = effect->op == OP_SUM && sources & REG_BIT(effect->dest);
		sources = (sources & ~insn->writes) | (is_step ? insn_sum_regs(&effect->sum) : 0);
	}
	return sources & graph->insns.at[at]->writes;
}

static bool goes_on(const struct graph *graph, uint32_t at, const bool *stops)
{
	const struct insn *insn = graph->insns.at[at];
	return insn_falls_through(insn) && !stops[at] && at + 1 < graph->insns.len &&
	       graph->insns.at[at + 1]->address == insn->address + insn->length;
}

static uint32_t target_of(const struct graph *graph, const struct insn *insn)
{
	bool jumps = insn->flow == FLOW_JUMP || insn->flow == FLOW_BRANCH;
	return jumps && insn->target ? graph_find(graph, insn->target) : CODE_NO_INDEX;
}

static void split_blocks(struct graph *graph, uint32_t entry, const bool *stops)
{
	size_t count = graph->insns.len;
	AUTO_FREE bool *starts = xcalloc(count + 1, sizeof(*starts));
	starts[0] = starts[entry] = true;
	for (uint32_t i = 0; i < count; i++) {
		uint32_t target = target_of(graph, graph->insns.at[i]);
		if (target != CODE_NO_INDEX)
			starts[target] = true;
		starts[i + 1] |=
			!goes_on(graph, i, stops) || graph->insns.at[i]->flow == FLOW_BRANCH;
	}
	graph->block_of = xcalloc(count, sizeof(*graph->block_of));
	const struct block unlinked = { .next = NO_BLOCK, .target = NO_BLOCK, .rank = NO_BLOCK };
	for (uint32_t i = 0; i < count; i++) {
		if (starts[i])
			vec_push(&graph->blocks, unlinked)->first = i;
		vec_last(&graph->blocks)->end = i + 1;
		graph->block_of[i] = graph->blocks.len - 1;
	}
	graph->hub = graph->blocks.len;
	vec_push(&graph->blocks, unlinked);
}

/* For a block that ends in an indirect jump: it is through a global, or follows an epilogue. */
static bool ends_in_tail_call(const struct graph *graph, const struct block *block)
{
	const struct insn *jump = graph->insns.at[block->end - 1];
	if (insn_touches_memory(jump) && jump->access.address.origin == ORIGIN_PC)
		return true;
	for (uint32_t i = block->end; i-- > block->first;) {
		if (graph_stack_step(graph, i))
			return graph_stack_step(graph, i) > 0;
	}
	return false;
}

static void join_blocks(struct graph *graph, const bool *stops)
{
	for (uint32_t i = 0; i < graph->hub; i++) {
		struct block *block = &graph->blocks.at[i];
		const struct insn *last = graph->insns.at[block->end - 1];
		uint32_t target = target_of(graph, last);
		if (goes_on(graph, block->end - 1, stops))
			block->next = i + 1;
		if (target != CODE_NO_INDEX)
			block->target = graph->block_of[target];
		else if (last->flow == FLOW_JUMP && !last->target &&
			 !ends_in_tail_call(graph, block))
			block->target = graph->hub;
	}
}

static bool is_padding(const struct graph *graph, const struct block *block)
{
	for (uint32_t i = block->first; i < block->end; i++) {
		if (!(graph->insns.at[i]->traits & INSN_PADDING))
			return false;
	}
	return true;
}

/* The block's successor with this number, which may be NO_BLOCK. False after the last. */
static bool successor(const struct graph *graph, uint32_t block, uint32_t number, uint32_t *ret)
{
	if (number >= (block == graph->hub ? graph->cases.len : 2))
		return false;
	*ret = block == graph->hub ? graph->cases.at[number]
	       : number		   ? graph->blocks.at[block].next
				   : graph->blocks.at[block].target;
	return true;
}

/* Appends, in reverse postorder, the blocks that a root reaches and that have no rank yet. */
static void rank_from(struct graph *graph, uint32_t root)
{
	struct visit {
		uint32_t block, done;
	};
	AUTO_VEC VEC(struct visit) path = {};
	AUTO_VEC u32_vec finished = {};
	graph->blocks.at[root].rank = 0;
	vec_push(&path, (struct visit){ root });
	while (path.len) {
		struct visit *visit = vec_last(&path);
		uint32_t next;
		if (!successor(graph, visit->block, visit->done++, &next)) {
			vec_push(&finished, visit->block);
			path.len--;
		} else if (next != NO_BLOCK) {
			graph->blocks.at[next].predecessors++;
			if (graph->blocks.at[next].rank != NO_BLOCK)
				continue;
			graph->blocks.at[next].rank = 0;
			vec_push(&path, (struct visit){ next });
		}
	}
	for (size_t i = finished.len; i--;) {
		graph->blocks.at[finished.at[i]].rank = graph->order.len;
		vec_push(&graph->order, finished.at[i]);
	}
}

/* Lists blocks from which all the unranked ones are reached, those with no edge to them first. */
static void find_cases(struct graph *graph)
{
	AUTO_FREE bool *is_entered = xcalloc(graph->blocks.len, sizeof(*is_entered));
	for (uint32_t i = 0; i < graph->hub; i++) {
		const struct block *block = &graph->blocks.at[i];
		if (block->target != NO_BLOCK)
			is_entered[block->target] = true;
		if (block->next != NO_BLOCK && !is_padding(graph, block))
			is_entered[block->next] = true;
	}
	AUTO_VEC u32_vec cases = {};
	for (int entered = 0; entered < 2; entered++) {
		for (uint32_t i = 0; i < graph->hub; i++) {
			const struct block *block = &graph->blocks.at[i];
			if (block->rank == NO_BLOCK && is_entered[i] == entered &&
			    !is_padding(graph, block)) {
				vec_push(&cases, i);
				rank_from(graph, i);
			}
		}
	}
	vec_append(&graph->cases, cases.at, cases.len);
}

void graph_link(struct graph *graph, uint32_t entry, const bool *stops)
{
	split_blocks(graph, entry, stops);
	join_blocks(graph, stops);
	uint32_t first = graph->block_of[entry];
	rank_from(graph, first);
	find_cases(graph);

	graph->order.len = 0;
	vec_for_each(block, &graph->blocks) {
		block->rank = NO_BLOCK;
		block->predecessors = 0;
	}
	graph->blocks.at[first].predecessors = 1;
	rank_from(graph, first);
	graph->rooted_at_entry = graph->order.len;
	vec_for_each(root, &graph->cases) {
		if (graph->blocks.at[*root].rank == NO_BLOCK) {
			graph->blocks.at[*root].is_root = true;
			graph->blocks.at[*root].predecessors = 1;
			rank_from(graph, *root);
		}
	}
}

void graph_release(struct graph *graph)
{
	vec_for_each(code, &graph->codes)
		code_free(*code);
	vec_release(&graph->codes);
	vec_release(&graph->insns);
	vec_release(&graph->blocks);
	vec_release(&graph->order);
	vec_release(&graph->cases);
	free(graph->block_of);
}
