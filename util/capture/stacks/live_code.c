#include "util/capture/stacks/live_code.h"

#include <sys/utsname.h>

#include "util/binary/contents.h"
#include "util/data/record.h"
#include "util/profile/pruner.h"

enum {
	MOST_ANCESTORS = 16,
};

struct live_state {
	struct binary_options options;
	struct utsname host;
	struct features features;
	struct machine *machine;
	struct pruner pruner;
	struct task task;

	struct keymap parents;	    /* pid -> its parent's */
	struct keymap tried;	    /* (unreadable binary, pid) */
	struct keymap lost;	    /* unreadable binary; its id indexes `found` */
	VEC(struct binary *) found; /* the same file by another way, or null */
};

static struct binary *open_through(struct live_state *state, struct binary *lost, uint32_t pid)
{
	uint32_t known = state->tried.len;
	if (keymap_add(&state->tried, KEY((uintptr_t)lost, pid)) != known)
		return nullptr;
	struct binary_origin origin = *binary_origin(lost);
	origin.pid = pid;
	struct binary *binary = binary_create(&state->options, &origin);
	if (binary_elf(binary))
		return binary;
	binary_destroy(binary);
	return nullptr;
}

/* A short-lived process has gone by now, but its parent usually shares its mounts. */
static struct binary *find_again(struct live_state *state, struct binary *lost)
{
	uint32_t id = keymap_add(&state->lost, KEY((uintptr_t)lost));
	vec_resize(&state->found, state->lost.len);
	uint32_t pid = state->task.pid;
	for (int i = 0; i < MOST_ANCESTORS && !state->found.at[id]; i++) {
		state->found.at[id] = open_through(state, lost, pid);
		uint32_t parent = keymap_find(&state->parents, KEY(pid));
		if (parent == KEYMAP_ABSENT)
			break;
		pid = *keymap_value(&state->parents, parent);
	}
	return state->found.at[id] ?: lost;
}

static bool locate(const struct code_map *map, uint64_t address, struct code_place *ret)
{
	struct live_state *state = ((const struct live_code *)map)->state;
	struct task_code recorded = task_code(state->machine, &state->task);
	if (!task_code_locate(&recorded.map, address, ret))
		return false;
	if (binary_origin(ret->binary)->kind == BINARY_ELF && !binary_elf(ret->binary))
		ret->binary = find_again(state, ret->binary);
	return true;
}

struct live_code *live_code_create(void)
{
	struct live_state *state = xmalloc(sizeof(*state));
	*state = (struct live_state){
		.options.offline = true,
		.features = { .hostname = state->host.nodename, .os_release = state->host.release },
		.parents = KEYMAP(1, 1),
		.tried = KEYMAP(2, 0),
		.lost = KEYMAP(1, 0),
	};
	uname(&state->host);
	state->machine = machine_create(&state->options, &state->features);
	struct live_code code = { .map.locate = locate, .state = state };
	return xmemdup(&code, sizeof(code));
}

void live_code_destroy(struct live_code *code)
{
	struct live_state *state = code->state;
	vec_for_each(binary, &state->found)
		if (*binary)
			binary_destroy(*binary);
	vec_release(&state->found);
	keymap_release(&state->lost);
	keymap_release(&state->tried);
	keymap_release(&state->parents);
	pruner_release(&state->pruner);
	machine_destroy(state->machine);
	free(state);
	free(code);
}

void live_code_apply(struct live_code *code, const uint8_t *record, uint64_t time)
{
	struct task_record fork;
	machine_apply(code->state->machine, record, time);
	if (record_type(record) == PERF_RECORD_FORK && task_record_decode(record, &fork) &&
	    fork.pid != fork.ppid)
		*keymap_at(&code->state->parents, KEY(fork.pid)) = fork.ppid;
}

/* What stood in for a binary goes with it. An unloaded binary has a new address. */
static void unload_binaries(struct live_state *state, uint64_t horizon)
{
	const struct dsos *dsos = &state->machine->dsos;
	AUTO_VEC u64_vec before = {};
	vec_for_each(dso, dsos)
		vec_push(&before, (uintptr_t)dso->binary);
	pruner_unload_binaries(&state->pruner, state->machine, horizon);

	AUTO(keymap_release) struct keymap lost = state->lost;
	AUTO_VEC typeof(state->found) found = state->found;
	state->lost = KEYMAP(1, 0);
	state->found = (typeof(found)){};
	for (size_t dso = 0; dso < dsos->len; dso++) {
		uint32_t id = keymap_find(&lost, &before.at[dso]);
		if (id == KEYMAP_ABSENT)
			continue;
		if (before.at[dso] == (uintptr_t)dsos->at[dso].binary) {
			keymap_add(&state->lost, &before.at[dso]);
			vec_push(&state->found, found.at[id]);
		} else {
			binary_destroy(found.at[id]);
		}
	}
}

void live_code_prune(struct live_code *code, uint64_t horizon)
{
	struct live_state *state = code->state;
	pruner_trim_tasks(&state->pruner, state->machine, horizon);
	unload_binaries(state, horizon);
	keymap_clear(&state->tried);
	AUTO(keymap_release) struct keymap old = state->parents;
	state->parents = KEYMAP(1, 1);
	for (uint32_t id = 0; id < old.len; id++)
		if (machine_pid_of(state->machine, *keymap_key(&old, id), UINT64_MAX) !=
		    SAMPLE_NO_ID)
			*keymap_at(&state->parents, keymap_key(&old, id)) = *keymap_value(&old, id);
}

const struct task *live_code_select(struct live_code *code, const struct sample *sample)
{
	struct live_state *state = code->state;
	machine_task(state->machine, sample->pid, sample->tid, sample->time, &state->task);
	code->map.id = state->task.layout;
	return &state->task;
}
