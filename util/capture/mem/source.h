/* Recording memory accesses, with the best source that the machine has. */
#pragma once

#include "arch/mem_events.h"
#include "util/capture/record.h"

/* All zeros is the default. */
struct mem_record_options {
	struct record_options record;
	const char *source;   /* a hardware's name or "timer"; null for the best */
	enum mem_kinds kinds; /* 0 for both */
	bool has_latency;
	uint64_t latency;
	bool list;	  /* -e list: the sources are to be shown, and nothing recorded */
	bool for_sharing; /* set by c2c: hardware also gives physical addresses */
};

#define AUTO_MEM_RECORD_OPTIONS AUTO(mem_record_options_release)

/* Fills a struct mem_record_options. It includes record_option_table. */
extern const struct option_spec mem_record_option_table[];
/* The same, with the letters of 'perf c2c record'. */
extern const struct option_spec c2c_record_option_table[];

void mem_record_options_release(struct mem_record_options *options);

/* Chooses the source and records. `command` is as in struct record_job. */
struct error *mem_record_run(struct mem_record_options *options, char *const *command,
			     struct record_result *ret);
