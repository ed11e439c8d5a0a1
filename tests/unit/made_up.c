#include "tests/unit/made_up.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>

#include "arch/arch.h"

enum {
	FIRST_TIME = 1000000000,
	TIME_STEP = 1000,
};

static void must(struct error *error)
{
	if (!error)
		return;
	notice("%s", error->message);
	abort();
}

void made_up_machine(struct made_up *file, const char *machine)
{
	const struct arch *arch = arch_by_name(machine);
	file->features.machine = machine;
	file->features.elf_machine = arch ? arch->elf_machine : 0;
}

struct made_up *made_up_create(const char *path)
{
	struct made_up *file = xcalloc(1, sizeof(*file));
	struct features *features = &file->features;
	file->options.path = arena_strdup(&features->arena, path);
	file->time = FIRST_TIME;
	features->hostname = "made-up";
	features->os_release = "0.0.0";
	features->cpus_available = features->cpus_online = 4;
	features->cacheline_size = 64;
	vec_push(&features->numa_nodes, (struct numa_node){ .cpus = "0-3" });
	made_up_machine(file, "x86_64");
	static const enum feature present[] = {
		FEATURE_HOSTNAME,      FEATURE_OSRELEASE, FEATURE_ARCH,	    FEATURE_NRCPUS,
		FEATURE_NUMA_TOPOLOGY, FEATURE_E_MACHINE, FEATURE_CLN_SIZE,
	};
	for (size_t i = 0; i < ARRAY_LEN(present); i++)
		features_set(features, present[i]);
	return file;
}

struct event *made_up_event(struct made_up *file, const char *name, struct perf_event_attr attr)
{
	struct arena *arena = &file->features.arena;
	struct event *event = arena_new(arena, struct event);
	uint32_t index = file->events.len;
	attr.sample_id_all = 1;
	attr.sample_period = attr.sample_period ?: 1;
	*event = (struct event){ attr, arena_strdup(arena, name), .index = index, .leader = index,
				 .members = 1 };
	vec_push(&event->ids, index + 1);
	vec_push(&file->events, event);
	return event;
}

struct writer *made_up_writer(struct made_up *file)
{
	if (file->writer)
		return file->writer;
	struct writer_options options = file->options;
	if (file->pipe) {
		options.fd = open(options.path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
		must(options.fd < 0 ? error_errno(errno, "cannot create '%s'", options.path)
				    : nullptr);
		options.path = nullptr;
	}
	must(writer_open(&options, &file->writer));
	must(writer_start(file->writer, &file->events, &file->features));
	must(writer_publish(file->writer));
	return file->writer;
}

struct record_trailer made_up_trailer(struct made_up *file, uint32_t pid, uint32_t tid)
{
	const struct event *event = file->events.at[0];
	file->time += TIME_STEP;
	return (struct record_trailer){ event, pid, tid, 0, file->time, event->ids.at[0] };
}

void made_up_emit(struct made_up *file)
{
	must(writer_add(made_up_writer(file), file->record.at, file->record.len));
	file->record.len = 0;
}

static void add_comm(struct made_up *file, struct comm_record comm)
{
	struct record_trailer trailer = made_up_trailer(file, comm.pid, comm.tid);
	record_add_comm(&file->record, &comm, &trailer);
	made_up_emit(file);
}

void made_up_comm(struct made_up *file, uint32_t pid, uint32_t tid, const char *comm)
{
	add_comm(file, (struct comm_record){ pid, tid, false, comm });
}

void made_up_exec(struct made_up *file, uint32_t pid, const char *comm)
{
	add_comm(file, (struct comm_record){ pid, pid, true, comm });
}

void made_up_mmap(struct made_up *file, struct mmap_record mmap)
{
	bool kernel = mmap.pid == UINT32_MAX;
	mmap.tid = mmap.tid ?: (kernel ? 0 : mmap.pid);
	mmap.prot = mmap.prot ?: PROT_READ | PROT_EXEC;
	mmap.flags = mmap.flags ?: MAP_PRIVATE;
	struct record_trailer trailer = made_up_trailer(file, mmap.pid, mmap.tid);
	record_add_mmap(&file->record, &mmap,
			kernel ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER, &trailer);
	made_up_emit(file);
}

static void add_task(struct made_up *file, uint32_t type, struct task_record task)
{
	struct record_trailer trailer = made_up_trailer(file, task.pid, task.tid);
	task.time = trailer.time;
	record_add_task(&file->record, type, 0, &task, &trailer);
	made_up_emit(file);
}

void made_up_fork(struct made_up *file, uint32_t ppid, uint32_t pid, uint32_t tid)
{
	add_task(file, PERF_RECORD_FORK, (struct task_record){ pid, ppid, tid, ppid });
}

void made_up_exit(struct made_up *file, uint32_t pid, uint32_t tid)
{
	add_task(file, PERF_RECORD_EXIT, (struct task_record){ pid, pid, tid, pid });
}

void made_up_lost(struct made_up *file, uint64_t count)
{
	struct record_trailer trailer = made_up_trailer(file, 0, 0);
	record_add_lost(&file->record, count, &trailer);
	made_up_emit(file);
}

void made_up_sample(struct made_up *file, struct sample sample)
{
	sample.event = sample.event ?: file->events.at[0];
	sample.id = sample.id ?: sample.event->ids.at[0];
	sample.period = sample.period ?: sample.event->attr.sample_period;
	sample.tid = sample.tid ?: sample.pid;
	sample.misc |= sample_mode(&sample) ? 0 : PERF_RECORD_MISC_USER;
	file->time = sample.time = sample.time ?: file->time + TIME_STEP;
	must(record_add_sample(&file->record, &sample) ? nullptr
						       : error_format("sample too large"));
	made_up_emit(file);
}

void made_up_round(struct made_up *file)
{
	must(writer_end_round(made_up_writer(file)));
}

void made_up_finish(struct made_up *file)
{
	must(writer_flush(made_up_writer(file)));
	writer_close(file->writer);
	vec_for_each(event, &file->events)
		vec_release(&(*event)->ids);
	vec_release(&file->events);
	text_release(&file->record);
	features_release(&file->features);
	free(file);
}
