/*
 * Option tables. One table parses a command line into a struct, and prints the help and the shell
 * completions. It ends with an empty entry:
 *
 *	static const struct option_spec table[] = {
 *		{ "input", 'i', OPTION(struct settings, input), "FILE", "read FILE" },
 *		{ "quiet", 'q', OPTION(struct settings, quiet), nullptr, "print no header" },
 *		{ OPTION_GROUP(struct settings, target, target_options) },
 *		{ "gtk", OPTION_ABSENT("use --tui") },
 *		{},
 *	};
 *
 * The field's type is the option's: a bool or a choice is a flag and also has --no-NAME; a const
 *char *, a uint64_t or a double takes a value; a string_vec takes one each time that it is given.
 */
#pragma once

#include <stddef.h>

#include "util/base/error.h"
#include "util/base/text.h"

/* A flag whose default depends on something else. */
enum choice : uint8_t {
	CHOICE_UNSET,
	CHOICE_YES,
	CHOICE_NO,
};

enum option_kind {
	OPTION_KIND_END,
	OPTION_KIND_FLAG,
	OPTION_KIND_CHOICE,
	OPTION_KIND_STRING,
	OPTION_KIND_NUMBER,
	OPTION_KIND_REAL,
	OPTION_KIND_LIST,
	OPTION_KIND_CALL,
	OPTION_KIND_GROUP,
	OPTION_KIND_ABSENT,
};

/* Gets the struct that its table fills. `value` is null if the option takes none. */
typedef struct error *option_fn(void *settings, const char *value);

struct option_spec {
	const char *name; /* null if it has only a letter */
	char letter;	  /* 0 if it has only a name */
	enum option_kind kind;
	size_t offset;
	const char *value; /* the value's name in the help; null if there is none */
	const char *help;  /* null for another spelling of the entry before it */
	/* If set, the value is optional and attached (-z3, --armnn=counters); this is the default.
	 */
	const char *implied;
	/* The optional value may also be the next word, unless that starts with '-'. */
	bool takes_next_word;
	option_fn *call;
	const struct option_spec *group;
};

/* clang-format off */
#define OPTION(type, field)						\
	.kind = _Generic(((type *)0)->field,				\
		bool: OPTION_KIND_FLAG,					\
		enum choice: OPTION_KIND_CHOICE,			\
		const char *: OPTION_KIND_STRING,			\
		uint64_t: OPTION_KIND_NUMBER,				\
		double: OPTION_KIND_REAL,				\
		string_vec: OPTION_KIND_LIST),				\
	.offset = offsetof(type, field)
/* clang-format on */
/* For options whose order matters. */
#define OPTION_CALL(fn) .call = (fn), .kind = OPTION_KIND_CALL, .offset = 0
/* Includes a shared table, which fills `field`. */
#define OPTION_GROUP(type, field, table)                                                           \
	.kind = OPTION_KIND_GROUP, .offset = offsetof(type, field), .group = (table)
/* An option of perf's that perch lacks. Using it is an error that gives the advice. */
#define OPTION_ABSENT(advice) .kind = OPTION_KIND_ABSENT, .help = (advice)

/* An option with the offset of its table's struct, once groups are opened out. */
struct option_entry {
	const struct option_spec *spec;
	size_t base;
	bool has_letter; /* from options_listed(): no earlier option has taken it */
};
typedef VEC(struct option_entry) option_entry_vec;

/* The first entry to use a name or a letter keeps it. */
void options_flatten(const struct option_spec *table, option_entry_vec *entries);
/* The same without those that the help leaves out. */
void options_listed(const struct option_spec *table, option_entry_vec *entries);

enum {
	MOST_GIVEN_OPTIONS = 128, /* more than any table has */
};

struct command_line {
	int argc;
	char **argv;		   /* ends with null; argv[0] is the command's name */
	bool operands_end_options; /* the first operand starts another program's command line */
	bool wants_help;	   /* result */
	const struct option_spec *given[MOST_GIVEN_OPTIONS]; /* result: each once */
	size_t given_count;
};

/* Fills `settings`, and leaves only the operands in `line`. The caller releases any string_vec. */
struct error *options_parse(const struct option_spec *table, void *settings,
			    struct command_line *line);
void options_describe(const struct option_spec *table, struct text *help);

/*
 * For an option, `mode`, that makes others meaningless: these refuse a parsed line that has an
 * option outside the list, or inside it. A list has long names with spaces between them.
 */
struct error *options_allow_only(const struct command_line *line, const char *mode,
				 const char *names);
struct error *options_forbid(const struct command_line *line, const char *mode, const char *names);
