#include "util/analysis/hist/tables.h"

#include "util/profile/access.h"

static uint32_t leader_of(const struct hist *hist, const struct event *event)
{
	if (event->internal || hist->options.grouping == GROUP_NONE)
		return event->index;
	return hist->options.grouping == GROUP_AS_RECORDED ? event->leader : 0;
}

static const char *printable(struct hist *hist, const char *name)
{
	AUTO_TEXT struct text text = {};
	text_add_name(&text, name);
	return arena_strdup(&hist->arena, text_string(&text));
}

static const char *title_of(struct hist *hist, const struct hist_table *table,
			    const struct event *leader)
{
	if (table->events.len == 1)
		return table->events.at->name;
	AUTO_TEXT struct text title = {};
	bool recorded = hist->options.grouping == GROUP_AS_RECORDED;
	if (recorded) {
		text_add_name(&title, leader->group_name ?: "anon group");
		text_puts(&title, " { ");
	}
	vec_for_each(event, &table->events)
		text_printf(&title, "%s%s", event == table->events.at ? "" : ", ", event->name);
	text_puts(&title, recorded ? " }" : "");
	return arena_strdup(&hist->arena, text_string(&title));
}

/* An earlier recording's table for the same events takes the samples. */
static uint32_t place_table(struct hist *hist, struct hist_table *table)
{
	for (uint32_t i = 0; hist->inputs && !hist->options.inputs_apart && i < hist->tables.len;
	     i++) {
		const struct hist_table *old = &hist->tables.at[i];
		if (old->input != hist->inputs && old->events.len == table->events.len &&
		    !strcmp(old->title, table->title)) {
			vec_release(&table->events);
			return i;
		}
	}
	vec_push(&hist->tables, *table);
	return hist->tables.len - 1;
}

struct event_slot *hist_add_tables(struct hist *hist, const struct recording *recording)
{
	size_t count = recording->events.len;
	struct event_slot *slots = xcalloc(count, sizeof(*slots));
	AUTO_FREE struct hist_table *by_leader = xcalloc(count, sizeof(*by_leader));
	for (size_t i = 0; i < count; i++) {
		const struct event *event = recording->events.at[i];
		struct hist_table *table = &by_leader[leader_of(hist, event)];
		if (table->events.len && hist->options.grouping == GROUP_MERGED)
			continue;
		slots[i].event = table->events.len;
		vec_push(&table->events, (struct hist_event){ printable(hist, event->name),
							      event_is_timer(event) });
	}
	AUTO_FREE uint32_t *tables = xcalloc(count, sizeof(*tables));
	for (size_t i = 0; i < count; i++) {
		if (!by_leader[i].events.len)
			continue;
		by_leader[i].title = title_of(hist, &by_leader[i], recording->events.at[i]);
		by_leader[i].input = hist->inputs;
		tables[i] = place_table(hist, &by_leader[i]);
	}
	for (size_t i = 0; i < count; i++)
		slots[i].table = tables[leader_of(hist, recording->events.at[i])];
	return slots;
}

static void describe_cuts(const struct tally *tally, struct text *lines)
{
	uint64_t cuts[STACK_CUTS] = {}, stacks = 0;
	enum stack_cut worst = STACK_WHOLE + 1;
	for (enum stack_cut cut = STACK_WHOLE; cut < STACK_CUTS; cut++) {
		vec_for_each(worker, &tally->workers)
			cuts[cut] += worker->cuts[cut];
		stacks += cuts[cut];
		worst = cut && cuts[cut] > cuts[worst] ? cut : worst;
	}
	if (cuts[worst])
		text_printf(lines, "Cut: %.2f%% of the stacks stop short: %s\n",
			    100.0 * (double)(stacks - cuts[STACK_WHOLE]) / (double)stacks,
			    stack_cut_advice(worst));
}

void hist_add_losses(struct hist *hist, const struct tally *tally)
{
	profile_describe_losses(tally->profile, &hist->gaps);
	describe_cuts(tally, &hist->gaps);
	hist->lost += tally->profile->losses.lost;
}
