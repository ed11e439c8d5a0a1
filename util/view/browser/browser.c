#include "util/view/browser/browser.h"

#include <wchar.h>
#include <wctype.h>

#include "util/view/browser/sheet.h"

enum {
	SHIFT_STEP = 16,
};

#define COMMON_HELP                                                                                \
	"Up Down        move; also PgUp, PgDn or Space, Home and End\n"                            \
	"Right Left     scroll sideways; at the left edge, Left goes back\n"                       \
	"Esc            go back\n"                                                                 \
	"q              close this page; on the first, quit\n"                                     \
	"Q Ctrl-C       quit\n"                                                                    \
	"? h F1         this help\n"

struct error *browser_open(struct browser_source *source, struct browser **ret)
{
	struct browser browser = { .source = source, .stale = true };
	TRY(terminal_open(&browser.terminal));
	*ret = xmemdup(&browser, sizeof(browser));
	return nullptr;
}

void browser_close(struct browser *browser)
{
	terminal_close(browser->terminal);
	while (browser->pages.len)
		browser_pop(browser);
	vec_release(&browser->pages);
	text_release(&browser->message);
	text_release(&browser->notices);
	text_release(&browser->sought);
	text_release(&browser->question.typed);
	free(browser);
}

void browser_push(struct browser *browser, struct page *page)
{
	page->browser = browser;
	vec_push(&browser->pages, page);
}

void browser_pop(struct browser *browser)
{
	struct page *page = browser->pages.at[--browser->pages.len];
	page->kind->destroy(page);
}

void browser_say(struct browser *browser, const char *format, ...)
{
	AUTO_TEXT struct text words = {};
	va_list args;
	va_start(args, format);
	text_vprintf(&words, format, args);
	va_end(args);
	browser->message.len = 0;
	text_add_name(&browser->message, text_string(&words));
	browser->stale = true;
}

static void draw_last_row(struct browser *browser, struct text *text, int shift)
{
	terminal_draw(browser->terminal, terminal_rows(browser->terminal) - 1, text_string(text),
		      shift, false);
}

void browser_busy(struct browser *browser, const char *doing)
{
	AUTO_TEXT struct text text = {};
	text_printf(&text, LOOK_BOLD "%s...", doing);
	draw_last_row(browser, &text, 0);
	terminal_show(browser->terminal, -1);
	browser->stale = true;
}

void browser_ask(struct browser *browser, const char *prompt, const char *suggested,
		 answer_fn *answer)
{
	text_release(&browser->question.typed);
	browser->question = (struct question){ prompt, answer };
	text_puts(&browser->question.typed, suggested);
}

void text_add_share(struct text *text, double share)
{
	text_puts(text, look_of_share(share));
	text_add_percent(text, share, 6);
	text_puts(text, LOOK_PLAIN);
}

static size_t page_rows(const struct page *page)
{
	int rows = terminal_rows(page->browser->terminal) - 2 - !!page->kind->heading;
	return MAX(rows, 1);
}

void page_go_to(struct page *page, size_t line)
{
	page->cursor = line;
	if (line < page->top || line >= page->top + page_rows(page))
		page->top = line - MIN(line, page_rows(page) / 2);
}

static void bring_cursor_into_view(struct page *page)
{
	size_t rows = page_rows(page);
	page->cursor = MIN(page->cursor, page->count - !!page->count);
	page->top = MIN(MIN(page->top, page->cursor), page->count - MIN(page->count, rows));
	if (page->cursor >= page->top + rows)
		page->top = page->cursor + 1 - rows;
}

/* Gives the cursor's column, or -1. */
static int draw_status(struct browser *browser, const struct page *page)
{
	AUTO_TEXT struct text text = {};
	int width = terminal_columns(browser->terminal);
	if (browser->question.prompt) {
		text_printf(&text, "%s: %s", browser->question.prompt,
			    text_string(&browser->question.typed));
		int end = text_columns(text_string(&text));
		draw_last_row(browser, &text, MAX(end + 1 - width, 0));
		return MIN(end, width - 1);
	}
	if (browser->message.len) {
		text_printf(&text, LOOK_BOLD "%s", text_string(&browser->message));
	} else {
		AUTO_FREE char *place =
			xasprintf(" %zu/%zu", page->cursor + !!page->count, page->count);
		text_puts(&text, LOOK_ACCENT);
		text_add_fitted(&text, page->kind->hints, -MAX(width - (int)strlen(place), 1));
		text_printf(&text, LOOK_FAINT "%s", place);
	}
	draw_last_row(browser, &text, 0);
	return -1;
}

static void draw(struct browser *browser)
{
	struct terminal *terminal = browser->terminal;
	struct page *page = *vec_last(&browser->pages);
	bring_cursor_into_view(page);
	AUTO_TEXT struct text text = {};
	int row = 0;
	page->kind->title(page, &text);
	terminal_draw(terminal, row++, text_string(&text), 0, true);
	if (page->kind->heading) {
		text.len = 0;
		text_puts(&text, LOOK_BOLD);
		page->kind->heading(page, &text);
		terminal_draw(terminal, row++, text_string(&text), page->shift, false);
	}
	for (size_t line = page->top; line < page->top + page_rows(page); line++) {
		text.len = 0;
		if (line < page->count)
			page->kind->line(page, line, &text);
		terminal_draw(terminal, row++, text_string(&text), page->shift,
			      line == page->cursor && page->count);
	}
	terminal_show(terminal, draw_status(browser, page));
	browser->stale = false;
}

