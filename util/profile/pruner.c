#include "util/profile/pruner.h"

#include <errno.h>
#include <malloc.h>
#include <signal.h>

#include "util/base/clock.h"
#include "util/profile/history.h"

/* Long enough for nearly all of a task's samples to fade. */
constexpr uint64_t LINGER = 60 * NANOSECONDS_PER_SECOND;

struct pruned_dso {
	uint64_t wanted_at; /* when it was last mapped, or unloaded */
	uint64_t jit_bytes;
};

/* The kernel is asked, since the record of an exit can be lost. */
static bool is_gone(uint32_t id)
{
	return id && id <= INT32_MAX && kill((pid_t)id, 0) && errno == ESRCH;
}

static void drop_superseded(history *versions, uint64_t horizon)
{
	size_t begun = PARTITION_POINT(versions->len, i, versions->at[i].since <= horizon);
	if (begun < 2)
		return;
	versions->len -= begun - 1;
	memmove(versions->at, versions->at + begun - 1, versions->len * sizeof(*versions->at));
}

static void trim_histories(struct histories *histories, uint64_t horizon, uint64_t linger)
{
	struct histories kept = { KEYMAP(1, 1) };
	for (uint32_t id = 0; id < histories->ids.len; id++) {
		history *versions = &histories->by_id.at[id];
		uint64_t number = *keymap_key(&histories->ids, id);
		uint64_t gone_at = *keymap_value(&histories->ids, id);
		/* A later version is of a new task with the same number. */
		if (!gone_at || (versions->len && vec_last(versions)->since > gone_at))
			gone_at = is_gone(number) ? clock_now(CLOCK_MONOTONIC) : 0;
		if (gone_at && horizon > gone_at + linger) {
			vec_release(versions);
			continue;
		}
		drop_superseded(versions, horizon);
		*keymap_at(&kept.ids, KEY(number)) = gone_at;
		vec_push(&kept.by_id, *versions);
	}
	keymap_release(&histories->ids);
	vec_release(&histories->by_id);
	*histories = kept;
}

static void renumber_threads(struct machine_state *state)
{
	AUTO(keymap_release) struct keymap numbers = KEYMAP(1, 0);
	AUTO_VEC u32_vec old_comms = state->last_comms;
	state->last_comms = (u32_vec){};
	vec_for_each(versions, &state->threads.by_id) {
		vec_for_each(version, versions) {
			uint32_t comm = old_comms.at[version->thread];
			version->thread = keymap_add(&numbers, KEY(version->thread));
			if (version->thread == state->last_comms.len)
				vec_push(&state->last_comms, comm);
		}
	}
}

static void drop_unused_layouts(struct machine *machine)
{
	AUTO_VEC layout_id_pointer_vec used = {};
	vec_for_each(version, &machine->state->kernel)
		vec_push(&used, &version->layout);
	vec_for_each(versions, &machine->state->processes.by_id)
		vec_for_each(version, versions)
			vec_push(&used, &version->layout);
	layouts_keep_only(&machine->layouts, &used);
}

void pruner_trim_tasks(struct pruner *pruner, struct machine *machine, uint64_t horizon)
{
	vec_resize(&pruner->dsos, machine->dsos.len);
	vec_for_each(mapping, &machine->layouts.mappings)
		pruner->dsos.at[mapping->dso].wanted_at = horizon;

	struct machine_state *state = machine->state;
	trim_histories(&state->threads, horizon, LINGER);
	trim_histories(&state->processes, horizon, 0);
	drop_superseded(&state->kernel, horizon);
	renumber_threads(state);
	drop_unused_layouts(machine);
}

void pruner_unload_binaries(struct pruner *pruner, struct machine *machine, uint64_t horizon)
{
	bool freed = false;
	for (size_t id = 0; id < pruner->dsos.len; id++) {
		struct dso *dso = &machine->dsos.at[id];
		struct pruned_dso *known = &pruner->dsos.at[id];
		if (dso->kind != BINARY_ELF && dso->kind != BINARY_JIT)
			continue;
		bool unload = horizon > known->wanted_at + LINGER;
		if (dso->kind == BINARY_JIT && known->wanted_at == horizon) {
			uint64_t bytes = binary_jit_bytes(dso->binary);
			/* A runtime may remove its files as it exits. */
			unload = bytes && bytes != known->jit_bytes;
			known->jit_bytes = bytes;
		}
		if (unload) {
			dso->binary = binary_unload(dso->binary);
			machine->unloadings++;
			known->wanted_at = horizon;
			freed = true;
		}
	}
	/* What a binary held lies between blocks that live on. */
	if (freed)
		malloc_trim(0);
}

void pruner_release(struct pruner *pruner)
{
	vec_release(&pruner->dsos);
}
