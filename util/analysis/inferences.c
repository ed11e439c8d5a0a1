#include "util/analysis/inferences.h"

#include "util/base/sort.h"

/* What belongs to no known network comes last. */
static struct network_times *network_of(struct inference_times *times, uint32_t network)
{
	return &times->at[MIN(network, times->len - 1)];
}

static void add_latencies(struct inference_times *times, const armnn_span_vec *inferences)
{
	AUTO_FREE struct ranked *sorted = xcalloc(inferences->len, sizeof(*sorted));
	for (size_t i = 0; i < inferences->len; i++) {
		const struct armnn_span *span = &inferences->at[i];
		struct network_times *network = network_of(times, span->network);
		sorted[i] = (struct ranked){ span->end - span->start, span->network };
		if (!network->inferences++)
			network->first = sorted[i].key;
		network->total += sorted[i].key;
	}
	sort_ranked(sorted, inferences->len);
	AUTO_FREE uint64_t *ranks = xcalloc(times->len, sizeof(*ranks));
	for (size_t i = 0; i < inferences->len; i++) {
		struct network_times *network = network_of(times, sorted[i].value);
		uint64_t rank = ++ranks[network - times->at];
		if (rank == howmany(network->inferences, 2))
			network->median = sorted[i].key;
		if (rank == howmany(network->inferences * 99, 100))
			network->p99 = sorted[i].key;
		network->most = sorted[i].key;
	}
}

static int compare_layers(const void *a, const void *b)
{
	const struct layer_times *left = a, *right = b;
	return COMPARE(right->total, left->total) ?: COMPARE(left->layer, right->layer);
}

static void add_layers(struct inference_times *times, const struct armnn_timeline *timeline)
{
	AUTO(keymap_release) struct keymap rows = KEYMAP(2, 1);
	vec_for_each(span, &timeline->executions) {
		/* A layer's share is of whole inferences, so only its runs in those count. */
		if (span->inference == ARMNN_NONE)
			continue;
		struct network_times *network = network_of(times, span->network);
		uint64_t *row = keymap_at(&rows, KEY(span->network, span->layer));
		if (!*row) {
			vec_push(&network->layers,
				 (struct layer_times){ span->layer, .least = UINT64_MAX });
			*row = network->layers.len;
		}
		struct layer_times *layer = &network->layers.at[*row - 1];
		uint64_t duration = span->end - span->start;
		layer->runs++;
		layer->total += duration;
		layer->least = MIN(layer->least, duration);
		layer->most = MAX(layer->most, duration);
		layer->share =
			network->total ? 100.0 * (double)layer->total / (double)network->total : 0;
	}
	vec_for_each(network, times)
		vec_sort(&network->layers, compare_layers);
}

void inference_times_find(struct inference_times *times, const struct armnn_timeline *timeline)
{
	*times = (struct inference_times){};
	for (uint32_t network = 0; network < timeline->networks; network++)
		vec_push(times, (struct network_times){ network });
	vec_push(times, (struct network_times){ ARMNN_NONE });
	add_latencies(times, &timeline->inferences);
	add_layers(times, timeline);
	if (!vec_last(times)->inferences)
		times->len--;
}

void inference_times_release(struct inference_times *times)
{
	vec_for_each(network, times)
		vec_release(&network->layers);
	vec_release(times);
}
