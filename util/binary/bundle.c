#include "util/binary/bundle.h"

#include <endian.h>
#include <errno.h>

#include "util/base/cursor.h"
#include "util/base/file.h"
#include "util/base/strtab.h"

[[gnu::nonstring]] static const char magic[8] = "PERCHBN1";

enum {
	WRITE_STEP = 8 << 20, /* of a file is in memory at a time */
	FILE_ALIGNMENT = 64,
	/* The recording's size, the index's offset, and the magic. */
	TRAILER_SIZE = 2 * sizeof(uint64_t) + sizeof(magic),
};

struct bundle {
	struct blob blob;
	size_t recording_size;
	struct strtab keys;
	VEC(struct blob) files; /* by key */
};

static bool read_index(struct bundle *bundle)
{
	size_t body_size = bundle->blob.size - TRAILER_SIZE;
	const struct cursor body = cursor_over(bundle->blob.bytes, body_size);
	bundle->recording_size = le64toh(load_u64(body.at + body_size));
	struct cursor index = body;
	cursor_take(&index, le64toh(load_u64(body.at + body_size + sizeof(uint64_t))), 1);
	while (index.left) {
		struct cursor rest = body;
		cursor_take(&rest, le64toh(cursor_u64(&index)), 1);
		struct cursor file = cursor_split(&rest, le64toh(cursor_u64(&index)));
		if (strtab_add(&bundle->keys, cursor_string(&index)) != bundle->files.len ||
		    file.overrun || (uintptr_t)file.at % FILE_ALIGNMENT)
			return false;
		vec_push(&bundle->files, blob_borrow(file.at, file.left));
	}
	return !index.overrun && bundle->recording_size <= body_size;
}

struct error *bundle_open(const char *path, struct bundle **ret)
{
	*ret = nullptr;
	AUTO_CLOSE int fd = open_regular(path, 0);
	off_t size = fd < 0 ? 0 : lseek(fd, 0, SEEK_END);
	char last[sizeof(magic)];
	if (size < TRAILER_SIZE ||
	    pread(fd, last, sizeof(last), size - sizeof(last)) != sizeof(last) ||
	    memcmp(last, magic, sizeof(magic)) != 0)
		return nullptr;

	AUTO(bundle_drop) struct bundle *bundle = xcalloc(1, sizeof(*bundle));
	if (!blob_map(fd, &bundle->blob))
		return error_errno(errno, "cannot map '%s'", path);
	if (bundle->blob.size != (size_t)size || !read_index(bundle))
		return error_format(
			"the index of the bundle '%s' is damaged: copy it again, or run "
			"'perch archive' again",
			path);
	*ret = STEAL(bundle);
	return nullptr;
}

void bundle_close(struct bundle *bundle)
{
	blob_release(&bundle->blob);
	strtab_release(&bundle->keys);
	vec_release(&bundle->files);
	free(bundle);
}

bool bundle_find(const struct bundle *bundle, const char *key, struct blob *ret)
{
	uint32_t id = bundle ? strtab_find(&bundle->keys, key) : KEYMAP_ABSENT;
	if (id != KEYMAP_ABSENT)
		*ret = bundle->files.at[id];
	return id != KEYMAP_ABSENT;
}

struct blob bundle_recording(const struct bundle *bundle)
{
	return blob_borrow(bundle->blob.bytes, bundle->recording_size);
}

static void add_word(struct text *text, uint64_t value)
{
	value = htole64(value);
	text_add(text, &value, sizeof(value));
}

static struct error *write_padded(int fd, struct blob blob, uint64_t *position)
{
	static const uint8_t zeros[FILE_ALIGNMENT];
	*position += roundup(blob.size, FILE_ALIGNMENT);
	for (size_t at = 0; at < blob.size; at += WRITE_STEP) {
		TRY(file_write_all(fd, blob.bytes + at, MIN(WRITE_STEP, blob.size - at)));
		blob_park(blob);
	}
	return file_write_all(fd, zeros, -blob.size % FILE_ALIGNMENT);
}

struct error *bundle_write(int fd, struct blob recording, const bundle_file_vec *files,
			   size_t *written)
{
	uint64_t position = 0;
	TRY(write_padded(fd, recording, &position));

	AUTO(strtab_release) struct strtab keys = {};
	AUTO_TEXT struct text index = {};
	*written = 0;
	vec_for_each(file, files) {
		if (strtab_add(&keys, file->key) < *written)
			continue;
		++*written;
		add_word(&index, position);
		add_word(&index, file->blob.size);
		text_add(&index, file->key, strlen(file->key) + 1);
		TRY(write_padded(fd, file->blob, &position));
	}
	add_word(&index, recording.size);
	add_word(&index, position);
	text_add(&index, magic, sizeof(magic));
	return file_write_all(fd, index.at, index.len);
}
