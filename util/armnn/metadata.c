#include "util/armnn/metadata.h"

enum {
	FIXED_BYTES = 40,
	OLD_TABLE_ENTRIES = 6,
	KNOWN_MAJOR = 1,
};

bool armnn_metadata_decode(struct cursor body, struct arena *arena, struct armnn_metadata *ret)
{
	struct cursor fields = body;
	bool intact = cursor_u32(&fields) == ARMNN_MAGIC;
	ret->version = cursor_u32(&fields);
	ret->longest_packet = cursor_u32(&fields);
	ret->pid = cursor_u32(&fields);
	const char **strings[] = { &ret->info, &ret->hardware, &ret->software, &ret->process };
	for (size_t i = 0; i < ARRAY_LEN(strings); i++) {
		uint32_t offset = cursor_u32(&fields);
		struct cursor string = armnn_at(body, offset);
		*strings[i] = arena_strdup(arena, offset ? cursor_string(&string) : "");
		intact &= !string.overrun;
	}

	struct cursor table = armnn_at(body, cursor_u32(&fields));
	uint32_t entries = cursor_u32(&table) >> 16;
	table = cursor_split(&table, entries * sizeof(struct armnn_version));
	ret->entries = table.overrun ? 0 : entries;
	ret->table = arena_alloc(arena, ret->entries * sizeof(*ret->table));
	for (uint32_t i = 0; i < ret->entries; i++) {
		ret->table[i].header = cursor_u32(&table);
		ret->table[i].version = cursor_u32(&table);
	}
	return intact && !fields.overrun && !table.overrun;
}

void armnn_metadata_encode(const struct armnn_metadata *metadata, struct armnn_writer *writer)
{
	const char *strings[] = { metadata->info, metadata->hardware, metadata->software,
				  metadata->process };
	armnn_begin(writer, ARMNN_METADATA);
	armnn_put(writer, ARMNN_MAGIC, 4);
	armnn_put(writer, metadata->version, 4);
	armnn_put(writer, metadata->longest_packet, 4);
	armnn_put(writer, metadata->pid, 4);
	size_t offset = FIXED_BYTES;
	for (size_t i = 0; i < ARRAY_LEN(strings); i++) {
		armnn_put(writer, offset, 4);
		offset += strlen(strings[i]) + 1;
	}
	armnn_put(writer, offset, 4);
	armnn_put(writer, 0, 4);
	for (size_t i = 0; i < ARRAY_LEN(strings); i++)
		text_add(&writer->bytes, strings[i], strlen(strings[i]) + 1);
	armnn_put(writer, metadata->entries << 16, 4);
	for (uint32_t i = 0; i < metadata->entries; i++) {
		armnn_put(writer, metadata->table[i].header, 4);
		armnn_put(writer, metadata->table[i].version, 4);
	}
	armnn_end(writer);
}

const char *armnn_entry_name(const struct armnn_metadata *metadata, uint32_t entry)
{
	enum armnn_kind kind = metadata->table[entry].header >> 16;
	/* The old table lists captures under the word that is really the timeline directory's. */
	if (metadata->entries == OLD_TABLE_ENTRIES && kind == ARMNN_TIMELINE_DIRECTORY)
		kind = ARMNN_PERIODIC_CAPTURE;
	return armnn_kind_name(kind);
}

const char *armnn_metadata_too_new(const struct armnn_metadata *metadata)
{
	if (ARMNN_MAJOR(metadata->version) != KNOWN_MAJOR)
		return armnn_kind_name(ARMNN_METADATA);
	for (uint32_t i = 0; i < metadata->entries; i++)
		if (ARMNN_MAJOR(metadata->table[i].version) != KNOWN_MAJOR &&
		    armnn_entry_name(metadata, i))
			return armnn_entry_name(metadata, i);
	return nullptr;
}
