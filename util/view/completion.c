#include "util/view/completion.h"

#include "util/analysis/sort_key.h"

#define MAIN_OPTIONS "--help --version"

typedef void option_writer(const struct option_spec *spec, const char *spelling,
			   struct text *script);

static void for_each_spelling(const struct option_spec *table, option_writer *write,
			      struct text *script)
{
	AUTO_VEC option_entry_vec entries = {};
	options_listed(table, &entries);
	vec_for_each(entry, &entries) {
		const struct option_spec *spec = entry->spec;
		AUTO_FREE char *name = xasprintf("--%s", spec->name ?: "");
		if (spec->name)
			write(spec, name, script);
		if (entry->has_letter)
			write(spec, (const char[]){ '-', spec->letter, '\0' }, script);
		/* The help names the opposite of a flag that is on by default. */
		AUTO_FREE char *opposite = xasprintf("--no-%s", spec->name ?: "");
		if (spec->name && strstr(spec->help, opposite))
			write(spec, opposite, script);
	}
}

static bool takes_keys(const struct option_spec *spec)
{
	return !strcmp(spec->value, "KEYS") || !strcmp(spec->value, "FIELDS");
}

static bool takes_path(const struct option_spec *spec)
{
	return !strcmp(spec->value, "FILE") || !strcmp(spec->value, "DIR");
}

/* The words of "a|b". Anything else has none. */
static void add_choices(const char *choices, struct text *script)
{
	for (const char *c = choices && strchr(choices, '|') ? choices : ""; *c; c++)
		text_putc(script, *c == '|' ? ' ' : *c);
}

/* The words that an option takes, if they are known: the sort keys, or a value such as "a|b". */
static void add_values(const struct option_spec *spec, struct text *script)
{
	for (size_t i = 0; takes_keys(spec) && sort_key_tables[i]; i++)
		for (const struct sort_key *key = sort_key_tables[i]; key->name; key++)
			text_printf(script, "%s ", key->name);
	add_choices(spec->value, script);
}

static void add_bash_option(const struct option_spec *spec, const char *spelling,
			    struct text *script)
{
	text_printf(script, "%s ", spelling);
}

static void add_bash_value(const struct option_spec *spec, const char *spelling,
			   struct text *script)
{
	if (!spec->value || spec->implied || takes_path(spec))
		return;
	text_printf(script, "\t\t%s) values='", spelling);
	add_values(spec, script);
	text_puts(script, " ' ;;\n");
}

/* The commands that a word, or nothing, can be followed by. */
static void add_next_words(const struct completed_command *commands, size_t count, const char *word,
			   const char *format, struct text *script)
{
	size_t length = strlen(word);
	for (const struct completed_command *command = commands; command < commands + count;
	     command++) {
		const char *space = strchr(command->name, ' ');
		if (length ? space == command->name + length &&
				     !strncmp(command->name, word, length)
			   : !space)
			text_printf(script, format, space ? space + 1 : command->name);
	}
}

void completion_bash(const struct completed_command *commands, size_t count, struct text *script)
{
	text_puts(script,
		  "_perch() {\n"
		  "\tlocal word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD-1]} "
		  "options values next\n"
		  "\t[[ $before != = ]] || before=${COMP_WORDS[COMP_CWORD-2]}\n"
		  "\tcase \"${COMP_WORDS[*]:1:COMP_CWORD-1} \" in\n"
		  "\t*' -- ') mapfile -t COMPREPLY < <(compgen -c -- \"$word\"); return ;;\n"
		  "\t*' -- '*) return ;;\n"
		  "\t' ' | 'help ') values='");
	add_next_words(commands, count, "", "%s ", script);
	text_puts(script, MAIN_OPTIONS "' ;;\n");
	for (const struct completed_command *command = commands; command < commands + count;
	     command++) {
		text_printf(script, "\t'%s '*)\n\t\tnext='", command->name);
		add_next_words(commands, count, command->name, "%s ", script);
		add_choices(command->operands, script);
		text_puts(script, "' options='");
		for_each_spelling(command->options, add_bash_option, script);
		text_puts(script, "'\n\t\tcase $before in\n");
		for_each_spelling(command->options, add_bash_value, script);
		text_puts(script, "\t\tesac ;;\n");
	}
	text_puts(script, "\tesac\n"
			  "\t[[ $values || $word == -* || $COMP_CWORD != 2 ]] || values=$next\n"
			  "\t[[ $values || $word != -* ]] || values=$options\n"
			  "\t[[ $values ]] || return 0\n"
			  "\tmapfile -t COMPREPLY < <(compgen -P \"${word%\"${word##*,}\"}\" -W "
			  "\"$values\" -- \"${word##*,}\")\n"
			  "}\n"
			  "complete -o default -F _perch perch\n");
}

static void add_zsh_option(const struct option_spec *spec, const char *spelling,
			   struct text *script)
{
	bool is_long = spelling[1] == '-';
	const char *joint = !spec->value    ? ""
			    : spec->implied ? (is_long ? "=-" : "-")
			    : is_long	    ? "="
					    : "+";
	text_printf(script, " \\\n\t\t\t'*%s%s[", spelling, joint);
	for (const char *c = spec->help; *c; c++)
		text_printf(script,
			    *c == '\''		  ? "'\\%c'"
			    : strchr("[]:\\", *c) ? "\\%c"
						  : "%c",
			    *c);
	text_putc(script, ']');
	if (spec->value && takes_path(spec)) {
		text_puts(script, ":path:_files");
	} else if (spec->value) {
		text_puts(script, spec->implied ? "::value:" : ":value:");
		text_puts(script, takes_keys(spec) ? "_values -s , key " : "(");
		add_values(spec, script);
		text_puts(script, takes_keys(spec) ? "" : ")");
	}
	text_putc(script, '\'');
}

void completion_zsh(const struct completed_command *commands, size_t count, struct text *script)
{
	text_puts(script, "#compdef perch\n\ncase \"${words[2,CURRENT-1]} \" in\n");
	for (const struct completed_command *command = commands; command < commands + count;
	     command++) {
		int words = strchr(command->name, ' ') ? 2 : 1;
		text_printf(script, "\t'%s '*)\n\t\tshift %d words\n\t\t((CURRENT -= %d))\n",
			    command->name, words, words);
		text_puts(script, "\t\t((CURRENT == 2)) && compadd -- ");
		add_next_words(commands, count, command->name, "%s ", script);
		add_choices(command->operands, script);
		text_printf(script, " && return\n\t\t_arguments -S '*%s'",
			    command->runs_program ? "::command:_normal" : ":file:_files");
		for_each_spelling(command->options, add_zsh_option, script);
		text_puts(script, " ;;\n");
	}
	text_puts(script, "\t*) compadd -- ");
	add_next_words(commands, count, "", "%s ", script);
	text_puts(script, MAIN_OPTIONS " ;;\nesac\n");
}
