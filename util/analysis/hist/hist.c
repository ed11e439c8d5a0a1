/* A histogram's columns, rows and order. input.c fills it. */
#include "util/analysis/hist/hist.h"

#include "util/base/progress.h"
#include "util/base/sort.h"

struct site_row {
	uint32_t context; /* plus 1 */
	uint32_t row;
};

struct hist *hist_create(const struct hist_options *options)
{
	struct hist *hist = xcalloc(1, sizeof(*hist));
	hist->options = *options;
	hist->other_rows = KEYMAP(1, 1);
	hist->cut_site = UINT32_MAX;
	vec_resize(&hist->cell_stores, workers_count());
	return hist;
}

void hist_destroy(struct hist *hist)
{
	vec_for_each(column, &hist->columns) {
		vec_release(&column->cells);
		strtab_release(&column->cell_names);
	}
	vec_release(&hist->columns);
	vec_for_each(table, &hist->tables) {
		vec_release(&table->events);
		vec_release(&table->rows);
	}
	vec_release(&hist->tables);
	vec_release(&hist->rows);
	text_release(&hist->gaps);
	vec_release(&hist->paths);
	id_lists_release(&hist->stacks);
	id_lists_release(&hist->sites);
	id_lists_release(&hist->contexts);
	vec_release(&hist->calls);
	id_lists_release(&hist->row_ids);
	vec_release(&hist->first_rows);
	keymap_release(&hist->other_rows);
	vec_for_each(store, &hist->cell_stores)
		arena_release(&store->arena);
	vec_release(&hist->cell_stores);
	arena_release(&hist->arena);
	free(hist);
}

static struct error *add_column(struct hist *hist, const struct profile *profile, const char *name,
				struct hist_column **ret)
{
	const struct sort_key *key;
	TRY(sort_key_find(profile, name, &key));
	bool claimed = key->claims && key->claims(profile, name);
	vec_for_each(column, &hist->columns) {
		*ret = column;
		if (column->key == key && (!claimed || !strcmp(column->name, name)))
			return nullptr;
	}
	if (hist->columns.len + 1 == HIST_MOST_COLUMNS)
		return error_usage("too many sort keys; leave some out");
	*ret = vec_push(&hist->columns,
			(struct hist_column){ key, name, claimed ? name : key->header });
	return nullptr;
}

struct error *hist_choose_columns(struct hist *hist, const struct profile *profile)
{
	if (hist->columns.len)
		return nullptr;
	struct hist_column *column;
	vec_for_each(name, &hist->options.keys)
		TRY(add_column(hist, profile, *name, &column));
	hist->keys = hist->columns.len;
	vec_for_each(filter, &hist->options.filters) {
		TRY(add_column(hist, profile, filter->key, &column));
		if (column->filter)
			return error_usage("'%s' is filtered twice; give one list", filter->key);
		column->filter = filter;
	}
	hist->has_stacks = hist->options.max_stack && recording_has_stacks(profile->recording);
	if (hist->has_stacks)
		vec_push(&hist->columns,
			 (struct hist_column){ hist->options.calls_by_line ? &key_call_line
									   : &key_call });
	return nullptr;
}

struct error *hist_prepare(struct hist *hist, struct profile *profile, struct tally *tally)
{
	TRY(hist_choose_columns(hist, profile));
	*tally = (struct tally){ .profile = profile,
				 .max_stack = hist->has_stacks ? hist->options.max_stack : 0,
				 .by_branch = hist->options.by_branch,
				 .weigh = hist->options.weigh,
				 .measures = hist->options.measures.at,
				 .measure_count = hist->options.measures.len };
	vec_for_each(column, &hist->columns)
		TRY(tally_add_facet(tally, column->key->facet, hist_column_argument(column)));
	return hist->options.named_only ? tally_add_facet(tally, &facet_place, nullptr) : nullptr;
}

