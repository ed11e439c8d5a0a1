#include "util/data/write/file_layout.h"

#include <errno.h>

#include "util/data/record_build.h"
#include "util/data/write/sections.h"

/* The part of the header that changes, so that one write switches all of it. */
struct header_state {
	uint64_t data_size;
	struct file_section event_types;
	uint64_t features[FEATURE_BITS / 64];
};

struct file_header {
	uint64_t magic, size, attr_size;
	struct file_section attrs;
	uint64_t data_offset;
	struct header_state state;
};

static struct error *write_at(int fd, const void *bytes, size_t size, uint64_t offset)
{
	for (size_t done = 0; done < size;) {
		ssize_t wrote = pwrite(fd, (const char *)bytes + done, size - done, offset + done);
		if (wrote >= 0)
			done += wrote;
		else if (errno != EINTR)
			return error_errno(errno, "cannot write");
	}
	return nullptr;
}

static struct error *write_state(int fd, const struct header_state *state)
{
	return write_at(fd, state, sizeof(*state), offsetof(struct file_header, state));
}

static void put_ids_and_attrs(struct text *head, const event_vec *events,
			      struct file_header *header)
{
	struct file_section ids = { .offset = head->len };
	vec_for_each(event, events)
		text_add(head, (*event)->ids.at, (*event)->ids.len * sizeof(uint64_t));
	uint32_t attr_size = attrs_smallest_size(events);
	header->attr_size = attr_size + sizeof(ids);
	header->attrs = (struct file_section){ head->len, events->len * header->attr_size };
	vec_for_each(event, events) {
		ids.offset += ids.size;
		ids.size = (*event)->ids.len * sizeof(uint64_t);
		put_attr(head, *event, attr_size);
		text_add(head, &ids, sizeof(ids));
	}
}

struct error *file_layout_start(struct file_layout *file, int fd, const event_vec *events,
				const struct features *fixed)
{
	*file = (struct file_layout){ .fd = fd };
	struct file_header header = { .magic = PERF_MAGIC, .size = sizeof(header) };
	AUTO_TEXT struct text head = {};
	vec_resize(&head, sizeof(header));
	put_ids_and_attrs(&head, events, &header);
	for (unsigned int feature = 0; feature < FEATURE_BITS; feature++) {
		size_t start = head.len;
		if (put_section(&head, feature, fixed, events))
			file->fixed[feature] = (struct file_section){ start, head.len - start };
		put_padding(&head, 0, 8);
	}
	header.data_offset = file->data.offset = head.len;
	memcpy(head.at, &header, sizeof(header));
	return write_at(fd, head.at, head.len, 0);
}

/* Appends the table and the changing sections, which will be at `offset`, and sets their bits. */
static void put_tail(struct text *out, uint64_t offset, const struct file_layout *file,
		     const struct features *changing, uint64_t *bits)
{
	size_t table = out->len, entry = table;
	for (unsigned int feature = 0; feature < FEATURE_BITS; feature++) {
		if (!file->fixed[feature].offset && !features_has(changing, feature))
			continue;
		bits[feature / 64] |= 1ULL << feature % 64;
		text_add(out, &file->fixed[feature], sizeof(struct file_section));
	}
	for (unsigned int feature = 0; feature < FEATURE_BITS; feature++) {
		if (!feature_bit(bits, feature))
			continue;
		size_t start = out->len;
		if (put_section(out, feature, changing, nullptr)) {
			struct file_section section = { offset + start - table, out->len - start };
			memcpy(out->at + entry, &section, sizeof(section));
		}
		entry += sizeof(struct file_section);
	}
}

/*
 * The bulk goes past the old tail first, where it disturbs nothing, and where a full disk shows.
 * Only then is the old tail disowned and overwritten, so that the header names no features for
 * just one small write, and never names a table that is not there.
 */
static struct error *replace_tail(const struct file_layout *file, const struct text *bytes,
				  const struct header_state *state)
{
	uint64_t end = file->data.offset + file->data.size;
	size_t overlap = MIN(file->tail_size, bytes->len);
	struct error *error =
		write_at(file->fd, bytes->at + overlap, bytes->len - overlap, end + overlap);
	if (error) {
		if (ftruncate(file->fd, (off_t)(end + file->tail_size)))
			return error_wrap(error, "unused bytes remain at the end");
		return error;
	}
	TRY(write_state(file->fd, &(struct header_state){ .data_size = file->data.size }));
	TRY(write_at(file->fd, bytes->at, overlap, end));
	return write_state(file->fd, state);
}

struct error *file_layout_append(struct file_layout *file, struct text *records,
				 const struct features *changing)
{
	size_t size = records->len;
	struct header_state state = { .data_size = file->data.size + size };
	put_tail(records, file->data.offset + state.data_size, file, changing, state.features);
	struct error *error = replace_tail(file, records, &state);
	if (!error) {
		file->data.size = state.data_size;
		file->tail_size = records->len - size;
	}
	records->len = size;
	return error;
}
