#include "cmd/command.h"

[[noreturn]] static void print_help(const struct command *command)
{
	struct text help = {};
	text_printf(&help, "usage: perch %s [OPTIONS]%s%s\n\n%s\n\n", command->name,
		    command->operands ? " " : "", command->operands ?: "", command->summary);
	options_describe(command->options, &help);
	text_flush(&help, stdout);
	text_release(&help);
	exit(STATUS_OK);
}

struct error *command_parse(struct invocation *call, void *settings)
{
	const struct command *command = call->command;
	call->line.operands_end_options = command->runs_program;
	TRY(options_parse(command->options, settings, &call->line));
	if (call->line.wants_help)
		print_help(command);
	if (call->line.argc && !command->operands)
		return error_usage("unexpected argument '%s'; see 'perch %s -h'",
				   call->line.argv[0], command->name);
	return nullptr;
}
