#include "util/capture/stat/stat.h"

#include <poll.h>
#include <sys/pidfd.h>
#include <sys/wait.h>

#include "util/base/clock.h"
#include "util/capture/host/procfs.h"
#include "util/capture/target/child.h"
#include "util/capture/target/stop_signals.h"

enum {
	DETAIL_LEVELS = 3,
	THREAD_CHECK_MS = 100,
	MOST_MS = INT32_MAX,
};

constexpr uint64_t NEVER = UINT64_MAX;

struct series_of_runs {
	struct stat_options *options;
	const struct stat_job *job;
	struct counts *totals;
	struct target target;
	struct stop_signals signals;
	bool interrupted;
	int status;
};

struct run {
	struct series_of_runs *all;
	struct child child;
	struct counters *counters;
	size_t tasks_gone; /* the first so many of an attached target */
	int task_fd;	   /* for the next of them; -1 if that is a thread */
	bool over;
	uint64_t start, interval_start, intervals; /* times are in nanoseconds */
	struct counts interval;
	counter_reading_vec earlier;
};

static void series_of_runs_release(struct series_of_runs *all)
{
	target_release(&all->target);
	stop_signals_end(&all->signals);
}

static void run_release(struct run *run)
{
	counters_drop(&run->counters);
	child_release(&run->child);
	fd_drop(&run->task_fd);
	counts_release(&run->interval);
	vec_release(&run->earlier);
}

static uint64_t now(void)
{
	return clock_now(CLOCK_MONOTONIC);
}

static uint64_t after_ms(uint64_t start, uint64_t ms)
{
	return ms ? start + ms * NANOSECONDS_PER_MS : NEVER;
}

/* Steps over the tasks that have exited. Only a process has a descriptor to wait on. */
static bool attached_tasks_live(struct run *run)
{
	const u32_vec *tasks = &run->all->target.tasks;
	for (; run->tasks_gone < tasks->len; run->tasks_gone++) {
		pid_t id = (pid_t)tasks->at[run->tasks_gone];
		if (run->task_fd < 0)
			run->task_fd = pidfd_open(id, 0);
		if (run->task_fd < 0 ? procfs_status(id, &(struct task_status){})
				     : !poll(&(struct pollfd){ run->task_fd, POLLIN }, 1, 0))
			return true;
		fd_drop(&run->task_fd);
		run->task_fd = -1;
	}
	return false;
}

/* Returns at the deadline, or when the run is over. */
static void wait_until(struct run *run, uint64_t deadline)
{
	struct series_of_runs *all = run->all;
	bool attached = target_is_attached(&all->target);
	for (uint64_t time; !run->over && (time = now()) < deadline;) {
		if (attached && !attached_tasks_live(run)) {
			run->over = true;
			return;
		}
		uint64_t wait_ms = attached && run->task_fd < 0 ? THREAD_CHECK_MS : MOST_MS;
		uint64_t left = MIN(deadline - time, wait_ms * NANOSECONDS_PER_MS);
		struct timespec timeout = { (time_t)(left / NANOSECONDS_PER_SECOND),
					    (long)(left % NANOSECONDS_PER_SECOND) };
		struct pollfd fds[] = { { all->signals.fd, POLLIN },
					{ run->child.pid ? run->child.exit_fd : -1, POLLIN },
					{ run->task_fd, POLLIN } };
		ppoll(fds, ARRAY_LEN(fds), &timeout, nullptr);
		all->interrupted |= stop_signals_take(&all->signals) != 0;
		run->over = all->interrupted || (run->child.pid && child_reap(&run->child, false));
	}
}

static void end_interval(struct run *run, uint64_t end)
{
	const struct stat_job *job = run->all->job;
	counts_clear(&run->interval);
	counts_add(&run->interval, run->counters, &run->earlier,
		   (struct count_times){ end - run->interval_start });
	run->interval_start = end;
	run->over |= !job->on_interval(job->context, &run->interval, end - run->start);
	run->over |= ++run->intervals == run->all->options->interval_count;
}

