/* Arm NN's profiling packets: headers, framing and writing, in either byte order. */
#pragma once

#include "util/base/cursor.h"
#include "util/base/text.h"

#define ARMNN_MAGIC 0x45495434
#define ARMNN_VERSION(major, minor, patch) ((uint32_t)(major) << 22 | (minor) << 12 | (patch))
#define ARMNN_MAJOR(version) ((version) >> 22)

/* The top half of a header. An id is a class times 8 plus a type, so one number serves both forms.
 */
#define ARMNN_BY_ID(family, id) ((family) << 10 | (id))
#define ARMNN_BY_CLASS(family, class, type) ARMNN_BY_ID(family, (class) << 3 | (type))

enum armnn_kind {
	ARMNN_METADATA = ARMNN_BY_ID(0, 0),
	ARMNN_ACKNOWLEDGE = ARMNN_BY_ID(0, 1),
	ARMNN_COUNTER_DIRECTORY = ARMNN_BY_ID(0, 2),
	ARMNN_REQUEST_DIRECTORY = ARMNN_BY_ID(0, 3),
	ARMNN_PERIODIC_SELECTION = ARMNN_BY_ID(0, 4),
	ARMNN_JOB_SELECTION = ARMNN_BY_ID(0, 5),
	ARMNN_ACTIVATE_TIMELINE = ARMNN_BY_ID(0, 6),
	ARMNN_DEACTIVATE_TIMELINE = ARMNN_BY_ID(0, 7),
	ARMNN_PERIODIC_CAPTURE = ARMNN_BY_CLASS(3, 0, 0),
	ARMNN_CAPTURE_BEFORE_JOB = ARMNN_BY_CLASS(3, 1, 0),
	ARMNN_CAPTURE_AFTER_JOB = ARMNN_BY_CLASS(3, 1, 1),
	ARMNN_TIMELINE_DIRECTORY = ARMNN_BY_CLASS(1, 0, 0),
	ARMNN_TIMELINE_MESSAGES = ARMNN_BY_CLASS(1, 0, 1),
};

enum {
	ARMNN_KINDS = 13,
	ARMNN_LONGEST_BODY = 1 << 20, /* Arm NN itself stays within 4096 bytes */
};

/* In the order of the version table. */
extern const struct armnn_known_kind {
	enum armnn_kind kind;
	const char *name;
} armnn_kinds[ARMNN_KINDS];

/* null for a kind that is not one of the 13. */
const char *armnn_kind_name(enum armnn_kind kind);

struct armnn_packet {
	enum armnn_kind kind;
	struct cursor body; /* reads in the sender's byte order */
};

/* Cuts a stream into packets, however it arrives. All zeros is the start of a client's stream. */
struct armnn_framer {
	struct text bytes;
	size_t used;
	bool order_known, swap; /* from the magic; set both to read a stream that has none */
	const char *failure;	/* once it is set, nothing more can be framed */
};

void armnn_framer_add(struct armnn_framer *framer, const void *bytes, size_t size);
/* The next whole packet, which lasts until bytes are added. */
bool armnn_framer_next(struct armnn_framer *framer, struct armnn_packet *ret);
void armnn_framer_release(struct armnn_framer *framer);

struct armnn_writer {
	struct text bytes;
	bool swap;
	size_t body; /* where that of the open packet starts */
};

void armnn_begin(struct armnn_writer *writer, enum armnn_kind kind);
/* Appends the low `size` bytes of the value: 1, 2, 4 or 8. */
void armnn_put(struct armnn_writer *writer, uint64_t value, size_t size);
void armnn_put_string(struct armnn_writer *writer, const char *string);
void armnn_end(struct armnn_writer *writer);

/* An integer of 4 or 8 bytes. */
uint64_t armnn_get(struct cursor *cursor, size_t size);
/*
 * A string with its length before it, which need not end in NUL. One that runs past the end is cut
 * there, since Arm NN sends its timeline directory 4 bytes short.
 */
struct cursor armnn_get_string(struct cursor *cursor);

/* The bytes from `offset` on. */
static inline struct cursor armnn_at(struct cursor base, uint64_t offset)
{
	cursor_take(&base, offset, 1);
	return base;
}
