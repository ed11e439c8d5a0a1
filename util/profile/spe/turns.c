#include "util/profile/spe/turns.h"

void turns_release(struct turns *turns)
{
	vec_for_each(list, &turns->of_cpu)
		vec_release(list);
	vec_release(&turns->of_cpu);
	keymap_release(&turns->cpus);
}

static turn_vec *list_of(struct turns *turns, uint32_t cpu)
{
	turns->cpus.key_words = 1;
	uint32_t id = keymap_add(&turns->cpus, KEY(cpu));
	vec_resize(&turns->of_cpu, turns->cpus.len);
	return &turns->of_cpu.at[id];
}

static void start_turn(turn_vec *list, struct turn turn)
{
	if (list->len && vec_last(list)->tid == turn.tid && vec_last(list)->pid == turn.pid)
		return;
	if (list->len)
		turn.start = MAX(turn.start, vec_last(list)->start);
	vec_push(list, turn);
}

void turns_note(struct turns *turns, const uint8_t *record, const struct record_trailer *trailer)
{
	if (trailer->cpu == SAMPLE_NO_ID)
		return;
	turn_vec *list = list_of(turns, trailer->cpu);
	struct cursor body = record_body(record);
	struct turn own = { trailer->time, trailer->pid, trailer->tid }, named = own;
	named.pid = cursor_u32(&body);
	named.tid = cursor_u32(&body);

	if (record_type(record) == PERF_RECORD_ITRACE_START) {
		if (!body.overrun)
			start_turn(list, named);
	} else if (!(record_misc(record) & PERF_RECORD_MISC_SWITCH_OUT)) {
		start_turn(list, own);
	} else {
		/* Whoever leaves first was running when the recording began. */
		if (!list->len)
			start_turn(list, (struct turn){ 0, own.pid, own.tid });
		if (record_type(record) == PERF_RECORD_SWITCH_CPU_WIDE && !body.overrun)
			start_turn(list, named);
	}
}

struct turn_cursor turns_of_cpu(const struct turns *turns, uint32_t cpu)
{
	uint32_t id = turns->cpus.len ? keymap_find(&turns->cpus, KEY(cpu)) : KEYMAP_ABSENT;
	if (id == KEYMAP_ABSENT)
		return (struct turn_cursor){};
	return (struct turn_cursor){ turns->of_cpu.at[id].at, turns->of_cpu.at[id].len };
}
