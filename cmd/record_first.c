#include "cmd/record_first.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

static bool has_target(const struct invocation *call, const struct mem_record_options *options)
{
	const struct target_options *target = &options->record.target;
	return call->line.argv[0] || target->pids || target->tids || target->cpus ||
	       target->all_cpus;
}

/* perf takes `mem -t load record` and `c2c rep`. Here those words would be run as programs. */
static const char *subcommand_meant(const char *word)
{
	static const char *const names[] = { "record", "report" };
	for (size_t i = 0; word && i < ARRAY_LEN(names); i++)
		if (strlen(word) >= strlen("rec") && !strncmp(word, names[i], strlen(word)))
			return names[i];
	return NULL;
}

struct error *record_first(struct invocation *call, struct mem_record_options *options,
			   bool for_machines, const char **ret)
{
	const char *name = call->command->name, *path = options->record.output ?: "perf.data";
	if (!options->list && !has_target(call, options))
		return error_usage("nothing to profile; use 'perch %s -- COMMAND', or 'perch %s "
				   "record' and then 'perch %s report'",
				   name, name, name);
	const char *meant = subcommand_meant(call->line.argv[0]);
	if (meant)
		return error_usage("write 'perch %s %s' in full, before any option; for a program "
				   "called '%s', give its path",
				   name, meant, call->line.argv[0]);
	struct stat status;
	if (!strcmp(path, "-") || (!stat(path, &status) && !S_ISREG(status.st_mode)))
		return error_usage(
			"the report needs a file; for a pipe, use 'perch %s record -o -'", name);
	bool diverts = for_machines && !options->list;
	AUTO_CLOSE int out =
		diverts ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1) : -1;
	if (diverts && (out < 0 || dup2(STDERR_FILENO, STDOUT_FILENO) < 0))
		return error_errno(errno, "cannot set the output aside");
	struct record_result result = { 0 };
	struct error *error = mem_record_run(options, call->line.argv, &result);
	if (diverts)
		dup2(out, STDOUT_FILENO);
	call->status = result.status;
	*ret = options->list ? NULL : path;
	return error;
}
