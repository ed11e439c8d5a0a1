/* Decompresses a part of a file, as a whole or piece by piece. */
#pragma once

#include "util/base/scope.h"
#include "util/binary/files/blob.h"

enum packing {
	PACKED_ZLIB,
	PACKED_GZIP,
	PACKED_ZSTD,
	PACKED_XZ,
};

struct packed {
	struct blob file; /* not taken over */
	uint64_t offset, size;
	enum packing method;
	uint64_t whole_size; /* once unpacked; 0 if it is unknown */
};

/* False, with errno, if it is damaged. */
bool unpack_whole(struct packed packed, struct blob *ret);

struct unpacker;

struct unpacker *unpacker_create(struct packed packed);
void unpacker_destroy(struct unpacker *unpacker);
DEFINE_DROP(unpacker, unpacker_destroy)

/* Gives the number of bytes, which is less than `size` only at the end or at damage. */
size_t unpacker_read(struct unpacker *unpacker, uint8_t *ret, size_t size);
/* A wrong checksum shows only at the end. */
bool unpacker_is_damaged(const struct unpacker *unpacker);
