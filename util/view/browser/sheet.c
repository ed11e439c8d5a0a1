#include "util/view/browser/sheet.h"

#include "util/view/prose.h"

static void print_title(const struct page *page, struct text *text)
{
	const struct sheet *sheet = (const struct sheet *)page;
	text_add(text, sheet->title.at, sheet->title.len);
}

static void print_heading(const struct page *page, struct text *text)
{
	text_puts(text, ((const struct sheet *)page)->heading);
}

static void print_line(const struct page *page, size_t index, struct text *text)
{
	const struct sheet *sheet = (const struct sheet *)page;
	text_puts(text, sheet->text.at + sheet->lines.at[index].start);
}

static void go_to_next_link(struct sheet *sheet, bool backwards)
{
	size_t count = sheet->page.count;
	for (size_t step = 1; step <= count; step++) {
		size_t line = (sheet->page.cursor + (backwards ? count - step : step)) % count;
		if (sheet->lines.at[line].link.follow) {
			page_go_to(&sheet->page, line);
			return;
		}
	}
}

void sheet_go_to_link(struct sheet *sheet)
{
	if (sheet->page.count && !sheet->lines.at->link.follow)
		go_to_next_link(sheet, false);
}

static struct error *press(struct page *page, int key)
{
	struct sheet *sheet = (struct sheet *)page;
	if (key == PRESS_TAB || key == PRESS_BACK_TAB)
		go_to_next_link(sheet, key == PRESS_BACK_TAB);
	if (!page->count)
		return nullptr;
	struct browser *browser = page->browser;
	struct link link = sheet->lines.at[page->cursor].link;
	bool is_code = link.place.dso != DSO_UNKNOWN;
	if (!link.follow || (key != PRESS_ENTER && !(key == 'a' && is_code)))
		return nullptr;
	if (page->kind == &sheet_menu)
		browser_pop(browser);
	return link.follow(browser, &link);
}

static void destroy(struct page *page)
{
	struct sheet *sheet = (struct sheet *)page;
	text_release(&sheet->title);
	text_release(&sheet->text);
	vec_release(&sheet->lines);
	free(sheet);
}

#define SHEET .title = print_title, .line = print_line, .press = press, .destroy = destroy
#define LINKS                                                                                      \
	.hints = "Enter open  Tab next  / search  q close  ? help",                                \
	.help = "Enter          open what the line names\n"                                        \
		"a              annotate the instruction that it names\n"                          \
		"Tab Shift-Tab  the next or the previous line that opens\n"

const struct page_kind sheet_for_reading = { SHEET, .hints = "/ search  q close", .help = "" };
const struct page_kind sheet_of_links = { SHEET, LINKS };
const struct page_kind sheet_with_heading = { SHEET, LINKS, .heading = print_heading };
const struct page_kind sheet_menu = { SHEET, .hints = "Enter choose  Esc cancel",
				      .help = "Enter          choose\n" };

struct sheet *sheet_push(struct browser *browser, const struct page_kind *kind, const char *title)
{
	struct sheet *sheet = xcalloc(1, sizeof(*sheet));
	sheet->page.kind = kind;
	text_puts(&sheet->title, title);
	browser_push(browser, &sheet->page);
	return sheet;
}

void sheet_end_lines(struct sheet *sheet, struct link link)
{
	for (size_t at = sheet->ended; at < sheet->text.len; at++) {
		if (sheet->text.at[at] != '\n')
			continue;
		sheet->text.at[at] = '\0';
		vec_push(&sheet->lines, (struct sheet_line){ sheet->ended, link });
		sheet->ended = at + 1;
	}
	sheet->page.count = sheet->lines.len;
}

void sheet_end_line(struct sheet *sheet, struct link link)
{
	text_putc(&sheet->text, '\n');
	sheet_end_lines(sheet, link);
}

void sheet_add(struct sheet *sheet, struct link link, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	text_vprintf(&sheet->text, format, args);
	va_end(args);
	sheet_end_line(sheet, link);
}

void sheet_add_wrapped(struct sheet *sheet, const struct text *lines)
{
	struct wrapping wrapping = { terminal_columns(sheet->page.browser->terminal) };
	text_add_wrapped_lines(&sheet->text, lines, wrapping);
	sheet_end_lines(sheet, (struct link){});
}
