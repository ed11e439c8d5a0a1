/* The header of a recording that is a file: its events, its features and where its data lies. */
#include <inttypes.h>

#include "util/data/read/reader.h"

enum {
	HEADER_SIZE_WITHOUT_FEATURES = 72,
	SECTION_SIZE = 16,
};

struct section {
	uint64_t offset, size;
};

static struct section take_section(struct cursor *c)
{
	uint64_t offset = cursor_u64(c);
	return (struct section){ offset, cursor_u64(c) };
}

static struct cursor section_in(struct cursor file, struct section section)
{
	cursor_take(&file, section.offset, 1);
	return cursor_split(&file, section.size);
}

static struct error *read_events(struct reader *reader, struct cursor file, struct section table,
				 uint64_t entry_size)
{
	struct cursor entries = section_in(file, table);

	if (entries.overrun)
		return error_format("it is cut short before the end of its list of events");
	if (entry_size < PERF_ATTR_SIZE_VER0 + SECTION_SIZE)
		return error_format("its header is damaged: events cannot take %" PRIu64
				    " bytes each",
				    entry_size);
	/* Lists of ids that overlap could otherwise multiply the file's size. */
	for (uint64_t id_bytes = 0; entries.left >= entry_size;) {
		struct cursor attr = cursor_split(&entries, entry_size - SECTION_SIZE);
		struct cursor ids = section_in(file, take_section(&entries));
		id_bytes += ids.left;
		if (id_bytes > file.left)
			return error_format("its header is damaged: the events' ids overlap");
		TRY(reader_add_event(reader, attr, ids));
	}
	return nullptr;
}

static void take_feature_bits(struct cursor *header, uint64_t *bits)
{
	for (size_t i = 0; i < FEATURE_BITS / 64; i++)
		bits[i] = cursor_u64(header);
	/* The bitmap is made of longs. Those of a 32-bit writer have just been swapped in pairs. */
	if (header->swap && !feature_bit(bits, FEATURE_HOSTNAME) &&
	    feature_bit(bits, FEATURE_HOSTNAME + 32))
		for (size_t i = 0; i < FEATURE_BITS / 64; i++)
			bits[i] = bits[i] << 32 | bits[i] >> 32;
}

static void read_features(struct recording *recording, struct cursor file, struct cursor header,
			  uint64_t table_offset)
{
	uint64_t bits[FEATURE_BITS / 64];
	struct cursor table = file;

	take_feature_bits(&header, bits);
	cursor_take(&table, table_offset, 1);
	for (unsigned int feature = 0; feature < FEATURE_BITS; feature++) {
		if (!feature_bit(bits, feature))
			continue;
		struct cursor section = section_in(file, take_section(&table));
		section.overrun |= table.overrun;
		feature_parse(recording, feature, section);
	}
}

struct error *file_header_read(struct recording *recording, struct source *source)
{
	struct reader *reader = recording->reader;
	struct cursor file = cursor_over(source->map, source->map_size);
	file.swap = recording->header.swapped;

	struct cursor header = file;
	cursor_u64(&header); /* the magic number */
	uint64_t header_size = cursor_u64(&header), entry_size = cursor_u64(&header);
	struct section events = take_section(&header), data = take_section(&header);
	take_section(&header); /* event types, which perf has long left empty */
	if (header.overrun || header_size < HEADER_SIZE_WITHOUT_FEATURES)
		return error_format("its header is cut short");
	TRY(read_events(reader, file, events, entry_size));
	if (data.offset < HEADER_SIZE_WITHOUT_FEATURES || data.offset > file.left)
		return error_format("its data should start at offset %" PRIu64
				    ", but the file has %zu bytes",
				    data.offset, file.left);
	recording_settle(recording);

	recording->header.data_offset = source->start = data.offset;
	recording->header.data_size = data.size;
	if (!data.size)
		reader->unfinished =
			"the recorder did not finish, so the header's data size is still 0";
	else if (data.size > file.left - data.offset)
		reader->unfinished = "the file is shorter than its header says";
	else
		source->end = data.offset + data.size;
	if (!reader->unfinished && header_size > HEADER_SIZE_WITHOUT_FEATURES &&
	    recording->events.len)
		read_features(recording, file, header, source->end);
	return nullptr;
}
