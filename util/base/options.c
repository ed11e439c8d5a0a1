#include "util/base/options.h"

#include <getopt.h>
#include <math.h>

#include "util/base/parse.h"
#include "util/base/suggest.h"

enum {
	/* getopt_long() returns this plus twice the entry's index, plus one if it is negated. */
	FIRST_LONG = 256,
	HELP_COLUMN = 32,
};

struct parser {
	option_entry_vec entries;
	VEC(struct option) longs;
	struct text letters;
	struct arena names;
};

static void parser_release(struct parser *parser)
{
	vec_release(&parser->entries);
	vec_release(&parser->longs);
	text_release(&parser->letters);
	arena_release(&parser->names);
}

static const struct option_entry *find_name(const option_entry_vec *entries, const char *name)
{
	vec_for_each(entry, entries)
		if (name && entry->spec->name && !strcmp(entry->spec->name, name))
			return entry;
	return nullptr;
}

static const struct option_entry *find_letter(const option_entry_vec *entries, int letter)
{
	vec_for_each(entry, entries)
		if (letter && entry->spec->letter == letter)
			return entry;
	return nullptr;
}

static void flatten_at(const struct option_spec *table, size_t base, option_entry_vec *entries)
{
	for (const struct option_spec *spec = table; spec->kind; spec++) {
		if (spec->kind == OPTION_KIND_GROUP)
			flatten_at(spec->group, base + spec->offset, entries);
		else if (!find_name(entries, spec->name))
			vec_push(entries, (struct option_entry){ spec, base });
	}
}

void options_flatten(const struct option_spec *table, option_entry_vec *entries)
{
	flatten_at(table, 0, entries);
}

void options_listed(const struct option_spec *table, option_entry_vec *entries)
{
	AUTO_VEC option_entry_vec all = {};
	options_flatten(table, &all);
	vec_for_each(entry, &all) {
		if (entry->spec->kind == OPTION_KIND_ABSENT || !entry->spec->help)
			continue;
		vec_push(entries, *entry)->has_letter =
			find_letter(&all, entry->spec->letter) == entry;
	}
}

static int argument_rule(const struct option_spec *spec)
{
	if (spec->implied || spec->kind == OPTION_KIND_ABSENT)
		return optional_argument;
	return spec->value ? required_argument : no_argument;
}

static void add_negation(struct parser *parser, const char *name, int code)
{
	AUTO_FREE char *opposite =
		starts_with(name, "no-") ? xstrdup(name + 3) : xasprintf("no-%s", name);
	if (!find_name(&parser->entries, opposite))
		vec_push(&parser->longs, (struct option){ arena_strdup(&parser->names, opposite),
							  no_argument, nullptr, code });
}

static void parser_prepare(struct parser *parser, const struct command_line *line)
{
	text_puts(&parser->letters, line->operands_end_options ? "+:h" : ":h");
	vec_push(&parser->longs, (struct option){ "help", no_argument, nullptr, 'h' });
	for (size_t i = 0; i < parser->entries.len; i++) {
		const struct option_spec *spec = parser->entries.at[i].spec;
		int rule = argument_rule(spec), code = FIRST_LONG + 2 * (int)i;
		if (spec->letter) {
			text_putc(&parser->letters, spec->letter);
			text_repeat(&parser->letters, ':', rule);
		}
		if (spec->name)
			vec_push(&parser->longs,
				 (struct option){ spec->name, rule, nullptr, code });
		if (spec->name &&
		    (spec->kind == OPTION_KIND_FLAG || spec->kind == OPTION_KIND_CHOICE))
			add_negation(parser, spec->name, code + 1);
	}
	vec_push(&parser->longs, (struct option){});
}

static const struct option_entry *entry_of(const struct parser *parser, int code)
{
	if (code >= FIRST_LONG)
		return &parser->entries.at[(code - FIRST_LONG) / 2];
	return find_letter(&parser->entries, code);
}

static char *spelling(const struct option_spec *spec)
{
	return spec->name ? xasprintf("--%s", spec->name) : xasprintf("-%c", spec->letter);
}

static struct error *unknown_option(const struct parser *parser, const char *word)
{
	if (optopt >= FIRST_LONG || optopt == 'h')
		return error_usage("option '%s' takes no value; remove the '=' part", word);
	if (optopt)
		return error_usage("unknown option '-%c'; -h lists the options", optopt);

	AUTO_FREE char *typed = xstrndup(word + 2, strcspn(word + 2, "="));
	struct suggestion suggestion = { .typed = typed };
	vec_for_each(known, &parser->longs)
		if (known->name && (known->val < FIRST_LONG ||
				    entry_of(parser, known->val)->spec->kind != OPTION_KIND_ABSENT))
			suggestion_offer(&suggestion, known->name);
	if (suggestion.best)
		return error_usage("unknown option '--%s'; did you mean '--%s'?", typed,
				   suggestion.best);
	return error_usage("unknown option '--%s'; -h lists the options", typed);
}

