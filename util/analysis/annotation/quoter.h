/* Quotes the source lines of one function, and notes the files that are missing or too new. */
#pragma once

#include "util/analysis/annotation.h"
#include "util/analysis/annotation/source_files.h"

struct quoter {
	struct source_files *sources;
	const struct annotation_options *options;
	struct binary *binary;
	struct keymap files;  /* from the address of a path to its struct source_file */
	struct keymap opened; /* the addresses of those */
	VEC(struct source_trouble) troubles;
	struct arena arena;
};

#define QUOTER(sources, options, binary)                                                           \
	((struct quoter){ sources, options, binary, KEYMAP(1, 1), KEYMAP(1, 1) })

void quoter_release(struct quoter *quoter);

void quoter_add_line(struct quoter *quoter, const struct source_frame *source, struct text *text);
/* Appends a line for each kind of trouble that the files had. */
void quoter_add_notes(const struct quoter *quoter, struct text *notes);
