/* A page of text that is written in advance, and whose lines can lead somewhere. */
#pragma once

#include "util/view/browser/browser.h"

struct link {
	/* null if the line leads nowhere. */
	struct error *(*follow)(struct browser *browser, const struct link *link);
	void *subject;
	size_t index;
	struct place place; /* if it is in a binary, the key a follows the link too */
	const char *event;
};

struct sheet {
	struct page page;
	struct text title;
	const char *heading;
	struct text text; /* append lines here, each with its newline */
	size_t ended;
	VEC(struct sheet_line {
		size_t start;
		struct link link;
	}) lines;
};

extern const struct page_kind sheet_for_reading, sheet_of_links, sheet_with_heading;
/* It closes before a link is followed. */
extern const struct page_kind sheet_menu;

/* The title is printable. */
struct sheet *sheet_push(struct browser *browser, const struct page_kind *kind, const char *title);
/* Shows the lines that were appended since the last call, and gives them all one link. */
void sheet_end_lines(struct sheet *sheet, struct link link);
/* Ends the line that is being appended, and shows it. */
void sheet_end_line(struct sheet *sheet, struct link link);
/* One line with a link. */
PRINTF_LIKE(3) void sheet_add(struct sheet *sheet, struct link link, const char *format, ...);
/* Puts the cursor on the first line that leads somewhere. */
void sheet_go_to_link(struct sheet *sheet);
/* Adds printable lines, broken at spaces to fit the screen. */
void sheet_add_wrapped(struct sheet *sheet, const struct text *lines);
