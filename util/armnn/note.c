#include "util/armnn/note.h"

#include "util/data/record_build.h"

enum {
	NOTE_VERSION = 1,
};

void armnn_note_encode(const struct armnn_note *note, struct text *raw)
{
	put_u16(raw, NOTE_VERSION);
	put_u16(raw, note->kind);
	put_u32(raw, note->connection);
	put_u32(raw, note->pid);
	put_u64(raw, note->now.of[ARMNN_CLOCK_RAW]);
	put_u64(raw, note->now.of[ARMNN_CLOCK_MONOTONIC]);
	put_u64(raw, note->now.sample);
	put_u32(raw, note->bytes.left);
	text_add(raw, note->bytes.at, note->bytes.left);
}

bool armnn_note_decode(struct cursor raw, struct armnn_note *ret)
{
	uint16_t version = cursor_u16(&raw);
	ret->kind = cursor_u16(&raw);
	ret->connection = cursor_u32(&raw);
	ret->pid = cursor_u32(&raw);
	ret->now.of[ARMNN_CLOCK_RAW] = cursor_u64(&raw);
	ret->now.of[ARMNN_CLOCK_MONOTONIC] = cursor_u64(&raw);
	ret->now.sample = cursor_u64(&raw);
	ret->bytes = cursor_split(&raw, cursor_u32(&raw));
	return version == NOTE_VERSION && !raw.overrun;
}