/* Gives the time at which the counting ended. */
static uint64_t count_until_over(struct run *run)
{
	const struct stat_options *options = run->all->options;
	uint64_t limit = after_ms(run->start, options->timeout_ms), end;
	run->interval_start = run->start;
	do {
		/* From the start, so that the intervals do not drift; a late one is skipped. */
		uint64_t step = options->interval_ms * NANOSECONDS_PER_MS;
		uint64_t due = step ? run->start + ((now() - run->start) / step + 1) * step : NEVER;
		wait_until(run, MIN(due, limit));
		end = now();
		run->over |= end >= limit;
		if (step)
			end_interval(run, end);
	} while (!run->over);
	return end;
}

static struct error *start_counting(struct run *run)
{
	const struct stat_options *options = run->all->options;
	run->start = now();
	for (size_t i = 0; i < options->events.len && !options->target.delay_ms; i++)
		if (options->events.at[i].leader == i && !options->events.at[i].attr.enable_on_exec)
			counters_enable_event(run->counters, i);
	if (run->child.pid)
		TRY(child_start(&run->child));
	if (options->target.delay_ms) {
		wait_until(run, after_ms(run->start, options->target.delay_ms));
		run->start = now();
		counters_enable(run->counters);
	}
	return nullptr;
}

/* A command that perch ends has no status to pass on. Another signal gives up on waiting for it. */
static void end_command(struct run *run)
{
	struct child *child = &run->child;
	if (child_reap(child, false)) {
		run->all->status = run->all->interrupted ? 0 : child_exit_status(child);
		if (run->all->status && WIFSIGNALED(child->wait_status))
			notice("'%s' ended by a signal: %s", child->name,
			       strsignal(WTERMSIG(child->wait_status)));
		return;
	}
	run->all->status = 0;
	child_signal(child, SIGTERM);
	struct pollfd fds[] = { { run->all->signals.fd, POLLIN }, { child->exit_fd, POLLIN } };
	poll(fds, ARRAY_LEN(fds), -1);
	child_reap(child, false);
}

static uint64_t nanoseconds(struct timeval time)
{
	return time.tv_sec * NANOSECONDS_PER_SECOND + time.tv_usec * 1000;
}

static struct error *run_once(struct series_of_runs *all)
{
	struct stat_options *options = all->options;
	struct counts *totals = all->totals;
	AUTO(run_release)
	struct run run = { all, .task_fd = -1,
			   .interval = { totals->specs, totals->unit, totals->unscaled } };
	if (*all->job->command) {
		TRY(child_fork(&(struct child_options){ all->job->command, &all->signals.original },
			       &run.child));
		target_set_command(&all->target, run.child.pid);
	}
	TRY(counters_open(&options->events, &all->target, COUNTERS_COUNT, totals->elapsed.len,
			  &run.counters));
	if (!totals->elapsed.len)
		TRY(all->job->on_ready(all->job->context));
	TRY(start_counting(&run));
	counts_prepare(totals, run.counters);
	if (options->interval_ms)
		counts_prepare(&run.interval, run.counters);
	struct count_times times = { count_until_over(&run) - run.start };
	counters_disable(run.counters);
	end_command(&run);
	/* A run that was cut short would spoil the mean of the whole ones. */
	if (all->interrupted && totals->elapsed.len)
		return nullptr;
	times.has_usage = all->target.kind == TARGET_COMMAND && run.child.reaped;
	times.user = nanoseconds(run.child.usage.ru_utime);
	times.system = nanoseconds(run.child.usage.ru_stime);
	run.earlier.len = 0;
	counts_add(totals, run.counters, &run.earlier, times);
	return nullptr;
}

static struct error *run_hook(const struct series_of_runs *all, const char *script)
{
	if (!script)
		return nullptr;
	char *const argv[] = { (char *)"/bin/sh", (char *)"-c", (char *)script, nullptr };
	AUTO_CHILD struct child child = {};
	TRY(child_fork(&(struct child_options){ argv, &all->signals.original }, &child));
	TRY(child_start(&child));
	child_reap(&child, true);
	int status = child_exit_status(&child);
	return status ? error_format("'%s' ended with status %d", script, status) : nullptr;
}

