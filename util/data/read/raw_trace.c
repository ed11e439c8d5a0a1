/* A bare SPE buffer becomes a piped recording, with the least that makes it readable. */
#include "arch/arm64/spe/decode.h"
#include "arch/arm64/spe/info.h"
#include "util/data/aux_records.h"
#include "util/data/read/reader.h"
#include "util/data/record_build.h"

enum {
	SPE_PMU_TYPE = 8,
	JUDGED_BYTES = 64 << 10,
};

struct error *raw_trace_wrap(struct recording *recording, struct source *source)
{
	TRY(source_want(source, JUDGED_BYTES));
	if (!spe_is_raw_buffer(source->window.at, source->window.left))
		return error_format("it is not a perf.data file");
	TRY(source_want(source, UINT64_MAX));

	struct perf_event_attr attr = {
		.type = SPE_PMU_TYPE,
		.size = sizeof(attr),
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID,
	};
	AUTO_TEXT struct text head = {};
	text_puts(&head, "PERFILE2");
	put_u64(&head, PIPE_HEADER_SIZE);
	size_t start = record_begin(&head, RECORD_HEADER_ATTR, 0);
	text_add(&head, &attr, sizeof(attr));
	record_end(&head, start, nullptr);
	start = record_begin(&head, RECORD_EVENT_UPDATE, 0);
	text_add(&head, (uint64_t[]){ EVENT_UPDATE_NAME, 0 }, 16);
	text_add(&head, "arm_spe", 8);
	record_end(&head, start, nullptr);
	start = record_begin(&head, RECORD_AUXTRACE_INFO, 0);
	text_add(&head, (uint64_t[]){ AUXTRACE_ARM_SPE, SPE_PMU_TYPE, 0 }, 24);
	record_end(&head, start, nullptr);
	struct auxtrace_record trace = {
		{ RECORD_AUXTRACE, 0, sizeof(trace) },
		source->window.left,
		.tid = SAMPLE_NO_ID,
		.cpu = SAMPLE_NO_ID,
	};
	text_add(&head, &trace, sizeof(trace));

	recording->features.machine = arch_arm64.machine;
	features_set(&recording->features, FEATURE_ARCH);
	return source_spool(source, head.at, head.len);
}