static struct error *store(const struct option_spec *spec, char *settings, const char *value,
			   bool negated)
{
	void *field = settings + spec->offset;
	char *end;
	switch (spec->kind) {
	case OPTION_KIND_FLAG:
		*(bool *)field = !negated;
		return nullptr;
	case OPTION_KIND_CHOICE:
		*(enum choice *)field = negated ? CHOICE_NO : CHOICE_YES;
		return nullptr;
	case OPTION_KIND_STRING:
		*(const char **)field = value;
		return nullptr;
	case OPTION_KIND_NUMBER:
		return parse_u64(value, field)
			       ? nullptr
			       : error_usage("'%s' is not a whole number such as 100", value);
	case OPTION_KIND_REAL:
		*(double *)field = strtod(value, &end);
		if (end == value || (*end && strcmp(end, "%") != 0) ||
		    !isfinite(*(double *)field) || *(double *)field < 0)
			return error_usage("'%s' is not a number such as 2.5", value);
		return nullptr;
	case OPTION_KIND_LIST:
		vec_push((string_vec *)field, value);
		return nullptr;
	case OPTION_KIND_CALL:
		return spec->call(settings, value);
	default:
		return error_usage("perch does not have this option of perf's; %s",
				   spec->help ?: "-h lists the options");
	}
}

static void note_given(struct command_line *line, const struct option_spec *spec)
{
	for (size_t i = 0; i < line->given_count; i++)
		if (line->given[i] == spec)
			return;
	if (line->given_count < MOST_GIVEN_OPTIONS)
		line->given[line->given_count++] = spec;
}

struct error *options_parse(const struct option_spec *table, void *settings,
			    struct command_line *line)
{
	AUTO(parser_release) struct parser parser = {};
	options_flatten(table, &parser.entries);
	parser_prepare(&parser, line);

	optind = 0;
	for (int code; (code = getopt_long(line->argc, line->argv, text_string(&parser.letters),
					   parser.longs.at, nullptr)) != -1;) {
		if (code == 'h') {
			line->wants_help = true;
			return nullptr;
		}
		if (code == '?')
			return unknown_option(&parser, line->argv[optind - 1]);
		const struct option_entry *entry = entry_of(&parser, code == ':' ? optopt : code);
		const struct option_spec *spec = entry->spec;
		AUTO_FREE char *name = spelling(spec);
		if (code == ':')
			return error_usage("option '%s' needs a value: %s", name, spec->value);
		const char *value = optarg;
		if (!value && spec->takes_next_word && optind < line->argc &&
		    line->argv[optind][0] != '-')
			value = line->argv[optind++];
		TRY(error_wrap(store(spec, (char *)settings + entry->base, value ?: spec->implied,
				     code >= FIRST_LONG && code % 2),
			       "%s", name));
		note_given(line, spec);
	}
	line->argc -= optind;
	line->argv += optind;
	return nullptr;
}

static struct error *check_given(const struct command_line *line, const char *mode,
				 const char *names, bool allowed)
{
	AUTO_FREE char *list = xasprintf(" %s ", names);
	for (size_t i = 0; i < line->given_count; i++) {
		AUTO_FREE char *word = xasprintf(" %s ", line->given[i]->name ?: "-");
		AUTO_FREE char *name = spelling(line->given[i]);
		if (strcmp(name, mode) != 0 && (strstr(list, word) != nullptr) != allowed)
			return error_usage("%s does not apply to %s; leave one of them out", name,
					   mode);
	}
	return nullptr;
}

struct error *options_allow_only(const struct command_line *line, const char *mode,
				 const char *names)
{
	return check_given(line, mode, names, true);
}

struct error *options_forbid(const struct command_line *line, const char *mode, const char *names)
{
	return check_given(line, mode, names, false);
}

void options_describe(const struct option_spec *table, struct text *help)
{
	AUTO_VEC option_entry_vec entries = {};
	options_listed(table, &entries);
	vec_for_each(entry, &entries) {
		const struct option_spec *spec = entry->spec;
		size_t start = help->len;
		if (entry->has_letter)
			text_printf(help, "  -%c%s", spec->letter, spec->name ? ", " : "");
		else
			text_puts(help, "      ");
		if (spec->name)
			text_printf(help, "--%s", spec->name);
		if (spec->value)
			text_printf(help, spec->implied ? "[=%s]" : " %s", spec->value);
		if (help->len - start + 2 > HELP_COLUMN) {
			text_putc(help, '\n');
			start = help->len;
		}
		text_repeat(help, ' ', HELP_COLUMN - (long)(help->len - start));
		text_printf(help, "%s\n", spec->help);
	}
}
