#include "util/view/completion.h"

#include "cmd/command.h"

static const struct option_spec options[] = { {} };

static struct error *run(struct invocation *call)
{
	TRY(command_parse(call, nullptr));
	const char *shell = call->line.argc == 1 ? call->line.argv[0] : "";
	if (strcmp(shell, "bash") != 0 && strcmp(shell, "zsh") != 0)
		return error_usage(
			"name one shell: 'perch completion bash' or 'perch completion zsh'");

	AUTO_VEC VEC(struct completed_command) list = {};
	for (const struct command *const *command = commands; *command; command++)
		vec_push(&list, (struct completed_command){ (*command)->name, (*command)->options,
							    (*command)->operands,
							    (*command)->runs_program });
	AUTO_TEXT struct text script = {};
	(strcmp(shell, "bash") ? completion_zsh : completion_bash)(list.at, list.len, &script);
	text_flush(&script, stdout);
	return nullptr;
}

const struct command command_completion = {
	.name = "completion",
	.summary = "print the completion script for bash or zsh",
	.operands = "bash|zsh",
	.options = options,
	.run = run,
};
