#include "util/data/write/compressor.h"

#include <zstd.h>

#include "util/data/record_build.h"

enum {
	PIECE_SIZE = 64000,	  /* even incompressible, this many bytes fit in one record */
	PIECE_BUFFER = 128 << 10, /* what a reader sets aside to expand a piece */
	LARGEST_BODY = UINT16_MAX - sizeof(struct perf_event_header),
};

struct compressor {
	ZSTD_CCtx *zstd;
	struct compression *feature;
	uint64_t taken, given;
};

struct compressor *compressor_create(int level, struct compression *feature)
{
	struct compressor *compressor = xmalloc(sizeof(*compressor));
	*compressor = (struct compressor){ ZSTD_createCCtx(), feature };
	if (!compressor->zstd)
		out_of_memory();
	ZSTD_CCtx_setParameter(compressor->zstd, ZSTD_c_compressionLevel, level);
	*feature = (struct compression){ .type = FEATURE_COMPRESSION_ZSTD,
					 .level = level,
					 .mmap_len = PIECE_BUFFER };
	return compressor;
}

void compressor_destroy(struct compressor *compressor)
{
	ZSTD_freeCCtx(compressor->zstd);
	free(compressor);
}

static struct error *add_piece(struct compressor *compressor, const uint8_t *bytes, size_t size,
			       struct text *out)
{
	size_t start = record_begin(out, RECORD_COMPRESSED, 0);
	vec_reserve(out, LARGEST_BODY);
	ZSTD_inBuffer from = { bytes, size };
	ZSTD_outBuffer to = { out->at + out->len, LARGEST_BODY };
	size_t left = ZSTD_compressStream2(compressor->zstd, &to, &from, ZSTD_e_flush);
	if (left)
		return error_format("zstd failed: %s", ZSTD_getErrorName(left));
	out->len += to.pos;
	record_end_unpadded(out, start);
	compressor->taken += size;
	compressor->given += out->len - start;
	compressor->feature->ratio =
		(compressor->taken + compressor->given / 2) / compressor->given;
	return nullptr;
}

static struct error *add_run(struct compressor *compressor, const uint8_t *from, const uint8_t *to,
			     struct text *out)
{
	for (size_t size; (size = MIN(to - from, PIECE_SIZE)); from += size)
		TRY(add_piece(compressor, from, size, out));
	return nullptr;
}

/* A tool's records stay plain, as perf leaves them: readers need some before they can expand. */
struct error *compressor_add(struct compressor *compressor, const void *records, size_t size,
			     struct text *out)
{
	const uint8_t *run = records;
	for_each_record(record, records, size) {
		const uint8_t *end = record + record_size(record);
		bool plain = record_type(record) >= RECORD_HEADER_ATTR;
		if (plain || end - run > PIECE_SIZE) {
			TRY(add_run(compressor, run, record, out));
			run = plain ? end : record;
		}
		if (plain)
			text_add(out, record, record_size(record));
	}
	return add_run(compressor, run, (const uint8_t *)records + size, out);
}
