#include "util/analysis/annotation/source_files.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "util/base/parse.h"
#include "util/base/strtab.h"
#include "util/binary/files/blob.h"

enum {
	TAB_COLUMNS = 8,
};

struct source_files {
	pthread_mutex_t lock;
	struct strtab paths;
	VEC(struct source_file *) by_path;
};

struct source_files *source_files_create(void)
{
	return xcalloc(1, sizeof(struct source_files));
}

void source_files_destroy(struct source_files *files)
{
	vec_for_each(file, &files->by_path) {
		text_release(&(*file)->contents);
		vec_release(&(*file)->ends);
		free(*file);
	}
	vec_release(&files->by_path);
	strtab_release(&files->paths);
	free(files);
}

/* Gives the trouble. It reads no more than the stated size, since a file of /proc can block. */
static const char *read_contents(struct source_file *file, const char *path)
{
	struct stat status;
	if (stat(path, &status))
		return errno == EACCES ? "cannot be read" : "is missing";
	if (!S_ISREG(status.st_mode))
		return "is not a regular file";
	if (status.st_size > SOURCE_MOST_BYTES)
		return "is over 64 MiB";
	AUTO_CLOSE int fd = open_regular(path, 0);
	if (fd < 0)
		return "cannot be read";
	file->modified = status.st_mtime;
	struct text *contents = &file->contents;
	size_t size = status.st_size;
	vec_reserve(contents, size);
	while (contents->len < size) {
		ssize_t got = read(fd, contents->at + contents->len, size - contents->len);
		if (got <= 0)
			return got ? "cannot be read" : nullptr;
		contents->len += got;
	}
	return nullptr;
}

static void find_lines(struct source_file *file)
{
	const struct text *contents = &file->contents;
	for (size_t at = 0; at < contents->len; at++) {
		const char *end = memchr(contents->at + at, '\n', contents->len - at);
		at = end ? (size_t)(end - contents->at) : contents->len;
		vec_push(&file->ends, at);
	}
}

static struct source_file *entry_for(struct source_files *files, const char *path)
{
	HOLD(&files->lock);
	uint32_t id = strtab_add(&files->paths, path);
	if (id == files->by_path.len)
		vec_push(&files->by_path, xcalloc(1, sizeof(struct source_file)));
	return files->by_path.at[id];
}

const struct source_file *source_files_get(struct source_files *files, const char *path)
{
	struct source_file *file = entry_for(files, path);
	if (once_begin(&file->read)) {
		file->trouble = read_contents(file, path);
		find_lines(file);
		once_end(&file->read);
	}
	return file;
}

static void add_with_tabs(struct text *text, char *line)
{
	int columns = 0;
	for (const char *piece; (piece = strsep(&line, "\t"));) {
		size_t start = text->len;
		text_add_name(text, piece);
		if (!line)
			break;
		columns += text_columns(text_string(text) + start);
		text_repeat(text, ' ', TAB_COLUMNS - columns % TAB_COLUMNS);
		columns = 0;
	}
}

bool source_file_add_line(const struct source_file *file, uint32_t line, struct text *text)
{
	if (!line || line > file->ends.len)
		return false;
	const char *start = file->contents.at + (line > 1 ? file->ends.at[line - 2] + 1 : 0);
	size_t length = file->contents.at + file->ends.at[line - 1] - start;
	size_t mark = strlen(BYTE_ORDER_MARK);
	if (line == 1 && length >= mark && !memcmp(start, BYTE_ORDER_MARK, mark)) {
		start += mark;
		length -= mark;
	}
	bool is_cut = length > SOURCE_LINE_MOST_BYTES;
	length = MIN(length, SOURCE_LINE_MOST_BYTES);
	while (length && isspace((unsigned char)start[length - 1]))
		length--;
	char copy[SOURCE_LINE_MOST_BYTES + 1];
	memcpy(copy, start, length);
	copy[length] = '\0';
	add_with_tabs(text, copy);
	if (is_cut)
		text_puts(text, "...");
	return true;
}
