#include "util/analysis/inferences.h"
#include "util/view/armnn/summary.h"
#include "util/view/json.h"

static json_t *network_json(const struct armnn_runtime *runtime,
			    const struct network_times *network)
{
	json_t *layers = json_array();
	vec_for_each(layer, &network->layers)
		json_array_append_new(
			layers,
			json_pack("{sososIsIsIsIsf}", "name",
				  json_name(armnn_layer_name(runtime, layer->layer)), "backend",
				  json_name(armnn_layer_backend(runtime, layer->layer)), "runs",
				  (json_int_t)layer->runs, "total_ns", (json_int_t)layer->total,
				  "min_ns", (json_int_t)layer->least, "max_ns",
				  (json_int_t)layer->most, "share", layer->share));
	return json_pack("{sIsIsIsIsIsIso}", "inferences", (json_int_t)network->inferences,
			 "total_ns", (json_int_t)network->total, "first_ns",
			 (json_int_t)network->first, "median_ns", (json_int_t)network->median,
			 "p99_ns", (json_int_t)network->p99, "max_ns", (json_int_t)network->most,
			 "layers", layers);
}

static json_t *counter_json(const struct armnn_counter *counter)
{
	AUTO_TEXT struct text name = {};
	text_add_counter(&name, counter);
	return json_pack(
		"{sssososbsIso?sIso?}", "name", text_string(&name), "category",
		json_name(counter->category), "units", json_name(counter->units), "absolute",
		counter->absolute, "captures", (json_int_t)counter->captures, "total",
		counter->captures ? json_real(armnn_counter_total(counter)) : nullptr, "jobs",
		(json_int_t)counter->jobs, "job_total",
		counter->jobs ? json_real(counter->multiplier * (double)counter->job_change)
			      : nullptr);
}

static json_t *runtime_json(const struct armnn_runtime *runtime)
{
	json_t *networks = json_array(), *counters = json_array();
	AUTO(inference_times_release) struct inference_times times;
	inference_times_find(&times, &runtime->timeline);
	vec_for_each(network, &times)
		json_array_append_new(networks, network_json(runtime, network));
	vec_for_each(counter, &runtime->counters.list)
		json_array_append_new(counters, counter_json(counter));
	AUTO_TEXT struct text clock = {}, gaps = {};
	armnn_runtime_describe_clock(runtime, &clock);
	armnn_runtime_describe_gaps(runtime, &gaps);
	return json_pack("{sIsososssososo}", "pid", (json_int_t)runtime->pid, "process",
			 json_name(runtime->metadata.process), "software",
			 json_name(runtime->metadata.software), "clock", text_string(&clock),
			 "networks", networks, "counters", counters, "notes", json_lines(&gaps));
}

void armnn_print_json(const struct armnn_runtimes *runtimes, FILE *out)
{
	json_t *list = json_array();
	vec_for_each(runtime, runtimes)
		json_array_append_new(list, runtime_json(runtime));
	json_print(json_pack("{so}", "runtimes", list), out);
}
