/* The grammar of -e: text to a tree, with no look at the machine. */
#pragma once

#include "util/base/arena.h"
#include "util/base/error.h"
#include "util/base/vec.h"

/* A piece of the text. */
struct word {
	const char *text; /* a copy; null if the piece is absent */
	size_t start, end;
};

/* "name" or "name=value", between slashes. */
struct term {
	struct word name, value;
};
typedef VEC(struct term) term_vec;

enum event_form {
	FORM_NAME,	 /* cycles, r1a8, cpu/event=0x3c/ */
	FORM_TRACEPOINT, /* name:detail */
	FORM_BREAKPOINT, /* mem:detail/length:access */
};

struct event_syntax {
	enum event_form form;
	struct word whole;
	struct word name, detail, length, access;
	struct word suffix; /* the terms and modifiers as they were written */
	bool has_terms;
	term_vec terms;
	struct word modifiers;
};

/* An event outside braces is a group of one. */
struct group_syntax {
	bool braced;
	struct word name, modifiers;
	VEC(struct event_syntax) events;
};

struct syntax {
	const char *text;
	VEC(struct group_syntax) groups;
	struct arena arena;
};

#define AUTO_SYNTAX AUTO(syntax_release)

/* Release the result even after an error. */
struct error *syntax_parse(const char *text, struct syntax *ret);
/* The same for a list of terms alone, as sysfs defines an event. Gives one group of one event. */
struct error *syntax_parse_terms(const char *text, struct syntax *ret);
void syntax_release(struct syntax *syntax);

/* "PROBLEM in 'a,>>b<<,c'; CURE". */
PRINTF_LIKE(4)
struct error *syntax_mistake(const struct syntax *syntax, struct word where, const char *problem,
			     const char *cure_format, ...);
