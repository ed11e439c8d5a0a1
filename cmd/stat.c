#include "util/capture/stat/stat.h"

#include <errno.h>
#include <fcntl.h>
#include <time.h>

#include "cmd/command.h"
#include "util/base/parse.h"
#include "util/view/stat/print.h"

enum {
	INTERVALS_PER_HEADER = 25,
};

struct settings {
	struct stat_options stat;
	struct stat_style style;
	const char *output;
	int log_fd; /* -1 if not given */
	enum choice big_numbers;
	bool append, summary;

	FILE *out;
	uint64_t intervals;
};

static void settings_release(struct settings *settings)
{
	event_specs_release(&settings->stat.events);
	if (settings->out && settings->out != stderr)
		fclose(settings->out);
}

static struct error *add_events(void *settings, const char *value)
{
	return event_specs_parse(&((struct settings *)settings)->stat.events, value);
}

static struct error *add_filter(void *settings, const char *value)
{
	return event_specs_filter(&((struct settings *)settings)->stat.events, value);
}

static struct error *add_detail(void *settings, const char *value)
{
	((struct settings *)settings)->stat.detail++;
	return nullptr;
}

static struct error *set_separator(void *settings, const char *value)
{
	((struct settings *)settings)->style.separator = strcmp(value, "\\t") ? value : "\t";
	return *value ? nullptr : error_usage("the separator is empty; give one such as ','");
}

static struct error *set_log_fd(void *settings, const char *value)
{
	uint64_t fd;
	if (!parse_u64(value, &fd) || fd > INT32_MAX)
		return error_usage("'%s' is not a descriptor's number, such as 3", value);
	((struct settings *)settings)->log_fd = (int)fd;
	return nullptr;
}

static struct error *set_unit(struct settings *settings, enum count_unit unit)
{
	if (settings->stat.unit && settings->stat.unit != unit)
		return error_usage("-A and the --per options exclude each other; give one of them");
	settings->stat.unit = unit;
	return nullptr;
}

#define DEFINE_UNIT(function, unit)                                                                \
	static struct error *function(void *settings, const char *value)                           \
	{                                                                                          \
		return set_unit(settings, unit);                                                   \
	}
DEFINE_UNIT(per_thread, COUNT_PER_THREAD)
DEFINE_UNIT(per_cpu, COUNT_PER_CPU)
DEFINE_UNIT(per_core, COUNT_PER_CORE)
DEFINE_UNIT(per_die, COUNT_PER_DIE)
DEFINE_UNIT(per_socket, COUNT_PER_SOCKET)
DEFINE_UNIT(per_node, COUNT_PER_NODE)

#define FIELD(name) OPTION(struct settings, name)
#define NO_METRICS OPTION_ABSENT("perch has no tables of metrics; name the events with -e")
#define NOT_MERGED OPTION_ABSENT("perch always prints each PMU's count by itself")
#define USE_PERF OPTION_ABSENT("use 'perf stat'")

