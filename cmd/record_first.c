#include "cmd/record_first.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "util/view/inventory.h"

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
	return nullptr;
}

static struct error *list_sources(const struct invocation *call)
{
	TRY(options_allow_only(&call->line, "-e list", "event"));
	if (call->line.argc)
		return error_usage("-e list records nothing; leave it or the command out");
	AUTO_MEM_SURVEY struct mem_survey survey;
	mem_survey_take(&survey);
	AUTO_TEXT struct text text = {};
	inventory_add_sources(&survey, &text);
	text_flush(&text, stdout);
	return nullptr;
}

struct error *record_accesses(struct invocation *call, struct mem_record_options *options)
{
	if (options->list)
		return list_sources(call);
	struct record_result result;
	TRY(mem_record_run(options, call->line.argv, &result));
	call->status = result.status;
	return nullptr;
}

struct error *record_first(struct invocation *call, struct mem_record_options *options,
			   bool for_machines, const char **ret)
{
	const char *name = call->command->name, *path = options->record.output ?: "perf.data";
	*ret = nullptr;
	if (options->list)
		return list_sources(call);
	if (!has_target(call, options))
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
	AUTO_CLOSE int out =
		for_machines ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1) : -1;
	if (for_machines && (out < 0 || dup2(STDERR_FILENO, STDOUT_FILENO) < 0))
		return error_errno(errno, "cannot set the output aside");
	struct error *error = record_accesses(call, options);
	if (for_machines)
		dup2(out, STDOUT_FILENO);
	*ret = path;
	return error;
}
