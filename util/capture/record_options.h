/* The options of every command that records. */
#pragma once

#include <time.h>

#include "util/capture/events/event_spec.h"
#include "util/capture/stacks/call_graph.h"
#include "util/capture/target/target.h"

enum armnn_mode {
	ARMNN_OFF,
	ARMNN_TIMELINE,
	ARMNN_COUNTERS,
};

/* All zeros is the default. */
struct record_options {
	struct target_options target;
	struct event_specs events; /* if empty: cycles, or cpu-clock where there is no PMU */

	uint64_t frequency, period; /* -F and -c; 0 if not given */
	bool data, weight, phys_data, sample_cpu;
	bool data_page_size, code_page_size;
	bool all_user, all_kernel;
	uint64_t user_regs, intr_regs; /* masks, as in arch_host()->sampled_regs */
	uint64_t branch_type;
	struct call_graph_options call_graph;
	bool use_clock;
	clockid_t clock;
	bool switch_events;
	uint64_t ring_pages, aux_pages; /* -m; powers of two, or 0 if not given */

	const char *output; /* null for perf.data */
	uint64_t compression;
	bool no_cache;
	enum armnn_mode armnn;
	bool cpu_domain_count;
	bool quiet; /* no notices */
};

#define AUTO_RECORD_OPTIONS AUTO(record_options_release)

/* Both fill a struct record_options. What to sample, and on which target: */
extern const struct option_spec sampling_option_table[];
/* All of `record`: that, and where the output goes. */
extern const struct option_spec record_option_table[];

void record_options_release(struct record_options *options);
/* Refuses options that exclude each other, or that none of the events would act on. */
struct error *record_options_check(const struct record_options *options);