static const struct option_spec options[] = {
	{ "event", 'e', OPTION_CALL(add_events), "EVENTS", "count these events; see 'perch list'" },
	{ "filter", 0, OPTION_CALL(add_filter), "FILTER", "filter the tracepoints of the last -e" },
	{ "detailed", 'd', OPTION_CALL(add_detail), nullptr,
	  "add cache events; up to three times" },
	{ "null", 'n', FIELD(stat.no_events), nullptr, "count nothing, and give only the times" },
	{ "all-user", 0, FIELD(stat.all_user), nullptr, "count user mode only" },
	{ "all-kernel", 0, FIELD(stat.all_kernel), nullptr, "count the kernel only" },
	{ OPTION_GROUP(struct settings, stat.target, target_option_table) },
	{ "timeout", 0, FIELD(stat.timeout_ms), "MS", "stop after this many milliseconds" },
	{ "repeat", 'r', FIELD(stat.runs), "N", "give the mean of N runs; 0 runs until Ctrl-C" },
	{ "pre", 0, FIELD(stat.before), "COMMAND", "run this before each run" },
	{ "post", 0, FIELD(stat.after), "COMMAND", "run this after each run" },
	{ "sync", 'S', FIELD(stat.sync), nullptr, "write out dirty pages before each run" },
	{ "interval-print", 'I', FIELD(stat.interval_ms), "MS", "print the counts this often" },
	{ "interval-count", 0, FIELD(stat.interval_count), "N", "stop after N intervals" },
	{ "summary", 0, FIELD(summary), nullptr, "print the totals after the intervals" },
	{ "per-thread", 0, OPTION_CALL(per_thread), nullptr, "print each thread's counts" },
	{ "no-aggr", 'A', OPTION_CALL(per_cpu), nullptr, "print each CPU's counts" },
	{ "per-core", 0, OPTION_CALL(per_core), nullptr, "print each core's counts" },
	{ "per-die", 0, OPTION_CALL(per_die), nullptr, "print each die's counts" },
	{ "per-socket", 0, OPTION_CALL(per_socket), nullptr, "print each socket's counts" },
	{ "per-node", 0, OPTION_CALL(per_node), nullptr, "print each NUMA node's counts" },
	{ "scale", 0, FIELD(stat.scale), nullptr, "make up for multiplexing (the default)" },
	{ "big-num", 'B', FIELD(big_numbers), nullptr,
	  "group digits as the locale does (the default)" },
	{ "field-separator", 'x', OPTION_CALL(set_separator), "TEXT",
	  "print fields with this between them" },
	{ "json", 'j', FIELD(style.json), nullptr, "print a JSON object for each count" },
	{ "json-output", 0, FIELD(style.json) },
	{ "output", 'o', FIELD(output), "FILE", "print to FILE, not to standard error" },
	{ "append", 0, FIELD(append), nullptr, "add to the end of that file" },
	{ "log-fd", 0, OPTION_CALL(set_log_fd), "FD", "print to this descriptor" },

	{ "group", 'g', OPTION_ABSENT("use -e '{A,B}'") },
	{ "verbose", 'v', OPTION_ABSENT("-x and --json give each event's running time") },
	{ "cputype", 0, OPTION_ABSENT("name the PMU, as in cpu_core/cycles/") },
	{ "pmu-filter", 0, OPTION_ABSENT("name the PMU, as in cpu_core/cycles/") },
	{ "quiet", 0, OPTION_ABSENT("use -o /dev/null") },
	{ "metrics", 'M', NO_METRICS },
	{ "transaction", 'T', NO_METRICS },
	{ "iostat", 0, NO_METRICS },
	{ "metric-no-group", 0, NO_METRICS },
	{ "metric-no-merge", 0, NO_METRICS },
	{ "metric-no-threshold", 0, NO_METRICS },
	{ "metric-only", 0, NO_METRICS },
	{ "smi-cost", 0, NO_METRICS },
	{ "td-level", 0, NO_METRICS },
	{ "topdown", 0, NO_METRICS },
	{ "hybrid-merge", 0, NOT_MERGED },
	{ "no-merge", 0, NOT_MERGED },
	{ "affinity", 0, USE_PERF },
	{ "control", 0, USE_PERF },
	{ "for-each-cgroup", 0, USE_PERF },
	{ "interval-clear", 0, USE_PERF },
	{ "no-csv-summary", 0, USE_PERF },
	{ "per-cache", 0, USE_PERF },
	{ "per-cluster", 0, USE_PERF },
	{ "percore-show-thread", 0, USE_PERF },
	{ "record-tpebs", 0, USE_PERF },
	{ "table", 0, USE_PERF },
	{ "tpebs-mode", 0, USE_PERF },
	{},
};

static bool names_file(const struct settings *settings)
{
	return settings->output && strcmp(settings->output, "-") != 0;
}

static struct error *check_settings(const struct settings *settings,
				    const struct command_line *line)
{
	const char *word = line->argv[0] ?: "";
	if (!strcmp(word, "record") || !strcmp(word, "report"))
		return error_usage("perch does not have perf's 'stat %s'; use -o with -x or "
				   "--json, or for a program called '%s' give its path",
				   word, word);
	if (settings->stat.no_events)
		TRY(options_forbid(line, "--null",
				   "all-user all-kernel no-inherit scale big-num interval-print "
				   "per-thread no-aggr per-core per-die per-socket per-node "
				   "field-separator json json-output"));
	if (settings->style.json && settings->style.separator)
		return error_usage("-x and --json exclude each other; give one of them");
	if (settings->big_numbers == CHOICE_YES &&
	    (settings->style.json || settings->style.separator))
		return error_usage("-x and --json never group digits; leave out -B");
	if (settings->output && settings->log_fd >= 0)
		return error_usage("-o and --log-fd exclude each other; give one of them");
	if (settings->append && !names_file(settings) && settings->log_fd < 0)
		return error_usage("--append needs a file; name one with -o");
	if (settings->summary && !settings->stat.interval_ms)
		return error_usage("--summary needs -I");
	return nullptr;
}

