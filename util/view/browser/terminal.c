#include "util/view/browser/terminal.h"

#define NCURSES_WIDECHAR 1
#define NCURSES_NOMACROS
#include <curses.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <term.h>
#include <wchar.h>

/* term.h has a macro for every capability. */
#undef lines

#define CONTROLLING_TERMINAL "/dev/tty"

enum {
	ESCAPE_DELAY_MS = 25,
	LOOKS = 7,
};

struct terminal {
	FILE *own; /* the controlling terminal, if a standard stream leads elsewhere */
	SCREEN *screen;
	int keyboard;
	int real_stderr; /* -1 if standard error is left alone */
	off_t notices_taken;
	attr_t looks[LOOKS];
};

static const int fatal_signals[] = { SIGHUP,  SIGINT,  SIGQUIT, SIGILL,	 SIGTRAP, SIGABRT,
				     SIGBUS,  SIGFPE,  SIGUSR1, SIGSEGV, SIGUSR2, SIGPIPE,
				     SIGALRM, SIGTERM, SIGXCPU, SIGXFSZ, SIGSYS };

static bool can_be_drawn_on(int fd)
{
	int found;
	if (setupterm(nullptr, fd, &found) != OK)
		return false;
	bool addressable = cursor_address;
	del_curterm(cur_term);
	return addressable;
}

bool terminal_is_usable(void)
{
	if (!isatty(STDOUT_FILENO))
		return false;
	/* A job in the background would be stopped for touching the terminal. */
	pid_t foreground = tcgetpgrp(STDOUT_FILENO);
	bool has_keyboard = foreground < 0 ? isatty(STDIN_FILENO) : foreground == getpgrp();
	return has_keyboard && can_be_drawn_on(STDOUT_FILENO);
}

static void replay_notices(int to)
{
	char bytes[4096];
	ssize_t size;
	for (off_t at = 0; (size = pread(STDERR_FILENO, bytes, sizeof(bytes), at)) > 0; at += size)
		if (write(to, bytes, size) != size)
			return;
}

/* For an end that does not come through terminal_close(). */
static void leave_in_haste(void)
{
	if (!stdscr || isendwin())
		return;
	endwin();
	AUTO_CLOSE int terminal = open(CONTROLLING_TERMINAL, O_WRONLY | O_CLOEXEC);
	replay_notices(terminal);
}

static void die_of(int signal)
{
	int interrupted = errno;
	leave_in_haste();
	raise(signal);
	errno = interrupted;
}

static void replace_handlers(sighandler_t old, sighandler_t new)
{
	struct sigaction action = { .sa_handler = new, .sa_flags = SA_RESETHAND }, present;
	sigfillset(&action.sa_mask);
	for (size_t i = 0; i < ARRAY_LEN(fatal_signals); i++)
		if (!sigaction(fatal_signals[i], nullptr, &present) && present.sa_handler == old)
			sigaction(fatal_signals[i], &action, nullptr);
}

static void hold_back_notices(struct terminal *terminal)
{
	AUTO_CLOSE int held = isatty(STDERR_FILENO) ? memfd_create("notices", MFD_CLOEXEC) : -1;
	terminal->real_stderr = held < 0 ? -1 : fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
	if (terminal->real_stderr >= 0)
		dup2(held, STDERR_FILENO);
}

static void choose_looks(attr_t *looks)
{
	looks[(int)*LOOK_BOLD] = looks[(int)*LOOK_HOT] = A_BOLD;
	const char *no_colour = getenv("NO_COLOR");
	if ((no_colour && *no_colour) || !has_colors() || start_color() != OK ||
	    use_default_colors() != OK)
		return;
	looks[(int)*LOOK_FAINT] = A_DIM;
	const short colours[LOOKS] = { [4] = COLOR_RED,
				       COLOR_GREEN,
				       COLOR_CYAN }; /* from LOOK_HOT */
	for (int look = (int)*LOOK_HOT; look < LOOKS; look++) {
		init_pair((short)look, colours[look], -1);
		looks[look] |= COLOR_PAIR(look);
	}
}

struct error *terminal_open(struct terminal **ret)
{
	bool shows = isatty(STDOUT_FILENO), types = isatty(STDIN_FILENO);
	AUTO(stream_drop) FILE *own = shows && types ? nullptr : fopen(CONTROLLING_TERMINAL, "r+e");
	if (!own && !(shows && types))
		return error_format("the browser needs a terminal; use --stdio");
	FILE *screen = shows ? stdout : own, *keyboard = types ? stdin : own;
	if (!can_be_drawn_on(fileno(screen)))
		return error_format(
			"cannot draw on a terminal of type '%s'; set TERM, or use --stdio",
			getenv("TERM") ?: "");

	/* ncurses leaves alone the signals that already have a handler. */
	replace_handlers(SIG_DFL, die_of);
	atexit(leave_in_haste);
	struct terminal terminal = { .screen = newterm(nullptr, screen, keyboard),
				     .keyboard = fileno(keyboard) };
	if (!terminal.screen)
		return error_format("cannot set up the terminal; use --stdio");
	terminal.own = STEAL(own);
	cbreak();
	noecho();
	keypad(stdscr, true);
	nodelay(stdscr, true);
	set_escdelay(ESCAPE_DELAY_MS);
	typeahead(-1);
	choose_looks(terminal.looks);
	hold_back_notices(&terminal);
	*ret = xmemdup(&terminal, sizeof(terminal));
	return nullptr;
}