static bool needs_symbols(const struct hist *hist)
{
	vec_for_each(column, &hist->columns)
		if (column->key->name_at || column->key == &key_call)
			return true;
	return false;
}

/* Several tallies in one scan. */
struct tallies {
	struct tally *at;
	size_t len, cap;
	VEC(struct visitor) visitors;
};

static void tallies_release(struct tallies *tallies)
{
	vec_for_each(tally, tallies)
		tally_release(tally);
	vec_release(tallies);
	vec_release(&tallies->visitors);
}

static void visit_all(void *context, struct scanner *scanner, const struct sample *sample)
{
	vec_for_each(visitor, &((const struct tallies *)context)->visitors)
		visitor->sample(visitor->context, scanner, sample);
}

struct error *hists_add_profile(struct hist *const *hists, size_t count, struct profile *profile)
{
	AUTO(tallies_release) struct tallies tallies = {};
	vec_resize(&tallies, count);
	bool symbols = false;
	for (size_t i = 0; i < count; i++) {
		TRY(hist_prepare(hists[i], profile, &tallies.at[i]));
		vec_push(&tallies.visitors, tally_visitor(&tallies.at[i]));
		symbols |= needs_symbols(hists[i]);
	}
	struct visitor visitor = *tallies.visitors.at;
	if (count > 1) {
		visitor.context = &tallies;
		visitor.sample = visit_all;
	}
	visitor.wants_symbols = symbols;
	TRY(profile_scan(profile, &visitor));

	AUTO(progress_end) struct progress progress;
	progress_begin(&progress, "naming samples");
	vec_for_each(tally, &tallies)
		tally_seal(tally);
	for (size_t i = 0; i < count; i++)
		TRY(hist_add_tally(hists[i], &tallies.at[i]));
	return nullptr;
}

struct error *hist_add_profile(struct hist *hist, struct profile *profile)
{
	return hists_add_profile(&hist, 1, profile);
}

static uint32_t add_row(struct hist *hist, uint32_t context, uint32_t site)
{
	struct id_list of_context = id_lists_get(&hist->contexts, context);
	struct id_list of_site = id_lists_get(&hist->sites, site);
	uint32_t table = of_context.at[hist->columns.len];
	uint32_t identity[HIST_MOST_COLUMNS + 1] = { table };
	uint32_t *cells = identity + 1;
	for (size_t i = 0; i < hist->columns.len; i++) {
		cells[i] = of_context.at[i] | of_site.at[i];
		const struct hist_column *column = &hist->columns.at[i];
		if (column->filter && column->cells.at[cells[i]].rejected)
			return HIST_NO_ROW;
	}
	/* Only a column that is no key can bring two sites or two contexts to one row. */
	uint32_t id = hist->keys == hist->columns.len
			      ? hist->rows.len
			      : id_lists_add(&hist->row_ids, identity, 1 + hist->keys);
	if (id < hist->rows.len)
		return id;

	struct hist_row row = { .table = table, .last_path = UINT32_MAX };
	row.cells = arena_copy(&hist->arena, cells, hist->keys * sizeof(*cells));
	row.counts =
		arena_alloc(&hist->arena, hist->tables.at[table].events.len * sizeof(*row.counts));
	if (hist->options.measures.len)
		row.sums =
			arena_alloc(&hist->arena, hist->options.measures.len * sizeof(*row.sums));
	vec_push(&hist->rows, row);
	vec_push(&hist->tables.at[table].rows, id);
	return id;
}

uint32_t hist_row_at(struct hist *hist, uint32_t context, uint32_t site)
{
	if (site == hist->cut_site)
		return HIST_NO_ROW;
	if (site >= hist->first_rows.len)
		vec_resize(&hist->first_rows, id_lists_count(&hist->sites));
	struct site_row *first = &hist->first_rows.at[site];
	if (!first->context)
		*first = (struct site_row){ context + 1, add_row(hist, context, site) };
	if (first->context == context + 1)
		return first->row;

	uint32_t known = hist->other_rows.len;
	uint32_t id = keymap_add_sized(&hist->other_rows, KEY((uint64_t)context << 32 | site), 1);
	uint64_t *row = keymap_value(&hist->other_rows, id);
	if (id == known)
		*row = add_row(hist, context, site);
	return *row;
}

