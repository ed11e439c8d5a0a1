#include "util/capture/record.h"

#include "cmd/command.h"

static struct error *run(struct invocation *call)
{
	AUTO_RECORD_OPTIONS struct record_options options = {};
	TRY(command_parse(call, &options));
	struct record_result result;
	TRY(record_run(&options, &(struct record_job){ .command = call->line.argv }, &result));
	call->status = result.status;
	return nullptr;
}

const struct command command_record = {
	.name = "record",
	.summary = "sample a command, running processes or the whole machine",
	.operands = "[COMMAND...]",
	.runs_program = true,
	.options = record_option_table,
	.run = run,
};
