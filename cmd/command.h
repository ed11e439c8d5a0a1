/* What a subcommand is. Each lives in one file, and has one entry in the table in main.c. */
#pragma once

#include "util/base/options.h"

struct invocation {
	const struct command *command;
	struct command_line line;
	int status; /* the exit status if the command returns no error */
};

struct command {
	const char *name; /* one word, or two: "mem report" */
	const char *summary;
	const char *operands; /* for the usage line; null if it takes none */
	bool runs_program;    /* the operands are another program's command line */
	const struct option_spec *options;
	struct error *(*run)(struct invocation *call);
};

/* Fills `settings` and leaves the operands in call->line. For -h, prints the help and exits. */
struct error *command_parse(struct invocation *call, void *settings);

/* Every command, then null. */
extern const struct command *const commands[];

extern const struct command command_annotate, command_archive, command_c2c, command_c2c_record,
	command_c2c_report, command_completion, command_diff, command_export, command_list,
	command_mem, command_mem_record, command_mem_report, command_record, command_report,
	command_script, command_stat, command_top;
