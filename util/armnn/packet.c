#include "util/armnn/packet.h"

enum {
	TIMELINE_FAMILY = 1,
	TIMELINE_LENGTH_MASK = (1 << 24) - 1,
	TIMELINE_HAS_SEQUENCE = 1 << 24,
	MAGIC_AT = 8,
};

const struct armnn_known_kind armnn_kinds[ARMNN_KINDS] = {
	{ ARMNN_METADATA, "stream metadata" },
	{ ARMNN_ACKNOWLEDGE, "connection acknowledged" },
	{ ARMNN_COUNTER_DIRECTORY, "counter directory" },
	{ ARMNN_REQUEST_DIRECTORY, "request counter directory" },
	{ ARMNN_PERIODIC_SELECTION, "periodic counter selection" },
	{ ARMNN_JOB_SELECTION, "per-job counter selection" },
	{ ARMNN_ACTIVATE_TIMELINE, "activate timeline" },
	{ ARMNN_DEACTIVATE_TIMELINE, "deactivate timeline" },
	{ ARMNN_PERIODIC_CAPTURE, "periodic counter capture" },
	{ ARMNN_CAPTURE_BEFORE_JOB, "per-job capture, before" },
	{ ARMNN_CAPTURE_AFTER_JOB, "per-job capture, after" },
	{ ARMNN_TIMELINE_DIRECTORY, "timeline message directory" },
	{ ARMNN_TIMELINE_MESSAGES, "timeline messages" },
};

const char *armnn_kind_name(enum armnn_kind kind)
{
	for (size_t i = 0; i < ARMNN_KINDS; i++)
		if (armnn_kinds[i].kind == kind)
			return armnn_kinds[i].name;
	return nullptr;
}

void armnn_framer_add(struct armnn_framer *framer, const void *bytes, size_t size)
{
	if (framer->failure)
		return;
	if (framer->used) {
		framer->bytes.len -= framer->used;
		memmove(framer->bytes.at, framer->bytes.at + framer->used, framer->bytes.len);
		framer->used = 0;
	}
	text_add(&framer->bytes, bytes, size);
}

static bool find_order(struct armnn_framer *framer)
{
	struct cursor start = armnn_at(cursor_over(framer->bytes.at, framer->bytes.len), MAGIC_AT);
	uint32_t magic = cursor_u32(&start);
	if (start.overrun)
		return false;
	framer->swap = magic != ARMNN_MAGIC;
	framer->order_known = !framer->swap || __builtin_bswap32(magic) == ARMNN_MAGIC;
	if (!framer->order_known)
		framer->failure = "it does not start with Arm NN's stream metadata";
	return framer->order_known;
}

bool armnn_framer_next(struct armnn_framer *framer, struct armnn_packet *ret)
{
	if (framer->failure || (!framer->order_known && !find_order(framer)))
		return false;
	struct cursor rest =
		armnn_at(cursor_over(framer->bytes.at, framer->bytes.len), framer->used);
	rest.swap = framer->swap;
	uint32_t header = cursor_u32(&rest), length = cursor_u32(&rest);
	if (header >> 26 == TIMELINE_FAMILY) {
		if (length & TIMELINE_HAS_SEQUENCE)
			cursor_u32(&rest);
		length &= TIMELINE_LENGTH_MASK;
	}
	if (length > ARMNN_LONGEST_BODY)
		framer->failure = "a packet claims more than 1 MiB";
	*ret = (struct armnn_packet){ header >> 16, cursor_split(&rest, length) };
	if (framer->failure || rest.overrun)
		return false;
	framer->used = framer->bytes.len - rest.left;
	return true;
}

void armnn_framer_release(struct armnn_framer *framer)
{
	text_release(&framer->bytes);
}

void armnn_put(struct armnn_writer *writer, uint64_t value, size_t size)
{
	/* Both hosts that perch runs on are little-endian. */
	if (writer->swap)
		value = __builtin_bswap64(value) >> (64 - 8 * size);
	text_add(&writer->bytes, &value, size);
}

void armnn_put_string(struct armnn_writer *writer, const char *string)
{
	size_t size = strlen(string) + 1;
	armnn_put(writer, size, 4);
	text_add(&writer->bytes, string, size);
	text_repeat(&writer->bytes, 0, (long)(-size % 4));
}

void armnn_begin(struct armnn_writer *writer, enum armnn_kind kind)
{
	armnn_put(writer, (uint32_t)kind << 16, 4);
	armnn_put(writer, 0, 4);
	writer->body = writer->bytes.len;
}

void armnn_end(struct armnn_writer *writer)
{
	size_t end = writer->bytes.len;
	writer->bytes.len = writer->body - 4;
	armnn_put(writer, end - writer->body, 4);
	writer->bytes.len = end;
}

uint64_t armnn_get(struct cursor *cursor, size_t size)
{
	return size == 8 ? cursor_u64(cursor) : cursor_u32(cursor);
}

struct cursor armnn_get_string(struct cursor *cursor)
{
	uint64_t size = cursor_u32(cursor);
	struct cursor string = cursor_split(cursor, MIN(size, cursor->left));
	cursor_take(cursor, MIN(-size % 4, cursor->left), 1);
	string.left = string.left ? strnlen((const char *)string.at, string.left) : 0;
	return string;
}
