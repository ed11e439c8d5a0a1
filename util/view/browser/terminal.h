/*
 * The screen and the keyboard. While a terminal is open, what is written to standard error is held
 * back, and any end of the program that it can see restores the terminal.
 */
#pragma once

#include "util/base/error.h"
#include "util/base/text.h"

/* Printable text has no control characters, so these can stand in it, to change its look. */
#define LOOK_PLAIN "\001"
#define LOOK_BOLD "\002"
#define LOOK_FAINT "\003"
#define LOOK_HOT "\004"
#define LOOK_WARM "\005"
#define LOOK_ACCENT "\006"

/* A key is a character, or one of these. */
enum {
	PRESS_NOTHING = 0,
	PRESS_TAB = '\t',
	PRESS_ENTER = '\n',
	PRESS_CLEAR = 'U' & 0x1f,
	PRESS_ESCAPE = 0x1b,
	PRESS_BACKSPACE = 0x7f,
	PRESS_UP = 0x110000,
	PRESS_DOWN,
	PRESS_LEFT,
	PRESS_RIGHT,
	PRESS_PAGE_UP,
	PRESS_PAGE_DOWN,
	PRESS_HOME,
	PRESS_END,
	PRESS_BACK_TAB,
	PRESS_HELP,
	PRESS_RESIZE,
	PRESS_HANG_UP,
};

struct terminal;

/* Whether standard output is a terminal that can be drawn on, and there is a keyboard. */
bool terminal_is_usable(void);
struct error *terminal_open(struct terminal **ret);
/* Prints what was held back. */
void terminal_close(struct terminal *terminal);

int terminal_rows(const struct terminal *terminal);
int terminal_columns(const struct terminal *terminal);
/* Fills a row with printable text, less its first `shift` columns. */
void terminal_draw(struct terminal *terminal, int row, const char *text, int shift, bool inverse);
/* Shows what was drawn, with the cursor in the last row if `cursor_column` is not negative. */
void terminal_show(struct terminal *terminal, int cursor_column);

/* The next key; PRESS_NOTHING once `fd` is readable or the time is up. -1 stands for neither. */
int terminal_key(struct terminal *terminal, int fd, int timeout_ms);
/* Appends the lines that went to standard error since the last call. */
void terminal_take_notices(struct terminal *terminal, struct text *lines);
