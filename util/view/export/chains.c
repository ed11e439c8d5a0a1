#include "util/view/export/chains.h"

#include "util/base/sort.h"

/* A stretch of the order whose chains agree in their first `depth` items. */
struct run {
	size_t first, count;
	uint32_t depth;
};

typedef VEC(struct run) run_vec;

void chains_close(struct chains *chains, uint64_t samples, uint64_t period)
{
	vec_push(chains, (struct chain){ chains->closed, chains->items.len - chains->closed,
					 samples, period });
	chains->closed = chains->items.len;
}

/* The number of items from `depth` on that all of the chains have in common. */
static uint32_t common_items(const struct chains *chains, const struct ranked *order,
			     struct run run)
{
	const struct chain *first = &chains->at[order->value];
	const uint32_t *model = chain_items(chains, first);
	uint32_t end = first->len;
	for (size_t i = 1; i < run.count && end > run.depth; i++) {
		const struct chain *chain = &chains->at[order[i].value];
		const uint32_t *items = chain_items(chains, chain);
		uint32_t same = run.depth;
		while (same < MIN(end, chain->len) && items[same] == model[same])
			same++;
		end = same;
	}
	return end - run.depth;
}

/* Sorts a run by the first item that tells any apart. A key of 0 marks a chain that has ended. */
static void split(const struct chains *chains, struct ranked *order, struct run run, run_vec *runs)
{
	order += run.first;
	run.depth += common_items(chains, order, run);
	for (size_t i = 0; i < run.count; i++) {
		const struct chain *chain = &chains->at[order[i].value];
		order[i].key =
			run.depth < chain->len ? chain_items(chains, chain)[run.depth] + 1ULL : 0;
	}
	sort_ranked(order, run.count);
	for (size_t first = 0, end = 0; first < run.count; first = end) {
		while (end < run.count && order[end].key == order[first].key)
			end++;
		if (!order[first].key)
			order[first].key = 1; /* those that stay 0 equal the chain before them */
		else if (end - first > 1)
			vec_push(runs,
				 (struct run){ run.first + first, end - first, run.depth + 1 });
	}
}

void chains_sort(struct chains *chains)
{
	size_t count = chains->len;
	if (count < 2)
		return;
	AUTO_FREE struct ranked *order = xreallocarray(nullptr, count, sizeof(*order));
	for (size_t i = 0; i < count; i++)
		order[i].value = i;
	AUTO_VEC run_vec runs = {};
	vec_push(&runs, (struct run){ 0, count });
	while (runs.len)
		split(chains, order, runs.at[--runs.len], &runs);

	AUTO_FREE struct chain *unsorted = STEAL(chains->at);
	chains->len = chains->cap = 0;
	vec_reserve(chains, count);
	for (size_t i = 0; i < count; i++) {
		const struct chain *chain = &unsorted[order[i].value];
		if (!i || order[i].key) {
			vec_push(chains, *chain);
		} else {
			vec_last(chains)->samples += chain->samples;
			vec_last(chains)->period += chain->period;
		}
	}
}

void chains_release(struct chains *chains)
{
	vec_release(chains);
	vec_release(&chains->items);
}