static struct error *add_usual_events(struct stat_options *options, const struct target *target)
{
	static const char *const details[DETAIL_LEVELS] = {
		"L1-dcache-loads,L1-dcache-load-misses,LLC-loads,LLC-load-misses",
		("L1-icache-loads,L1-icache-load-misses,dTLB-loads,dTLB-load-misses,iTLB-loads,"
		 "iTLB-load-misses"),
		"L1-dcache-prefetches,L1-dcache-prefetch-misses",
	};
	struct event_specs *specs = &options->events;
	if (!specs->len && !options->no_events) {
		TRY(event_specs_parse(specs,
				      target->kind == TARGET_CPUS ? "cpu-clock" : "task-clock"));
		TRY(event_specs_parse(specs, "context-switches,cpu-migrations,page-faults,cycles,"
					     "instructions,branches,branch-misses"));
	}
	for (size_t i = 0; i < options->detail; i++)
		TRY(event_specs_parse(specs, details[i]));
	return nullptr;
}

static bool has_sampling_term(const struct event_spec *spec)
{
	return spec->terms & (TERM_RATE | TERM_TIME | TERM_MAX_STACK | TERM_BRANCH_TYPE) ||
	       spec->call_graph || spec->stack_size;
}

static void set_attrs(struct stat_options *options, const struct target *target)
{
	for (size_t i = 0; i < options->events.len; i++) {
		struct event_spec *spec = &options->events.at[i];
		struct perf_event_attr *attr = &spec->attr;
		attr->read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
		attr->sample_type = attr->sample_period = attr->freq = 0;
		attr->enable_on_exec = target->kind == TARGET_COMMAND && spec->leader == i &&
				       !spec->uncore && !options->target.delay_ms;
		/* A timer only borrows an event, which must not fail for want of privileges. */
		if (spec->timer)
			event_spec_restrict(spec, true);
		if (has_sampling_term(spec))
			notice("'%s' is counted without its terms for sampling", spec->name);
	}
}

static struct error *check_options(const struct stat_options *options, const struct stat_job *job)
{
	if (options->detail > DETAIL_LEVELS)
		return error_usage("-d has %d levels; give it no more often", DETAIL_LEVELS);
	if (options->no_events && (options->events.len || options->detail))
		return error_usage("-n counts no event; leave out -e and -d");
	if (options->runs != 1 && !*job->command)
		return error_usage("-r repeats a command; give one, as in '-- sleep 1'");
	if (options->runs != 1 && (options->interval_ms || options->unit == COUNT_PER_THREAD))
		return error_usage("-r excludes -I and --per-thread; give one of them");
	if (options->interval_count && !options->interval_ms)
		return error_usage("--interval-count needs -I");
	if (MAX(options->interval_ms, MAX(options->timeout_ms, options->target.delay_ms)) > MOST_MS)
		return error_usage("-I, -D and --timeout take at most %d milliseconds", MOST_MS);
	return nullptr;
}

struct error *stat_run(struct stat_options *options, const struct stat_job *job,
		       struct counts *totals, int *status)
{
	*totals = (struct counts){ &options->events, options->unit, !options->scale };
	TRY(check_options(options, job));
	AUTO(series_of_runs_release) struct series_of_runs all = { options, job, totals };
	options->target.per_thread = options->unit == COUNT_PER_THREAD;
	TRY(target_resolve(&options->target, *job->command, &all.target));
	if (options->unit >= COUNT_PER_CPU && all.target.kind != TARGET_CPUS)
		return error_usage("counts for each CPU, core, die, socket or node need -a or -C");
	TRY(add_usual_events(options, &all.target));
	set_attrs(options, &all.target);
	TRY(event_specs_restrict(&options->events, options->all_user, options->all_kernel));
	TRY(stop_signals_begin(&all.signals));
	for (uint64_t i = 0; !all.interrupted && (!options->runs || i < options->runs); i++) {
		TRY(run_hook(&all, options->before));
		if (options->sync)
			sync();
		TRY(run_once(&all));
		TRY(run_hook(&all, options->after));
	}
	*status = all.status;
	return nullptr;
}
