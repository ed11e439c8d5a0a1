#include "util/binary/files/unpack.h"

#include <errno.h>
#include <isa-l/igzip_lib.h>
#include <lzma.h>
#include <zstd.h>

#include "util/base/vec.h"

enum {
	/* Deflate cannot do better than 1032 to 1, and real DWARF is near 3 to 1. */
	MOST_EXPANSION = 1100,
	USUAL_EXPANSION = 8,
	MOST_XZ_MEMORY = 256 << 20,
	INPUT_SIZE = 64 << 10,
};

enum progress {
	GOING,
	ENDED,
	DAMAGED,
};

struct span {
	uint8_t *at;
	size_t left;
};

struct unpacker {
	struct packed unread;
	uint64_t allowance; /* the most that may still come out */
	enum progress progress;
	struct span in, out;
	union {
		struct inflate_state deflate;
		ZSTD_DStream *zstd;
		lzma_stream xz;
	};
	uint8_t input[INPUT_SIZE];
};

static void advance(struct span *span, size_t size)
{
	span->at += size;
	span->left -= size;
}

static enum progress step_deflate(struct unpacker *unpacker)
{
	struct inflate_state *state = &unpacker->deflate;
	state->next_in = unpacker->in.at;
	state->avail_in = unpacker->in.left;
	state->next_out = unpacker->out.at;
	state->avail_out = MIN(unpacker->out.left, INT32_MAX);
	if (isal_inflate(state) != ISAL_DECOMP_OK)
		return DAMAGED;
	advance(&unpacker->in, unpacker->in.left - state->avail_in);
	advance(&unpacker->out, state->next_out - unpacker->out.at);
	return state->block_state == ISAL_BLOCK_FINISH ? ENDED : GOING;
}

static enum progress step_zstd(struct unpacker *unpacker)
{
	ZSTD_inBuffer in = { unpacker->in.at, unpacker->in.left };
	ZSTD_outBuffer out = { unpacker->out.at, unpacker->out.left };
	size_t wanted = ZSTD_decompressStream(unpacker->zstd, &out, &in);
	if (ZSTD_isError(wanted))
		return DAMAGED;
	advance(&unpacker->in, in.pos);
	advance(&unpacker->out, out.pos);
	/* A linker that compresses in parallel writes several frames. */
	return wanted || unpacker->in.left || unpacker->unread.size ? GOING : ENDED;
}

static enum progress step_xz(struct unpacker *unpacker)
{
	lzma_stream *state = &unpacker->xz;
	state->next_in = unpacker->in.at;
	state->avail_in = unpacker->in.left;
	state->next_out = unpacker->out.at;
	state->avail_out = unpacker->out.left;
	lzma_ret result = lzma_code(state, LZMA_RUN);
	advance(&unpacker->in, unpacker->in.left - state->avail_in);
	advance(&unpacker->out, unpacker->out.left - state->avail_out);
	return result == LZMA_OK ? GOING : result == LZMA_STREAM_END ? ENDED : DAMAGED;
}

struct unpacker *unpacker_create(struct packed packed)
{
	struct unpacker *unpacker = xmalloc(sizeof(*unpacker));
	unpacker->unread = packed;
	unpacker->allowance = MIN(MIN(packed.size, packed.file.size) * MOST_EXPANSION,
				  packed.whole_size ?: UINT64_MAX);
	unpacker->progress = GOING;
	unpacker->in = (struct span){ unpacker->input };
	if (packed.method == PACKED_ZSTD) {
		unpacker->zstd = ZSTD_createDStream();
		if (!unpacker->zstd)
			out_of_memory();
	} else if (packed.method == PACKED_XZ) {
		unpacker->xz = (lzma_stream)LZMA_STREAM_INIT;
		if (lzma_stream_decoder(&unpacker->xz, MOST_XZ_MEMORY, 0) != LZMA_OK)
			out_of_memory();
	} else {
		isal_inflate_init(&unpacker->deflate);
		unpacker->deflate.crc_flag = packed.method == PACKED_GZIP ? ISAL_GZIP : ISAL_ZLIB;
	}
	return unpacker;
}

void unpacker_destroy(struct unpacker *unpacker)
{
	if (unpacker->unread.method == PACKED_ZSTD)
		ZSTD_freeDStream(unpacker->zstd);
	else if (unpacker->unread.method == PACKED_XZ)
		lzma_end(&unpacker->xz);
	free(unpacker);
}

static void refill(struct unpacker *unpacker)
{
	struct packed *unread = &unpacker->unread;
	size_t size = blob_copy(unread->file, unread->offset, MIN(unread->size, INPUT_SIZE),
				unpacker->input);
	unpacker->in = (struct span){ unpacker->input, size };
	unread->offset += size;
	unread->size -= size;
}

static enum progress step(struct unpacker *unpacker)
{
	if (!unpacker->in.left)
		refill(unpacker);
	size_t before = unpacker->in.left + unpacker->out.left;
	enum packing method = unpacker->unread.method;
	enum progress progress = method == PACKED_ZSTD ? step_zstd(unpacker)
				 : method == PACKED_XZ ? step_xz(unpacker)
						       : step_deflate(unpacker);
	bool is_stuck = unpacker->in.left + unpacker->out.left == before;
	return progress == GOING && is_stuck ? DAMAGED : progress;
}

size_t unpacker_read(struct unpacker *unpacker, uint8_t *ret, size_t size)
{
	unpacker->out = (struct span){ ret, size };
	while (unpacker->progress == GOING && unpacker->out.left)
		unpacker->progress = step(unpacker);
	size_t made = size - unpacker->out.left;
	if (made > unpacker->allowance) {
		unpacker->progress = DAMAGED;
		return 0;
	}
	unpacker->allowance -= made;
	return made;
}

bool unpacker_is_damaged(const struct unpacker *unpacker)
{
	return unpacker->progress == DAMAGED;
}

bool unpack_whole(struct packed packed, struct blob *ret)
{
	AUTO(unpacker_drop) struct unpacker *unpacker = unpacker_create(packed);
	AUTO_VEC VEC(uint8_t) bytes = {};
	size_t likely =
		MIN(packed.whole_size ?: packed.size * USUAL_EXPANSION, unpacker->allowance);
	/* Room for one byte more lets the end be seen. */
	for (vec_reserve(&bytes, likely + 1); unpacker->progress == GOING;) {
		vec_reserve(&bytes, 1);
		bytes.len += unpacker_read(unpacker, bytes.at + bytes.len, bytes.cap - bytes.len);
	}
	errno = EINVAL;
	if (unpacker->progress == DAMAGED)
		return false;
	*ret = (struct blob){ STEAL(bytes.at), bytes.len, BLOB_HEAP };
	return true;
}
