/* Where an SPE record's data came from, as a perf_mem_data_src. */
#pragma once

#include "arch/arm64/spe/decode.h"

/* How to read one CPU's records. All zeros is a CPU that is not known. */
struct spe_model {
	const uint64_t *sources; /* by the value of the data-source packet; 0 for an unlisted one */
	size_t source_count;
	bool reports_snoops; /* so a record without that event was not snooped */
};

/* `event_filter` is the PMU's capability of that name, or 0. */
struct spe_model spe_model_of(uint64_t midr, uint64_t event_filter);

/* From the data-source packet if the model lists its value, else from the events. */
uint64_t spe_data_source(const struct spe_model *model, const struct spe_record *record,
			 const struct operation *op);
