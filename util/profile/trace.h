/* Hardware traces as a source of samples. Arm SPE is decoded; of any other, one line says so. */
#pragma once

#include "util/profile/scan.h"

/* Called for the recording's AUXTRACE_INFO, before any scan. May add events. */
struct error *trace_open(struct profile *profile, const uint8_t *info, struct trace **ret);
void trace_close(struct trace *trace);

/* Gets every side-band record once, in order, while no worker runs. */
void trace_note(struct trace *trace, const uint8_t *record, uint64_t moment);

/* Called on a worker for each CHUNK_TRACE, after all side-band records. Uses scanner_emit(). */
void trace_scan(struct trace *trace, struct scanner *scanner, const struct chunk *chunk);

/* After all side-band records: no sample of the chunk has an earlier moment. */
uint64_t trace_earliest(const struct trace *trace, const struct chunk *chunk);

/* Whether the samples of an event come from the trace. */
bool trace_has_event(const struct trace *trace, const struct event *event);

/* Whether samples can have a `struct operation`. `trace` may be null. */
bool trace_has_operations(const struct trace *trace);
/* Refuses a recording that has none, with what to record instead. */
struct error *profile_needs_operations(const struct profile *profile);

/* Appends a line, without "# ", for each kind of loss in the trace. */
void trace_describe_losses(const struct trace *trace, struct text *lines);
