#include "util/analysis/diff.h"

#include <math.h>

#include "util/base/sort.h"

/* Standard deviations that hold 95% of a normal distribution. */
constexpr double NOISE = 1.96;

/* Samples arrive about as a Poisson process would bring them, each with the mean period. */
static double variance_of(struct hist_counts counts)
{
	return counts.samples
		       ? (double)counts.period * (double)counts.period / (double)counts.samples
		       : 0;
}

static void judge(struct diff_change *change, const struct hist_event *const *events)
{
	double cost_variance = 0, inverse_samples = 0, pooled = 0, samples = 0;
	for (enum diff_side side = 0; side < DIFF_SIDES; side++) {
		change->share[side] = hist_share(events[side], change->counts[side].period);
		cost_variance += variance_of(change->counts[side]);
		inverse_samples += 1 / (double)events[side]->samples;
		pooled += change->share[side] * (double)events[side]->samples;
		samples += (double)events[side]->samples;
	}
	pooled /= samples;
	change->share_is_noise = fabs(change->share[DIFF_NEW] - change->share[DIFF_OLD]) <=
				 NOISE * sqrt(fabs(pooled * (100 - pooled)) * inverse_samples);
	change->cost_is_noise =
		fabs((double)change->counts[DIFF_NEW].period -
		     (double)change->counts[DIFF_OLD].period) <= NOISE * sqrt(cost_variance);
}

static void sort_rows(struct diff_table *table)
{
	AUTO_FREE struct ranked *order = xcalloc(table->rows.len, sizeof(*order));
	for (size_t i = 0; i < table->rows.len; i++) {
		const double *share = table->rows.at[i].change.share;
		order[i] =
			(struct ranked){ ~(uint64_t)(fabs(share[DIFF_NEW] - share[DIFF_OLD]) * 1e7),
					 i };
	}
	sort_ranked(order, table->rows.len);
	AUTO_FREE struct diff_row *unsorted =
		xmemdup(table->rows.at, table->rows.len * sizeof(*unsorted));
	for (size_t i = 0; i < table->rows.len; i++)
		table->rows.at[i] = unsorted[order[i].value];
}

/* The length of an event's name without its modifiers. */
static size_t bare_length(const char *name)
{
	const char *colon = strrchr(name, ':');
	return colon && !colon[1 + strspn(colon + 1, "ukhpPSGHD")] ? (size_t)(colon - name)
								   : strlen(name);
}

static bool same_event(const struct hist_table *a, const struct hist_table *b)
{
	size_t length = bare_length(a->title);
	return length == bare_length(b->title) && !memcmp(a->title, b->title, length);
}

static void add_table(struct diff *diff, const struct hist_table *old, const struct hist_table *new)
{
	const struct hist *hist = diff->hist;
	const struct hist_table *sides[] = { old, new };
	struct diff_table table = { { old->events.at, new->events.at } };
	table.same_unit =
		same_event(old, new) || (old->events.at->is_time && new->events.at->is_time);
	AUTO(id_lists_release) struct id_lists seen = {};
	for (enum diff_side side = 0; side < DIFF_SIDES; side++) {
		table.total.counts[side] = (struct hist_counts){ table.events[side]->samples,
								 table.events[side]->period };
		vec_for_each(id, &sides[side]->rows) {
			const struct hist_row *row = &hist->rows.at[*id];
			uint32_t index = id_lists_add(&seen, row->cells, hist->keys);
			if (index == table.rows.len)
				vec_push(&table.rows, (struct diff_row){ row });
			table.rows.at[index].change.counts[side] = *row->counts;
		}
	}
	judge(&table.total, table.events);
	vec_for_each(row, &table.rows)
		judge(&row->change, table.events);
	sort_rows(&table);
	vec_push(&diff->tables, table);
}

struct error *diff_add_side(struct hist *hist, struct profile *profile, enum diff_side side)
{
	size_t earlier = hist->gaps.len;
	TRY(hist_add_profile(hist, profile));
	AUTO_FREE char *notes = xstrdup(text_string(&hist->gaps) + earlier);
	hist->gaps.len = earlier;
	for (const char *line = notes, *end; (end = strchr(line, '\n')); line = end + 1)
		text_printf(&hist->gaps, "(%s) %.*s\n", side == DIFF_OLD ? "old" : "new",
			    (int)(end - line), line);
	return nullptr;
}

struct error *diff_find(struct diff *diff, const struct hist *hist)
{
	*diff = (struct diff){ hist };
	AUTO_VEC VEC(const struct hist_table *) old = {}, new = {};
	vec_for_each(table, &hist->tables)
		if (table->events.at->samples)
			vec_push(table->input ? &new : &old, table);
	if (!old.len || !new.len)
		return error_format("the %s recording has no samples to compare",
				    old.len ? "new" : "old");
	vec_for_each(before, &old) {
		vec_for_each(after, &new) {
			if (*after && (same_event(*before, *after) || old.len + new.len == 2)) {
				add_table(diff, *before, STEAL(*after));
				break;
			}
		}
	}
	return diff->tables.len ? nullptr
				: error_format("the recordings have no event in common; record "
					       "both with the same -e");
}

void diff_release(struct diff *diff)
{
	vec_for_each(table, &diff->tables)
		vec_release(&table->rows);
	vec_release(&diff->tables);
}

double diff_growth(const struct diff_change *change)
{
	double old = (double)change->counts[DIFF_OLD].period,
	       new = (double)change->counts[DIFF_NEW].period;
	return old == new ? 0 : 100 * (new - old) / old;
}
