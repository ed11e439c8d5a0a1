/* The command table, and the exit status. */
#include <errno.h>
#include <fcntl.h>
#include <locale.h>

#include "cmd/command.h"
#include "util/base/alloc.h"
#include "util/base/suggest.h"
#include "util/base/version.h"

/* A two-word command comes before the one that is its first word. */
const struct command *const commands[] = {
	&command_record,     &command_report,	  &command_mem_record,
	&command_mem_report, &command_mem,	  &command_c2c_record,
	&command_c2c_report, &command_c2c,	  &command_annotate,
	&command_script,     &command_top,	  &command_diff,
	&command_export,     &command_stat,	  &command_list,
	&command_archive,    &command_completion, nullptr,
};

static const char *const absent_commands[] = {
	"bench",  "buildid-cache", "buildid-list", "check",  "config",	 "daemon",    "data",
	"evlist", "ftrace",	   "inject",	   "iostat", "kallsyms", "kmem",      "kvm",
	"kwork",  "lock",	   "probe",	   "sched",  "test",	 "timechart", "trace",
};

static const char *const absent_options[] = {
	"-p",		"--paginate",	 "--debug",
	"--debug-file", "--debugfs-dir", "--buildid-dir",
	"--exec-path",	"--html-path",	 "--list-cmds",
	"--list-opts",	"-vv",
};

static void print_commands(FILE *stream)
{
	fputs("usage: perch COMMAND [OPTIONS]\n\n", stream);
	for (const struct command *const *command = commands; *command; command++)
		fprintf(stream, "  %-12s %s\n", (*command)->name, (*command)->summary);
	fputs("\n'perch COMMAND -h' lists a command's options.\n", stream);
}

/* How many of the words are the command's name: 0 if they name another. */
static int words_of(const struct command *command, char *const *words)
{
	size_t first = strcspn(command->name, " ");
	if (strlen(words[0]) != first || strncmp(words[0], command->name, first) != 0)
		return 0;
	if (!command->name[first])
		return 1;
	return words[1] && !strcmp(words[1], command->name + first + 1) ? 2 : 0;
}

static struct error *unknown_command(const char *word)
{
	for (size_t i = 0; i < ARRAY_LEN(absent_commands); i++)
		if (!strcmp(word, absent_commands[i]))
			return error_usage("perch does not have perf's '%s'; use 'perf %s', which "
					   "reads perch's files",
					   word, word);
	AUTO_FREE char *option = xstrndup(word, strcspn(word, "="));
	for (size_t i = 0; i < ARRAY_LEN(absent_options); i++)
		if (!strcmp(option, absent_options[i]))
			return error_usage("perch does not have perf's option '%s'; leave it out",
					   option);
	if (*word == '-')
		return error_usage("the command comes before '%s'; 'perch -h' lists the commands",
				   word);
	struct suggestion suggestion = { .typed = word };
	for (const struct command *const *command = commands; *command; command++)
		suggestion_offer(&suggestion, (*command)->name);
	if (suggestion.best)
		return error_usage("unknown command '%s'; did you mean '%s'?", word,
				   suggestion.best);
	return error_usage("unknown command '%s'; 'perch -h' lists the commands", word);
}

static bool is_any(const char *word, const char *one, const char *another, const char *third)
{
	return !strcmp(word, one) || !strcmp(word, another) || !strcmp(word, third);
}

static struct error *dispatch(int argc, char **argv, int *status)
{
	/* perch never starts a pager. */
	if (argc > 1 && !strcmp(argv[0], "--no-pager"))
		return dispatch(argc - 1, argv + 1, status);
	bool help = is_any(argv[0], "help", "-h", "--help");
	if (help && (argc == 1 || is_any(argv[1], "-a", "--all", "help"))) {
		print_commands(stdout);
		return nullptr;
	}
	if (help) {
		memmove(argv, argv + 1, (argc - 1) * sizeof(*argv));
		argv[argc - 1] = (char *)"-h";
	}
	if (is_any(argv[0], "version", "-v", "--version")) {
		if (argc > 1 && !help)
			return error_usage("'%s' takes no '%s': every build has every feature",
					   argv[0], argv[1]);
		puts("perch version " PERCH_VERSION);
		return nullptr;
	}
	for (const struct command *const *command = commands; *command; command++) {
		int words = words_of(*command, argv);
		if (!words)
			continue;
		struct invocation call = { *command, { argc - words + 1, argv + words - 1 } };
		TRY((*command)->run(&call));
		*status = call.status;
		return nullptr;
	}
	return unknown_command(argv[0]);
}

/* Were standard error closed, a file could take its number, and messages would land in it. */
static void hold_standard_descriptors(void)
{
	int fd;
	while ((fd = open("/dev/null", O_RDONLY | O_CLOEXEC)) >= 0 && fd <= STDERR_FILENO)
		continue;
	fd_drop(&fd);
}

int main(int argc, char **argv)
{
	/* Names are UTF-8 whatever the user's locale, and numbers are never localised. */
	setlocale(LC_CTYPE, "C.UTF-8");
	hold_standard_descriptors();
	alloc_tune();
	if (argc < 2) {
		print_commands(stderr);
		return STATUS_USAGE;
	}
	int status = STATUS_OK;
	AUTO(error_drop) struct error *error = dispatch(argc - 1, argv + 1, &status);
	if ((fflush(stdout) || ferror(stdout)) && !error)
		error = error_errno(errno, "cannot write the output");
	if (!error)
		return status;
	notice("%s", error->message);
	return error->status;
}
