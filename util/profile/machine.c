#include "util/profile/machine.h"

#include <stdckdint.h>

#include "util/data/sample.h"
#include "util/profile/history.h"

/* A comm with this bit is no string: the rest is the tid of a thread with no name. */
constexpr uint32_t UNNAMED = UINT32_C(1) << 31;

static history *history_for(struct histories *histories, uint32_t number)
{
	uint32_t id = keymap_add(&histories->ids, KEY(number));
	vec_resize(&histories->by_id, histories->ids.len);
	return &histories->by_id.at[id];
}

static const history *history_find(const struct histories *histories, uint32_t number)
{
	uint32_t id = keymap_find(&histories->ids, KEY(number));
	return id == KEYMAP_ABSENT ? nullptr : &histories->by_id.at[id];
}

static const struct version *latest(const struct histories *histories, uint32_t number)
{
	const history *versions = history_find(histories, number);
	return versions && versions->len ? vec_last(versions) : nullptr;
}

static void history_add(history *versions, struct version version)
{
	if (versions->len && vec_last(versions)->since >= version.since) {
		version.since = vec_last(versions)->since;
		versions->len--;
	}
	vec_push(versions, version);
}

/* The version in force at a moment, or null. Narrows the task's span to where that holds. */
static const struct version *history_at(const history *versions, uint64_t moment, struct task *task)
{
	if (!versions)
		return nullptr;
	size_t begun = PARTITION_POINT(versions->len, i, versions->at[i].since <= moment);
	if (begun < versions->len)
		task->until = MIN(task->until, versions->at[begun].since);
	if (!begun)
		return nullptr;
	task->from = MAX(task->from, versions->at[begun - 1].since);
	return &versions->at[begun - 1];
}

static void histories_release(struct histories *histories)
{
	vec_for_each(versions, &histories->by_id)
		vec_release(versions);
	vec_release(&histories->by_id);
	keymap_release(&histories->ids);
}

static void set_thread(struct machine_state *state, uint32_t tid, struct version version)
{
	if (version.thread == THREAD_UNKNOWN) {
		version.thread = state->last_comms.len;
		vec_push(&state->last_comms, 0);
	}
	state->last_comms.at[version.thread] = version.comm;
	history_add(history_for(&state->threads, tid), version);
}

static void start_space(struct machine_state *state, uint32_t pid, layout_id layout,
			uint64_t moment)
{
	history_add(
		history_for(&state->processes, pid),
		(struct version){ .since = moment, .space = ++state->spaces, .layout = layout });
}

static void apply_comm(struct machine_state *state, const struct comm_record *comm, uint64_t moment)
{
	const struct version *old = latest(&state->threads, comm->tid);
	set_thread(state, comm->tid,
		   (struct version){ .since = moment,
				     .pid = comm->pid,
				     .comm = strtab_add(&state->comms, comm->comm),
				     .thread = old ? old->thread : THREAD_UNKNOWN,
				     .forked = old && old->forked });
	/* The old mappings stay: samples in the rest of execve() still return into them. */
	const struct version *process = latest(&state->processes, comm->pid);
	if (comm->exec || !process)
		start_space(state, comm->pid, process ? process->layout : LAYOUT_EMPTY, moment);
}

static void apply_fork(struct machine_state *state, const struct task_record *fork, bool made_up,
		       uint64_t moment)
{
	const struct version *parent = latest(&state->threads, fork->ptid);
	bool named = parent && parent->pid == fork->ppid && !(parent->comm & UNNAMED);
	set_thread(state, fork->tid,
		   (struct version){ .since = moment,
				     .pid = fork->pid,
				     .comm = named ? parent->comm : UNNAMED | fork->tid,
				     .thread = THREAD_UNKNOWN,
				     .forked = true });
	if (fork->pid == fork->ppid || fork->pid != fork->tid)
		return;
	/* A recorder that describes a running process gives all of its mappings itself. */
	const struct version *process = made_up ? nullptr : latest(&state->processes, fork->ppid);
	start_space(state, fork->pid, process ? process->layout : LAYOUT_EMPTY, moment);
}

static void add_mapping(struct machine *machine, history *versions, const struct mapping *mapping,
			uint64_t moment)
{
	struct version version = versions->len
					 ? *vec_last(versions)
					 : (struct version){ .space = ++machine->state->spaces };
	version.since = moment;
	version.layout = layout_with(&machine->layouts, version.layout, mapping);
	history_add(versions, version);
}

static uint64_t bias_of(enum binary_kind kind, const struct mmap_record *mmap)
{
	switch (kind) {
	case BINARY_ELF:
		return mmap->start - mmap->pgoff;
	case BINARY_VDSO:
	case BINARY_MODULE:
		return mmap->start;
	default:
		return 0;
	}
}

static void apply_mmap(struct machine *machine, const struct mmap_record *mmap, bool kernel,
		       uint64_t moment)
{
	struct mapping mapping = {
		.start = mmap->start,
		.pgoff = mmap->pgoff,
		.inode = mmap->inode,
		.device = mmap->major << 20 | mmap->minor,
		.dso = kernel ? dsos_add_kernel(&machine->dsos, mmap)
			      : dsos_add_user(&machine->dsos, mmap),
		.prot = mmap->prot,
		.flags = mmap->flags,
	};
	enum binary_kind kind = machine_dso(machine, mapping.dso)->kind;
	mapping.bias = bias_of(kind, mmap);
	mapping.jit = kind == BINARY_JIT;
	/* Old recorders start the kernel at 0, and give only its anchor's address. */
	if (kind == BINARY_KERNEL && !mmap->start)
		mapping.start = mmap->pgoff & ~(uint64_t)0xfff;
	/* A recorder that may not see the kernel's addresses writes zeros. */
	if (ckd_add(&mapping.end, mmap->start, mmap->length) ||
	    (kind == BINARY_KERNEL && !mapping.end))
		mapping.end = UINT64_MAX;
	struct machine_state *state = machine->state;
	add_mapping(machine, kernel ? &state->kernel : history_for(&state->processes, mmap->pid),
		    &mapping, moment);
}

