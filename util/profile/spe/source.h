/* Arm SPE records as samples. The functions are those of trace.h. */
#pragma once

#include "util/profile/scan.h"

struct spe_source;

/* `words` is the metadata. */
struct error *spe_source_open(struct profile *profile, struct cursor words,
			      struct spe_source **ret);
void spe_source_close(struct spe_source *source);
void spe_source_note(struct spe_source *source, const uint8_t *record, uint64_t moment);
void spe_source_scan(struct spe_source *source, struct scanner *scanner, const struct chunk *chunk);
uint64_t spe_source_earliest(const struct spe_source *source, const struct chunk *chunk);
bool spe_source_has_event(const struct spe_source *source, const struct event *event);
void spe_source_describe_losses(const struct spe_source *source, struct text *lines);
