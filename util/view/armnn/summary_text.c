#include <inttypes.h>

#include "util/analysis/inferences.h"
#include "util/view/armnn/summary.h"
#include "util/view/hist/text.h"

static double ms(uint64_t nanoseconds)
{
	return (double)nanoseconds / 1e6;
}

static void add_identity(struct text *text, const struct armnn_runtime *runtime)
{
	text_printf(text, "# Arm NN runtime in pid %" PRIu32, runtime->pid);
	if (runtime->has_metadata) {
		text_puts(text, " (");
		text_add_name(text, runtime->metadata.process);
		text_puts(text, "), ");
		text_add_name(text, runtime->metadata.software);
	}
	text_puts(text, "\n# Clock: ");
	armnn_runtime_describe_clock(runtime, text);
	text_putc(text, '\n');
}

static void add_network(struct text *text, const struct armnn_runtime *runtime,
			const struct network_times *network)
{
	if (network->network == ARMNN_NONE)
		text_puts(text, "\nUnknown network");
	else
		text_printf(text, "\nNetwork %" PRIu32, network->network + 1);
	text_printf(text, ": %" PRIu64 " inference%s in %.3f ms\n", network->inferences,
		    network->inferences == 1 ? "" : "s", ms(network->total));
	if (!network->inferences)
		return;
	text_printf(
		text,
		"Latency: first %.3f ms, median %.3f ms, 99th percentile %.3f ms, most %.3f ms\n\n",
		ms(network->first), ms(network->median), ms(network->p99), ms(network->most));
	text_puts(text, "    Share     Runs    Total ms    Mean ms     Min ms     Max ms  Backend  "
			"Layer\n");
	vec_for_each(layer, &network->layers) {
		text_printf(text, "  %6.2f%% %8" PRIu64 " %11.3f %10.3f %10.3f %10.3f  ",
			    layer->share, layer->runs, ms(layer->total),
			    ms(layer->total / layer->runs), ms(layer->least), ms(layer->most));
		size_t start = text->len;
		text_add_name(text, armnn_layer_backend(runtime, layer->layer) ?: "-");
		text_repeat(text, ' ', MAX(9 - (long)(text->len - start), 1));
		text_add_name(text, armnn_layer_name(runtime, layer->layer));
		text_putc(text, '\n');
	}
}

void text_add_counter(struct text *text, const struct armnn_counter *counter)
{
	text_add_name(text, counter->name);
	if (counter->core >= 0)
		text_printf(text, " (core %d)", counter->core);
}

static void add_counters(struct text *text, const struct armnn_counters *counters)
{
	if (counters->list.len)
		text_puts(text, "\n         Total  Counter\n");
	vec_for_each(counter, &counters->list) {
		if (counter->captures)
			text_printf(text, "%14.12g  ", armnn_counter_total(counter));
		else
			text_printf(text, "%14s  ", "-");
		text_add_counter(text, counter);
		if (counter->absolute && counter->captures)
			text_puts(text, " (last value)");
		if (counter->jobs)
			text_printf(text, "; %.12g in %" PRIu64 " jobs",
				    counter->multiplier * (double)counter->job_change,
				    counter->jobs);
		text_putc(text, '\n');
	}
}

void armnn_print_summary(const struct armnn_runtimes *runtimes, FILE *out)
{
	AUTO_TEXT struct text text = {}, gaps = {};
	vec_for_each(runtime, runtimes) {
		add_identity(&text, runtime);
		AUTO(inference_times_release) struct inference_times times;
		inference_times_find(&times, &runtime->timeline);
		vec_for_each(network, &times)
			add_network(&text, runtime, network);
		if (!times.len)
			text_puts(&text, "\nNo timeline: it was off, or no network was loaded.\n");
		add_counters(&text, &runtime->counters);
		text_putc(&text, '\n');
		armnn_runtime_describe_gaps(runtime, &gaps);
	}
	text_add_comments(&text, &gaps);
	text_flush(&text, out);
}

static void add_version_table(struct text *text, const struct armnn_metadata *metadata)
{
	text_printf(text, "# Packet versions (%" PRIu32 "):\n", metadata->entries);
	for (uint32_t i = 0; i < metadata->entries; i++) {
		uint32_t version = metadata->table[i].version;
		text_printf(text, "#   0x%08" PRIx32 "  %" PRIu32 ".%" PRIu32 ".%" PRIu32 "  %s\n",
			    metadata->table[i].header, ARMNN_MAJOR(version), version >> 12 & 0x3ff,
			    version & 0xfff, armnn_entry_name(metadata, i) ?: "unknown");
	}
}

void armnn_print_metadata(const struct armnn_runtimes *runtimes, FILE *out)
{
	AUTO_TEXT struct text text = {};
	vec_for_each(runtime, runtimes) {
		add_identity(&text, runtime);
		if (runtime->has_metadata)
			add_version_table(&text, &runtime->metadata);
	}
	text_flush(&text, out);
}