static struct error *open_output(struct settings *settings)
{
	if (settings->log_fd >= 0) {
		AUTO_CLOSE int fd = fcntl(settings->log_fd, F_DUPFD_CLOEXEC, 3);
		settings->out = fdopen(fd, settings->append ? "a" : "w");
		if (!settings->out)
			return error_errno(errno, "cannot write to descriptor %d",
					   settings->log_fd);
		fd = -1;
	} else if (names_file(settings)) {
		settings->out = fopen(settings->output, "ae");
		if (!settings->out)
			return error_errno(errno, "cannot write '%s'", settings->output);
	} else {
		settings->out = stderr;
	}
	return nullptr;
}

/* Earlier counts stay in the file until it is known that the new ones can be taken. */
static struct error *start_output(void *context)
{
	const struct settings *settings = context;
	if (!names_file(settings))
		return nullptr;
	/* EINVAL is for what is not a regular file. */
	if (!settings->append && ftruncate(fileno(settings->out), 0) && errno != EINVAL)
		return error_errno(errno, "cannot write '%s'", settings->output);
	char date[32];
	if (!settings->style.json)
		fprintf(settings->out, "# started on %s\n",
			ctime_r(&(time_t){ time(nullptr) }, date));
	return nullptr;
}

static bool print(const struct settings *settings, struct text *text)
{
	text_flush(text, settings->out);
	return !fflush(settings->out) && !ferror(settings->out);
}

static bool print_interval(void *context, const struct counts *counts, uint64_t time)
{
	struct settings *settings = context;
	AUTO_TEXT struct text text = {};
	if (settings->intervals++ % INTERVALS_PER_HEADER == 0)
		stat_add_interval_header(counts, &settings->style, &text);
	stat_add_interval(counts, time, &settings->style, &text);
	return print(settings, &text);
}

static char *subject_of(const struct target_options *target, char *const *command)
{
	if (target->pids || target->tids)
		return xasprintf("%s id '%s'", target->pids ? "process" : "thread",
				 target->pids ?: target->tids);
	if (target->cpus)
		return xasprintf("'CPU(s) %s'", target->cpus);
	if (target->all_cpus || !*command)
		return xstrdup("'system wide'");
	struct text words = {};
	for (char *const *word = command; *word; word++)
		text_printf(&words, "%c%s", word == command ? '\'' : ' ', *word);
	text_putc(&words, '\'');
	return text_take(&words);
}

static struct error *run(struct invocation *call)
{
	AUTO(settings_release)
	struct settings settings = { STAT_DEFAULTS, .log_fd = -1 };
	TRY(command_parse(call, &settings));
	TRY(check_settings(&settings, &call->line));
	TRY(open_output(&settings));
	settings.style.big_numbers = settings.big_numbers != CHOICE_NO;
	settings.style.intervals = settings.stat.interval_ms;
	AUTO_COUNTS struct counts totals;
	TRY(stat_run(&settings.stat,
		     &(struct stat_job){ call->line.argv, start_output, print_interval, &settings },
		     &totals, &call->status));
	AUTO_TEXT struct text text = {};
	AUTO_FREE char *subject = subject_of(&settings.stat.target, call->line.argv);
	if (!settings.style.intervals || settings.summary)
		stat_add_totals(&totals, subject, &settings.style, &text);
	return print(&settings, &text) ? nullptr
				       : error_errno(errno ?: EIO, "cannot write the counts");
}

const struct command command_stat = {
	.name = "stat",
	.summary = "count events in a command, running processes or the whole machine",
	.operands = "[COMMAND...]",
	.runs_program = true,
	.options = options,
	.run = run,
};