static struct error *seek_next(struct page *page)
{
	const char *words = text_string(&page->browser->sought);
	AUTO_TEXT struct text text = {};
	for (size_t step = 1; step <= page->count; step++) {
		size_t line = (page->cursor + step) % page->count;
		text.len = 0;
		page->kind->line(page, line, &text);
		if (strcasestr(text_string(&text), words)) {
			page_go_to(page, line);
			return nullptr;
		}
	}
	return error_format("no line has '%s'", words);
}

static struct error *seek(struct page *page, const char *words)
{
	if (page->kind->filter) {
		page->kind->filter(page, words);
		return nullptr;
	}
	page->browser->sought.len = 0;
	text_puts(&page->browser->sought, words);
	return seek_next(page);
}

static void edit(struct text *typed, int key)
{
	char bytes[MB_LEN_MAX];
	if (key == PRESS_CLEAR || key == PRESS_ESCAPE) {
		typed->len = 0;
	} else if (key == PRESS_BACKSPACE) {
		while (typed->len && (typed->at[--typed->len] & 0xc0) == 0x80)
			continue;
	} else if (key < PRESS_UP && iswprint(key)) {
		text_add(typed, bytes, wcrtomb(bytes, key, &(mbstate_t){}));
	}
}

static struct error *press_in_question(struct page *page, int key)
{
	struct question *question = &page->browser->question;
	edit(&question->typed, key);
	if (key == PRESS_ENTER || key == PRESS_ESCAPE)
		question->prompt = nullptr;
	if (question->as_typed ? key == PRESS_ENTER && question->typed.len : key != PRESS_ENTER)
		return nullptr;
	AUTO_FREE char *answer = xstrdup(text_string(&question->typed));
	return question->answer(page, answer);
}

static void show_help(struct page *page)
{
	struct sheet *sheet = sheet_push(page->browser, &sheet_for_reading, "Keys");
	text_puts(&sheet->text, page->kind->help);
	if (!page->kind->filter)
		text_puts(&sheet->text, "/ n            search, and search again\n");
	text_puts(&sheet->text, "\n" COMMON_HELP);
	sheet_end_lines(sheet, (struct link){});
}

static bool move_cursor(struct page *page, int key)
{
	size_t rows = page_rows(page);
	if (key == PRESS_UP) {
		page->cursor -= !!page->cursor;
	} else if (key == PRESS_DOWN) {
		page->cursor++;
	} else if (key == PRESS_PAGE_UP) {
		page->cursor -= MIN(page->cursor, rows);
		page->top -= MIN(page->top, rows);
	} else if (key == PRESS_PAGE_DOWN || key == ' ') {
		page->cursor += rows;
		page->top += rows;
	} else if (key == PRESS_HOME || key == PRESS_END) {
		page->cursor = key == PRESS_HOME ? 0 : page->count;
	} else if (key == PRESS_RIGHT || (key == PRESS_LEFT && page->shift)) {
		page->shift += key == PRESS_RIGHT ? SHIFT_STEP : -SHIFT_STEP;
	} else {
		return false;
	}
	return true;
}

static struct error *press(struct browser *browser, int key)
{
	struct page *page = *vec_last(&browser->pages);
	bring_cursor_into_view(page);
	if (browser->question.prompt)
		return press_in_question(page, key);
	if (move_cursor(page, key))
		return nullptr;
	bool back = key == PRESS_ESCAPE || key == PRESS_LEFT;
	if (key == 'Q' || (key == 'q' && browser->pages.len == 1)) {
		browser->ended = true;
	} else if (back && page->kind->takes_escape) {
		return page->kind->press(page, PRESS_ESCAPE);
	} else if (back || key == 'q') {
		if (browser->pages.len > 1)
			browser_pop(browser);
	} else if (key == '?' || key == 'h' || key == PRESS_HELP) {
		show_help(page);
	} else if (key == '/') {
		browser_ask(browser, page->kind->filter ? "Filter" : "Search", "", seek);
		browser->question.as_typed = page->kind->filter;
	} else if (key == 'n' && !page->kind->filter) {
		return seek_next(page);
	} else {
		return page->kind->press(page, key);
	}
	return nullptr;
}

static void take_notices(struct browser *browser)
{
	size_t known = browser->notices.len;
	terminal_take_notices(browser->terminal, &browser->notices);
	const char *news = text_string(&browser->notices) + known;
	if (*news)
		browser_say(browser, "%.*s", (int)strcspn(news, "\n"), news);
}

void browser_serve(struct browser *browser, int fd, int timeout_ms)
{
	while (!browser->ended) {
		/* Keys that were typed ahead are not each worth a screen. */
		int key = browser->stale ? terminal_key(browser->terminal, -1, 0) : PRESS_NOTHING;
		if (!key) {
			take_notices(browser);
			if (browser->stale)
				draw(browser);
			key = terminal_key(browser->terminal, fd, timeout_ms);
		}
		if (!key)
			return;
		timeout_ms = 0;
		browser->stale = true;
		browser->ended = key == PRESS_HANG_UP;
		if (key >= PRESS_RESIZE)
			continue;
		browser->message.len = 0;
		AUTO(error_drop) struct error *error = press(browser, key);
		if (error)
			browser_say(browser, "%s", error->message);
	}
}

void browser_run(struct browser *browser)
{
	while (!browser->ended)
		browser_serve(browser, -1, -1);
}
