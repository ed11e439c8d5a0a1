/* Packs the kernel's records into COMPRESSED records, which hold one zstd stream between them. */
#pragma once

#include "util/base/error.h"
#include "util/base/text.h"
#include "util/data/features.h"

struct compressor;

/* Fills `feature`, and keeps its ratio up to date from then on. */
struct compressor *compressor_create(int level, struct compression *feature);
void compressor_destroy(struct compressor *compressor);
DEFINE_DROP(compressor, compressor_destroy)

/* Appends whole records to `out`, in the form in which they are stored. */
struct error *compressor_add(struct compressor *compressor, const void *records, size_t size,
			     struct text *out);