static void apply_ksymbol(struct machine *machine, const struct ksymbol_record *ksymbol,
			  uint64_t moment)
{
	const history *kernel = &machine->state->kernel;
	const struct mapping *old =
		kernel->len
			? layout_find(&machine->layouts, vec_last(kernel)->layout, ksymbol->start)
			: nullptr;
	if (ksymbol->removed || (old && old->dso == machine->dsos.kernel))
		return;
	struct mapping mapping = { .start = ksymbol->start,
				   .end = ksymbol->start + ksymbol->length,
				   .bias = ksymbol->start,
				   .dso = dsos_add_ksymbol(&machine->dsos, ksymbol) };
	add_mapping(machine, &machine->state->kernel, &mapping, moment);
}

void machine_apply(struct machine *machine, const uint8_t *record, uint64_t moment)
{
	uint32_t type = record_type(record);
	unsigned int mode = record_misc(record) & PERF_RECORD_MISC_CPUMODE_MASK;
	if (type == PERF_RECORD_MMAP || type == PERF_RECORD_MMAP2) {
		struct mmap_record mmap;
		if (mode != PERF_RECORD_MISC_GUEST_KERNEL && mmap_record_decode(record, &mmap))
			apply_mmap(machine, &mmap, mode == PERF_RECORD_MISC_KERNEL, moment);
	} else if (type == PERF_RECORD_COMM) {
		struct comm_record comm;
		if (comm_record_decode(record, &comm))
			apply_comm(machine->state, &comm, moment);
	} else if (type == PERF_RECORD_FORK) {
		struct task_record fork;
		if (task_record_decode(record, &fork))
			apply_fork(machine->state, &fork,
				   record_misc(record) & PERF_RECORD_MISC_FORK_EXEC, moment);
	} else if (type == PERF_RECORD_KSYMBOL) {
		struct ksymbol_record ksymbol;
		if (ksymbol_record_decode(record, &ksymbol))
			apply_ksymbol(machine, &ksymbol, moment);
	}
}

struct machine *machine_create(const struct binary_options *options,
			       const struct features *features)
{
	struct machine *machine = xcalloc(1, sizeof(*machine));
	machine->state = xcalloc(1, sizeof(*machine->state));
	machine->state->threads.ids = machine->state->processes.ids = KEYMAP(1, 1);
	dsos_init(&machine->dsos, options, features);
	apply_comm(machine->state, &(struct comm_record){ .comm = "swapper" }, 0);
	return machine;
}

void machine_destroy(struct machine *machine)
{
	struct machine_state *state = machine->state;
	histories_release(&state->threads);
	histories_release(&state->processes);
	vec_release(&state->kernel);
	strtab_release(&state->comms);
	vec_release(&state->last_comms);
	free(state);
	dsos_release(&machine->dsos);
	layouts_release(&machine->layouts);
	free(machine);
}

void machine_task(const struct machine *machine, uint32_t pid, uint32_t tid, uint64_t moment,
		  struct task *ret)
{
	const struct machine_state *state = machine->state;
	*ret = (struct task){ .pid = pid,
			      .tid = tid,
			      .comm = UNNAMED | tid,
			      .thread = THREAD_UNKNOWN,
			      .until = UINT64_MAX };
	const struct version *thread = history_at(history_find(&state->threads, tid), moment, ret);
	if (thread) {
		ret->pid = pid == SAMPLE_NO_ID ? thread->pid : pid;
		ret->comm = thread->comm;
		ret->thread = thread->thread;
	}
	const struct version *process =
		history_at(history_find(&state->processes, ret->pid), moment, ret);
	ret->space = process ? process->space : UNNAMED | ret->pid;
	ret->layout = process ? process->layout : LAYOUT_EMPTY;
	const struct version *kernel = history_at(&state->kernel, moment, ret);
	ret->kernel_layout = kernel ? kernel->layout : LAYOUT_EMPTY;
}

uint32_t machine_pid_of(const struct machine *machine, uint32_t tid, uint64_t moment)
{
	struct task task;
	machine_task(machine, SAMPLE_NO_ID, tid, moment, &task);
	return task.pid;
}

const char *machine_comm(const struct machine *machine, uint32_t comm, struct comm_buffer *buffer)
{
	if (!(comm & UNNAMED))
		return strtab_string(&machine->state->comms, comm);
	snprintf(buffer->text, sizeof(buffer->text), ":%d",
		 comm == UINT32_MAX ? -1 : (int)(comm & ~UNNAMED));
	return buffer->text;
}

uint32_t machine_comm_in_hindsight(const struct machine *machine, uint32_t comm)
{
	const history *versions =
		comm & UNNAMED ? history_find(&machine->state->threads, comm & ~UNNAMED) : nullptr;
	for (size_t i = 0; versions && i < versions->len; i++) {
		const struct version *version = &versions->at[i];
		/* A name that came with a birth is another thread's, which used the tid again. */
		bool inherited = version->forked && (!i || version[-1].thread != version->thread);
		if (!(version->comm & UNNAMED))
			return inherited ? comm : version->comm;
	}
	return comm;
}

uint32_t machine_thread_comm(const struct machine *machine, uint32_t thread, uint32_t tid)
{
	if (thread != THREAD_UNKNOWN)
		return machine->state->last_comms.at[thread];
	const struct version *version = latest(&machine->state->threads, tid);
	return version ? version->comm : UNNAMED | tid;
}
