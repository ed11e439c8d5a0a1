#include "util/capture/target/target.h"

#include "util/base/parse.h"
#include "util/capture/host/procfs.h"
#include "util/capture/host/sysfs.h"

static struct error *choose_inheritance(struct target_options *options, bool inherit)
{
	options->inherit = inherit;
	options->no_inherit = !inherit;
	return nullptr;
}

static struct error *set_inherit(void *options, const char *value)
{
	return choose_inheritance(options, true);
}

static struct error *set_no_inherit(void *options, const char *value)
{
	return choose_inheritance(options, false);
}

#define FIELD(name) OPTION(struct target_options, name)

const struct option_spec target_option_table[] = {
	{ "pid", 'p', FIELD(pids), "PIDS", "observe these running processes" },
	{ "tid", 't', FIELD(tids), "TIDS", "observe these running threads" },
	{ "all-cpus", 'a', FIELD(all_cpus), nullptr, "observe everything, on every CPU" },
	{ "cpu", 'C', FIELD(cpus), "CPUS", "observe only these CPUs, such as 0-3,8" },
	{ "no-inherit", 'i', OPTION_CALL(set_no_inherit), nullptr,
	  "do not follow new threads and children" },
	{ "inherit", 0, OPTION_CALL(set_inherit), nullptr, "follow new threads and children" },
	{ "delay", 'D', FIELD(delay_ms), "MS", "start after this many milliseconds" },
	{ "uid", 'u', OPTION_ABSENT("use -p \"$(pgrep -u USER)\"") },
	{ "cgroup", 'G', OPTION_ABSENT("use -p with the group's cgroup.procs") },
	{},
};

static struct error *parse_ids(const char *list, u32_vec *ret)
{
	TRY(parse_ranges(list, ret));
	return ret->len ? nullptr : error_usage("the list is empty");
}

static struct error *resolve_cpus(const struct target_options *options, struct target *target)
{
	AUTO_FREE char *online = sysfs_online_cpus();
	TRY(error_wrap(parse_ranges(online, &target->online), "cannot list the online CPUs"));
	TRY(error_wrap(parse_ids(options->cpus ?: online, &target->cpus), "--cpu"));
	vec_for_each(cpu, &target->cpus)
		if (!ranges_contain(&target->online, *cpu))
			return error_usage("--cpu: CPU %u is not online; choose from %s", *cpu,
					   online);
	return nullptr;
}

static struct error *resolve_tasks(const char *list, struct target *target)
{
	bool processes = target->kind == TARGET_PROCESSES;
	AUTO_VEC u32_vec ids = {};
	TRY(error_wrap(parse_ids(list, &ids), processes ? "--pid" : "--tid"));
	/* A thread's id stands for its process, so two ids can become one. */
	AUTO_TEXT struct text resolved = {};
	vec_for_each(id, &ids) {
		struct task_status status;
		if (!procfs_status((pid_t)*id, &status))
			return error_format("there is no %s %u; 'ps -e%s' lists them",
					    processes ? "process" : "thread", *id,
					    processes ? "" : "L");
		text_printf(&resolved, "%u,", processes ? (uint32_t)status.pid : *id);
	}
	return parse_ranges(text_string(&resolved), &target->tasks);
}

static enum target_kind kind_of(const struct target_options *options, bool has_command)
{
	if (options->pids)
		return TARGET_PROCESSES;
	if (options->tids)
		return TARGET_THREADS;
	return options->all_cpus || options->cpus || !has_command ? TARGET_CPUS : TARGET_COMMAND;
}

struct error *target_resolve(const struct target_options *options, bool has_command,
			     struct target *ret)
{
	*ret = (struct target){
		.kind = kind_of(options, has_command),
		.per_thread = options->per_thread,
		.inherit = !options->no_inherit,
		.inherit_asked = options->inherit,
	};
	if (!!options->pids + !!options->tids + options->all_cpus > 1)
		return error_usage("-p, -t and -a exclude each other; give one of them");
	if (options->per_thread && (ret->kind == TARGET_CPUS || options->cpus))
		return error_usage("--per-thread needs a command, -p or -t, without -a or -C");
	if (options->no_inherit && ret->kind == TARGET_CPUS)
		return error_usage("--no-inherit needs a command, -p or -t: a whole CPU includes "
				   "every new thread");
	TRY(resolve_cpus(options, ret));
	const char *tasks = options->pids ?: options->tids;
	return tasks ? resolve_tasks(tasks, ret) : nullptr;
}

void target_release(struct target *target)
{
	vec_release(&target->tasks);
	vec_release(&target->cpus);
	vec_release(&target->online);
}

void target_set_command(struct target *target, pid_t pid)
{
	if (target->kind != TARGET_COMMAND)
		return;
	target->tasks.len = 0;
	vec_push(&target->tasks, pid);
}

void target_list_threads(const struct target *target, target_thread_vec *threads)
{
	if (target->kind == TARGET_CPUS)
		vec_push(threads, (struct target_thread){ -1, -1 });
	vec_for_each(task, &target->tasks) {
		pid_t id = (pid_t)*task;
		AUTO_VEC u32_vec tids = {};
		struct task_status status = { .pid = id };
		if (target->kind == TARGET_PROCESSES)
			procfs_threads(id, &tids);
		else if (target->kind == TARGET_COMMAND || procfs_status(id, &status))
			vec_push(&tids, id);
		vec_for_each(tid, &tids)
			vec_push(threads, (struct target_thread){ status.pid, (pid_t)*tid });
	}
}