void terminal_close(struct terminal *terminal)
{
	endwin();
	replace_handlers(die_of, SIG_DFL);
	delscreen(terminal->screen);
	if (terminal->real_stderr >= 0) {
		replay_notices(terminal->real_stderr);
		dup2(terminal->real_stderr, STDERR_FILENO);
		close(terminal->real_stderr);
	}
	stream_drop(&terminal->own);
	free(terminal);
}

int terminal_rows(const struct terminal *terminal)
{
	return getmaxy(stdscr);
}

int terminal_columns(const struct terminal *terminal)
{
	return getmaxx(stdscr);
}

/* Takes one character off the text. What a terminal could misread becomes a question mark. */
static wchar_t take_character(const char **text)
{
	wchar_t character;
	ssize_t size = (ssize_t)mbrtowc(&character, *text, MB_CUR_MAX, &(mbstate_t){});
	*text += MAX(size, 1);
	return size > 0 && wcwidth(character) >= 0 ? character : L'?';
}

void terminal_draw(struct terminal *terminal, int row, const char *text, int shift, bool inverse)
{
	int width = terminal_columns(terminal);
	attr_t plain = inverse ? A_REVERSE : A_NORMAL;
	wattrset(stdscr, plain);
	if (mvwhline(stdscr, row, 0, ' ' | plain, width) == ERR)
		return;
	for (int column = -shift; *text;) {
		if ((unsigned char)*text < LOOKS) {
			attr_t look = terminal->looks[(int)*text++];
			wattrset(stdscr, inverse ? plain : look);
			continue;
		}
		wchar_t character = take_character(&text);
		int taken = wcwidth(character);
		if (column + MAX(taken, 1) > width)
			break;
		/* A combining character needs one before it. */
		if (column >= !taken)
			mvwaddnwstr(stdscr, row, column, &character, 1);
		column += taken;
	}
}

void terminal_show(struct terminal *terminal, int cursor_column)
{
	curs_set(cursor_column >= 0);
	wmove(stdscr, terminal_rows(terminal) - 1, MAX(cursor_column, 0));
	wrefresh(stdscr);
}

static int read_key(void)
{
	static const struct {
		wint_t code;
		int press;
	} named[] = {
		{ KEY_UP, PRESS_UP },	      { KEY_DOWN, PRESS_DOWN },
		{ KEY_LEFT, PRESS_LEFT },     { KEY_RIGHT, PRESS_RIGHT },
		{ KEY_PPAGE, PRESS_PAGE_UP }, { KEY_NPAGE, PRESS_PAGE_DOWN },
		{ KEY_HOME, PRESS_HOME },     { KEY_END, PRESS_END },
		{ KEY_BTAB, PRESS_BACK_TAB }, { KEY_BACKSPACE, PRESS_BACKSPACE },
		{ KEY_ENTER, PRESS_ENTER },   { KEY_F(1), PRESS_HELP },
		{ KEY_RESIZE, PRESS_RESIZE },
	};
	wint_t code;
	for (int kind; (kind = wget_wch(stdscr, &code)) != ERR;) {
		if (kind == OK && code == ('L' & 0x1f)) {
			clearok(curscr, true);
			return PRESS_RESIZE;
		}
		if (kind == OK && code)
			return code == '\b' ? PRESS_BACKSPACE : (int)code;
		for (size_t i = 0; i < ARRAY_LEN(named); i++)
			if (named[i].code == code)
				return named[i].press;
	}
	return PRESS_NOTHING;
}

int terminal_key(struct terminal *terminal, int fd, int timeout_ms)
{
	/* A resize between the read and the wait must still end the wait. */
	sigset_t resize, original;
	sigemptyset(&resize);
	sigaddset(&resize, SIGWINCH);
	pthread_sigmask(SIG_BLOCK, &resize, &original);
	int key = read_key();
	if (!key) {
		struct pollfd watched[] = { { terminal->keyboard, POLLIN }, { fd, POLLIN } };
		struct timespec timeout = { timeout_ms / 1000, timeout_ms % 1000 * 1000000L };
		ppoll(watched, ARRAY_LEN(watched), timeout_ms < 0 ? nullptr : &timeout, &original);
		key = watched->revents & ~POLLIN ? PRESS_HANG_UP : read_key();
	}
	pthread_sigmask(SIG_SETMASK, &original, nullptr);
	return key;
}

void terminal_take_notices(struct terminal *terminal, struct text *lines)
{
	char bytes[4096];
	ssize_t size;
	while (terminal->real_stderr >= 0 &&
	       (size = pread(STDERR_FILENO, bytes, sizeof(bytes), terminal->notices_taken)) > 0) {
		text_add(lines, bytes, size);
		terminal->notices_taken += size;
	}
}
