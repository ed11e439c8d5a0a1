#include "util/view/hist/levels.h"

struct walk {
	const struct hist *hist;
	const struct hist_table *table;
	const u32_vec *keys;
	double percent_limit;
	level_fn *visit;
	void *context;
};

/* The rows that agree in one more key. Their values are the ids of rows. */
struct level {
	struct ranked *rows;
	size_t count;
	struct hist_row sum;
	uint32_t rank;
};

static void add_row(const struct walk *walk, struct hist_row *sum, const struct hist_row *row)
{
	for (size_t i = 0; i < walk->table->events.len; i++) {
		sum->counts[i].samples += row->counts[i].samples;
		sum->counts[i].period += row->counts[i].period;
	}
	const struct hist_options *options = &walk->hist->options;
	for (size_t i = 0; i < options->measures.len; i++) {
		sum->sums[i].sum =
			measure_add(options->measures.at[i], sum->sums[i].sum, row->sums[i].sum);
		sum->sums[i].samples += row->sums[i].samples;
	}
}

static struct level add_up(const struct walk *walk, struct ranked *rows, size_t most, uint32_t key,
			   struct arena *arena)
{
	const struct hist *hist = walk->hist;
	struct level level = { rows, .sum = hist->rows.at[rows->value] };
	level.rank = hist_row_cell(hist, &level.sum, key)->rank;
	level.sum.counts = arena_alloc(arena, walk->table->events.len * sizeof(struct hist_counts));
	level.sum.sums = arena_alloc(arena, hist->options.measures.len * sizeof(struct hist_sum));
	while (level.count < most && rows[level.count].key == rows->key)
		add_row(walk, &level.sum, &hist->rows.at[rows[level.count++].value]);
	return level;
}

static int compare_levels(const void *a, const void *b)
{
	const struct level *left = a, *right = b;
	return COMPARE(right->sum.counts->period, left->sum.counts->period) ?:
	       COMPARE(left->rank, right->rank) ?:
	       COMPARE(right->sum.counts->samples, left->sum.counts->samples);
}

static void visit_parts(const struct walk *walk, struct ranked *rows, size_t count, uint32_t depth)
{
	const struct hist *hist = walk->hist;
	uint32_t key = walk->keys->at[depth];
	for (size_t i = 0; i < count; i++)
		rows[i].key = hist->rows.at[rows[i].value].cells[key];
	sort_ranked(rows, count);

	AUTO(arena_release) struct arena arena = {};
	AUTO_VEC VEC(struct level) levels = {};
	for (size_t at = 0; at < count; at += vec_last(&levels)->count)
		vec_push(&levels, add_up(walk, rows + at, count - at, key, &arena));
	vec_sort(&levels, compare_levels);

	bool last = depth + 1 == walk->keys->len;
	vec_for_each(level, &levels) {
		if (hist_row_share(hist, &level->sum) < walk->percent_limit)
			break;
		for (size_t i = 0; last && i < level->count; i++)
			walk->visit(walk->context, &hist->rows.at[level->rows[i].value], depth);
		if (last)
			continue;
		walk->visit(walk->context, &level->sum, depth);
		visit_parts(walk, level->rows, level->count, depth + 1);
	}
}

void hist_levels_visit(const struct hist *hist, const struct hist_table *table, const u32_vec *keys,
		       double percent_limit, level_fn *visit, void *context)
{
	AUTO_FREE struct ranked *rows = xreallocarray(nullptr, table->rows.len, sizeof(*rows));
	for (size_t i = 0; i < table->rows.len; i++)
		rows[i].value = table->rows.at[i];
	visit_parts(&(struct walk){ hist, table, keys, percent_limit, visit, context }, rows,
		    table->rows.len, 0);
}