uint32_t hist_find_row(const struct hist *hist, uint32_t context, uint32_t site)
{
	if (site < hist->first_rows.len && hist->first_rows.at[site].context == context + 1)
		return hist->first_rows.at[site].row;
	uint32_t id = keymap_find(&hist->other_rows, KEY((uint64_t)context << 32 | site));
	return id == KEYMAP_ABSENT ? HIST_NO_ROW : *keymap_value(&hist->other_rows, id);
}

/* A recursive function is on a stack many times, and gets the path's period once. */
static void credit(struct hist *hist, uint32_t path_id, uint32_t site, uint32_t depth)
{
	const struct hist_path *path = &hist->paths.at[path_id];
	uint32_t id = hist_row_at(hist, path->context, site);
	if (id == HIST_NO_ROW || hist->rows.at[id].last_path == path_id)
		return;
	struct hist_row *row = &hist->rows.at[id];
	row->last_path = path_id;
	row->counts[path->event].children += path->period;
	row->depth = MAX(row->depth, depth);
}

static void add_children(struct hist *hist)
{
	for (uint32_t id = 0; id < hist->paths.len; id++) {
		struct id_list stack = id_lists_get(&hist->stacks, hist->paths.at[id].stack);
		credit(hist, id, hist->paths.at[id].site, 0);
		for (uint32_t i = stack.len; i--;)
			credit(hist, id, stack.at[i], i);
	}
}

static void rank_cells(void *context, size_t index, unsigned int worker)
{
	struct hist_column *column = &((struct hist *)context)->columns.at[index];
	size_t count = column->cells.len;
	AUTO_FREE const char **texts = xreallocarray(nullptr, count, sizeof(*texts));
	AUTO_FREE uint32_t *ranks = xreallocarray(nullptr, count, sizeof(*ranks));
	for (size_t i = 0; i < count; i++)
		texts[i] = column->cells.at[i].text;
	rank_strings(texts, count, ranks);
	for (size_t i = 0; i < count; i++)
		column->cells.at[i].rank = ranks[i];
}

struct sorting {
	const struct hist *hist;
	const struct hist_table *table;
	struct ranked *order; /* the values are indexes in the table's rows */
	uint64_t *keys;	      /* by the same index */
};

/* One pass of a stable sort by an expression of `row`; the most important pass is last. */
#define SORT_ROWS_BY(sorting, expression)                                                          \
	do {                                                                                       \
		const u32_vec *rows = &(sorting)->table->rows;                                     \
		for (size_t at = 0; at < rows->len; at++) {                                        \
			const struct hist_row *row = &(sorting)->hist->rows.at[rows->at[at]];      \
			(sorting)->keys[at] = (expression);                                        \
		}                                                                                  \
		for (size_t at = 0; at < rows->len; at++)                                          \
			(sorting)->order[at].key = (sorting)->keys[(sorting)->order[at].value];    \
		sort_ranked((sorting)->order, rows->len);                                          \
	} while (0)

static void sort_by_key(const struct sorting *sorting, const char *name)
{
	const struct hist *hist = sorting->hist;
	for (uint32_t key = 0; key < hist->keys; key++) {
		const struct hist_column *column = &hist->columns.at[key];
		if (strcmp(column->name, name) != 0)
			continue;
		SORT_ROWS_BY(sorting, hist_row_cell(hist, row, key)->rank);
		/* These are numbers, and a shorter one is smaller. */
		if (column->key->right_aligned)
			SORT_ROWS_BY(sorting, strlen(hist_row_cell(hist, row, key)->text));
	}
}

