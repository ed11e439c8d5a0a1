/*
 * The source files that debug information names, each read once, on any thread. A path from a
 * binary may lead anywhere, so only regular files of a bounded size are read.
 */
#pragma once

#include <time.h>

#include "util/base/text.h"
#include "util/base/workers.h"

enum {
	SOURCE_MOST_BYTES = 64 << 20,
	SOURCE_LINE_MOST_BYTES = 400, /* a longer line is cut */
};

struct source_file {
	const char *trouble; /* why it was not read, or null */
	time_t modified;
	struct text contents;
	u32_vec ends; /* of each line, without its newline */
	struct once read;
};

struct source_files *source_files_create(void);
void source_files_destroy(struct source_files *files);

/* The result lasts as long as `files`. */
const struct source_file *source_files_get(struct source_files *files, const char *path);

/* Appends a line, counted from 1, as printable text. False if the file has no such line. */
bool source_file_add_line(const struct source_file *file, uint32_t line, struct text *text);
