/*
 * The browser is a stack of pages. A page is a list of lines, which it formats only when they are
 * on the screen. Moving, searching, questions and help are the same on every page, and are here.
 */
#pragma once

#include "util/view/browser/source.h"
#include "util/view/browser/terminal.h"

struct page {
	const struct page_kind *kind;
	struct browser *browser;
	size_t count; /* of lines */
	size_t cursor, top;
	int shift; /* columns that are scrolled off to the left */
};

/* All text is printable, with the looks of terminal.h. */
struct page_kind {
	const char *hints; /* for the last row */
	const char *help;  /* a line for each key */
	void (*title)(const struct page *page, struct text *text);
	void (*heading)(const struct page *page, struct text *text); /* optional */
	void (*line)(const struct page *page, size_t index, struct text *text);
	/* Gets the keys that mean nothing to the browser. An error is shown, and ends nothing. */
	struct error *(*press)(struct page *page, int key);
	/* Optional: '/' hides the lines that lack the words, instead of moving to the next. */
	void (*filter)(struct page *page, const char *words);
	bool takes_escape; /* and is not closed by it */
	void (*destroy)(struct page *page);
};

typedef struct error *answer_fn(struct page *page, const char *answer);

struct browser {
	struct terminal *terminal;
	struct browser_source *source;
	VEC(struct page *) pages;
	bool ended, stale;
	struct text message; /* until the next key */
	struct text notices; /* every line that went to standard error */
	struct text sought;
	struct question {
		const char *prompt; /* null if none is being asked */
		answer_fn *answer;
		bool as_typed; /* the answer is given after every key */
		struct text typed;
	} question;
};

/* The source must outlive the browser. */
struct error *browser_open(struct browser_source *source, struct browser **ret);
void browser_close(struct browser *browser);
DEFINE_DROP(browser, browser_close)

/* Answers keys until none is waiting and `fd` is readable or the time is up; -1 is neither. */
void browser_serve(struct browser *browser, int fd, int timeout_ms);
/* The same until the last page is closed. */
void browser_run(struct browser *browser);

/* Takes over the page. */
void browser_push(struct browser *browser, struct page *page);
void browser_pop(struct browser *browser);

PRINTF_LIKE(2) void browser_say(struct browser *browser, const char *format, ...);
/* Says at once what is about to take a while. */
void browser_busy(struct browser *browser, const char *doing);
void browser_ask(struct browser *browser, const char *prompt, const char *suggested,
		 answer_fn *answer);

/* Moves the cursor, and if that is off the screen, brings it to the middle. */
void page_go_to(struct page *page, size_t line);

/* As in perf: red from 5%, green from 0.5%. */
static inline const char *look_of_share(double share)
{
	return share >= 5 ? LOOK_HOT : share >= 0.5 ? LOOK_WARM : LOOK_PLAIN;
}

/* A percentage in 7 columns, in its look. */
void text_add_share(struct text *text, double share);
