/* Sort keys for who ran, where and when. */
#include <inttypes.h>

#include "util/analysis/sort_key.h"

enum {
	TIME_QUANTUM = 100 * 1000 * 1000,
};

static uint64_t time_quantum(const struct profile *profile)
{
	return profile->options.time_quantum ?: TIME_QUANTUM;
}

DEFINE_FACET(comm, scanner->task->comm);
DEFINE_FACET(tid, scanner->task->tid);
DEFINE_FACET(pid, scanner->task->pid);
DEFINE_FACET(time, sample->time - sample->time % time_quantum(scanner->profile));

static void take_cpu(const struct key_context *context, struct scanner *scanner,
		     const struct sample *sample, uint64_t *value)
{
	*value = sample->cpu;
}

static void describe_no_cpu(const struct key_context *context, const struct keymap *values,
			    const uint64_t *periods, struct text *lines)
{
	for (uint32_t id = 0; id < values->len; id++)
		if (*keymap_key(values, id) == SAMPLE_NO_ID)
			text_puts(lines,
				  "No CPU: -001 stands for samples that have none; record with "
				  "--sample-cpu\n");
}

static const struct facet facet_cpu = { 1, take_cpu, .describe_gaps = describe_no_cpu };

static void group_comms(const struct key_context *context, const struct keymap *values,
			uint64_t *groups)
{
	for (uint32_t id = 0; id < values->len; id++)
		groups[id] = machine_comm_in_hindsight(context->profile->machine,
						       *keymap_key(values, id));
}

static void add_comm(const struct machine *machine, uint32_t comm, struct text *text)
{
	struct comm_buffer buffer;
	text_add_name(text, machine_comm(machine, comm, &buffer));
}

static void print_comm(const struct key_context *context, const uint64_t *value, struct text *text)
{
	const struct machine *machine = context->profile->machine;
	add_comm(machine, machine_comm_in_hindsight(machine, *value), text);
}

static void print_thread(const struct key_context *context, const uint64_t *value,
			 struct text *text)
{
	const struct machine *machine = context->profile->machine;
	text_add_signed(text, (int32_t)*value, 7);
	text_putc(text, ':');
	add_comm(machine, machine_thread_comm(machine, THREAD_UNKNOWN, *value), text);
}

static void print_cpu(const struct key_context *context, const uint64_t *value, struct text *text)
{
	text_printf(text, "%.3d", (int32_t)*value);
}

static void print_time(const struct key_context *context, const uint64_t *value, struct text *text)
{
	text_printf(text, "%" PRIu64 ".%06" PRIu64, *value / 1000000000, *value / 1000 % 1000000);
	if (time_quantum(context->profile) % 1000)
		text_add_digits(text, *value % 1000, 3);
}

/* As in perf, "pid" is the thread and "tgid" the process. */
const struct sort_key task_keys[] = {
	{ "comm", nullptr, "Command", &facet_comm, group_comms, print_comm },
	{ "pid", nullptr, "    Pid:Command", &facet_tid, nullptr, print_thread },
	{ "tid", nullptr, "    Tid:Command", &facet_tid, nullptr, print_thread },
	{ "tgid", nullptr, "   Tgid:Command", &facet_pid, nullptr, print_thread },
	{ "cpu", nullptr, "CPU", &facet_cpu, nullptr, print_cpu },
	{ "time", nullptr, "Time", &facet_time, nullptr, print_time, .min_width = 12 },
	{},
};
