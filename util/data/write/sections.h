/* The bytes of the header: attrs and feature sections, for files and pipes alike. */
#pragma once

#include "util/base/text.h"
#include "util/data/event.h"
#include "util/data/features.h"

constexpr uint64_t PERF_MAGIC = 0x32454c4946524550ULL; /* "PERFILE2" in little-endian order */

/* The smallest published size that holds the fields that any of the events uses. */
uint32_t attrs_smallest_size(const event_vec *events);
void put_attr(struct text *out, const struct event *event, uint32_t size);

/* An entry of HEADER_BUILD_ID, whose `type` is 0, or the record that stands for one in a pipe. */
void put_build_id(struct text *out, uint32_t type, const struct named_build_id *named);

/*
 * Appends the section of a feature. False, with nothing added, if there is none to write. Those
 * that describe the events are made from `events`, which may be null to leave them out.
 */
bool put_section(struct text *out, enum feature feature, const struct features *features,
		 const event_vec *events);