static void sort_by(const struct sorting *sorting, struct hist_order order)
{
	if (order.by == ORDER_BY_KEY)
		sort_by_key(sorting, order.key);
	for (size_t event = sorting->table->events.len; event--;) {
		if (order.by == ORDER_BY_CHILDREN)
			SORT_ROWS_BY(sorting, ~row->counts[event].children);
		else if (order.by == ORDER_BY_PERIOD)
			SORT_ROWS_BY(sorting, ~row->counts[event].period);
		else if (order.by == ORDER_BY_SAMPLES)
			SORT_ROWS_BY(sorting, ~row->counts[event].samples);
	}
}

static void sort_table(const struct hist *hist, struct hist_table *table)
{
	size_t count = table->rows.len;
	AUTO_FREE struct ranked *order = xreallocarray(nullptr, count, sizeof(*order));
	AUTO_FREE uint64_t *keys = xreallocarray(nullptr, count, sizeof(*keys));
	const struct sorting sorting = { hist, table, order, keys };
	for (size_t i = 0; i < count; i++)
		order[i].value = i;
	for (uint32_t key = hist->keys; key--;)
		SORT_ROWS_BY(&sorting, hist_row_cell(hist, row, key)->rank);
	sort_by(&sorting, (struct hist_order){ ORDER_BY_PERIOD });
	if (hist_has_children(hist)) {
		SORT_ROWS_BY(&sorting, ~row->depth);
		sort_by(&sorting, (struct hist_order){ ORDER_BY_CHILDREN });
	}
	for (size_t i = hist->options.order.len; i--;)
		sort_by(&sorting, hist->options.order.at[i]);
	for (size_t i = 0; i < count; i++)
		keys[i] = table->rows.at[order[i].value];
	for (size_t i = 0; i < count; i++)
		table->rows.at[i] = keys[i];
}

static void finish_part(void *context, size_t part, unsigned int worker)
{
	struct hist *hist = context;
	if (part)
		rank_cells(hist, part - 1, worker);
	else if (hist_has_children(hist))
		add_children(hist);
}

static void describe_unmatched(const struct hist_column *column, struct text *lines)
{
	if (!column->filter || !column->cells.len)
		return;
	vec_for_each(cell, &column->cells)
		if (!cell->rejected)
			return;
	text_printf(lines, "Unmatched: no sample has the %s '", column->key->name);
	text_add_name(lines, *column->filter->names.at);
	text_printf(lines, "'%s; give names as --sort %s prints them\n",
		    column->filter->names.len > 1 ? " or the others" : "", column->key->name);
}

void hist_finish(struct hist *hist)
{
	vec_for_each(column, &hist->columns)
		describe_unmatched(column, &hist->gaps);
	id_lists_seal(&hist->sites);
	workers_run(1 + hist->keys, finish_part, hist);
	id_lists_release(&hist->row_ids);
	vec_for_each(table, &hist->tables)
		sort_table(hist, table);
}

struct hist_event hist_table_total(const struct hist_table *table)
{
	struct hist_event total = { table->title };
	vec_for_each(event, &table->events) {
		total.samples += event->samples;
		total.period += event->period;
	}
	return total;
}

double hist_row_share(const struct hist *hist, const struct hist_row *row)
{
	return hist_share(hist->tables.at[row->table].events.at,
			  hist_has_children(hist) ? row->counts->children : row->counts->period);
}

bool hist_row_measure(const struct hist *hist, const struct hist_row *row, uint32_t measure,
		      double *ret)
{
	const struct hist_sum *sum = &row->sums[measure];
	enum measure_form form = hist->options.measures.at[measure]->form;
	if (form == MEASURE_OVERHEAD) {
		*ret = hist_share(hist->tables.at[row->table].events.at, sum->sum);
		return true;
	}
	if (!sum->samples)
		return false;
	*ret = (form == MEASURE_RATE ? 100 : 1) * (double)sum->sum / (double)sum->samples;
	return true;
}
