#include "util/view/hist/style.h"

enum {
	ROWS_PER_STEP = 1024,
	TREES_PER_STEP = 4,
	STEPS_PER_WORKER = 16,
};

bool hist_field_named(const char *name, enum field_kind *ret)
{
	static const struct {
		const char *name;
		enum field_kind kind;
	} numbers[] = {
		{ "overhead", FIELD_OVERHEAD }, { "overhead_children", FIELD_CHILDREN },
		{ "sample", FIELD_SAMPLES },	{ "samples", FIELD_SAMPLES },
		{ "period", FIELD_PERIOD },
	};
	for (size_t i = 0; i < ARRAY_LEN(numbers); i++) {
		*ret = numbers[i].kind;
		if (!strcasecmp(name, numbers[i].name))
			return true;
	}
	return false;
}

static void add_field(const struct hist *hist, hist_field_vec *fields, enum field_kind kind,
		      uint32_t index)
{
	if (kind == FIELD_CHILDREN && !hist_has_children(hist))
		return;
	vec_for_each(field, fields)
		if (field->kind == kind && field->index == index)
			return;
	vec_push(fields, (struct hist_field){ kind, index });
}

void hist_style_fields(const struct hist_style *style, const struct hist *hist, hist_field_vec *ret)
{
	vec_for_each(name, &style->fields) {
		enum field_kind kind;
		if (hist_field_named(*name, &kind))
			add_field(hist, ret, kind, 0);
		for (uint32_t key = 0; key < hist->keys; key++)
			if (!strcmp(hist->columns.at[key].name, *name))
				add_field(hist, ret, FIELD_KEY, key);
	}
	if (!style->fields.len) {
		add_field(hist, ret, FIELD_CHILDREN, 0);
		add_field(hist, ret, FIELD_OVERHEAD, 0);
	}
	for (uint32_t i = 0; i < hist->options.measures.len; i++)
		if (hist->options.measures.at[i]->form == MEASURE_OVERHEAD)
			add_field(hist, ret, FIELD_MEASURE, i);
	if (style->show_samples)
		add_field(hist, ret, FIELD_SAMPLES, 0);
	if (style->show_period)
		add_field(hist, ret, FIELD_PERIOD, 0);
	for (uint32_t i = 0; i < hist->options.measures.len; i++)
		add_field(hist, ret, FIELD_MEASURE, i);

	bool all_fixed = true;
	for (uint32_t key = 0; key < hist->keys; key++)
		all_fixed &= hist_column_is_fixed(&hist->columns.at[key]);
	for (uint32_t key = 0; key < hist->keys; key++)
		if (all_fixed || !hist_column_is_fixed(&hist->columns.at[key]))
			add_field(hist, ret, FIELD_KEY, key);
}

const char *hist_field_header(const struct hist *hist, struct hist_field field)
{
	switch (field.kind) {
	case FIELD_CHILDREN:
		return "Children";
	case FIELD_OVERHEAD:
		return hist_has_children(hist) ? "Self" : "Overhead";
	case FIELD_SAMPLES:
		return "Samples";
	case FIELD_PERIOD:
		return "Period";
	case FIELD_MEASURE:
		return hist->options.measures.at[field.index]->header;
	default:
		return hist->columns.at[field.index].header;
	}
}

static void print_measure(const struct hist *hist, const struct hist_row *row, uint32_t measure,
			  struct text *text)
{
	double value;
	if (!hist_row_measure(hist, row, measure, &value))
		text_putc(text, '-');
	else if (hist->options.measures.at[measure]->form == MEASURE_SET)
		hist->options.measures.at[measure]->print_set(row->sums[measure].sum, text);
	else if (hist->options.measures.at[measure]->form == MEASURE_MEAN)
		text_printf(text, "%.1f", value);
	else
		text_add_percent(text, value, 0);
}

void hist_field_print(const struct hist *hist, const struct hist_row *row, struct hist_field field,
		      uint32_t event, struct text *text)
{
	const struct hist_event *total = &hist->tables.at[row->table].events.at[event];
	const struct hist_counts *counts = &row->counts[event];
	switch (field.kind) {
	case FIELD_CHILDREN:
		text_add_percent(text, hist_share(total, counts->children), 0);
		break;
	case FIELD_OVERHEAD:
		text_add_percent(text, hist_share(total, counts->period), 0);
		break;
	case FIELD_SAMPLES:
		text_add_decimal(text, counts->samples, 0);
		break;
	case FIELD_PERIOD:
		text_add_decimal(text, counts->period, 0);
		break;
	case FIELD_MEASURE:
		print_measure(hist, row, field.index, text);
		break;
	case FIELD_KEY:
		if (hist->columns.at[field.index].key->summed)
			text_add_decimal(
				text,
				*hist_row_cell(hist, row, field.index)->value * counts->samples, 0);
		else
			text_puts(text, hist_row_cell(hist, row, field.index)->text);
	}
}

void shown_rows_find(struct shown_rows *shown, const struct hist *hist,
		     const struct hist_table *table, const struct hist_style *style)
{
	*shown = (struct shown_rows){};
	const struct graph_style *graph = &style->graph;
	size_t with_graph = 0;
	vec_for_each(id, &table->rows) {
		double share = hist_row_share(hist, &hist->rows.at[*id]);
		if (share < style->percent_limit)
			continue;
		vec_push(&shown->rows, *id);
		if (graph->form == GRAPH_FRACTAL || share >= graph->threshold)
			with_graph = shown->rows.len;
	}
	if (!hist->has_stacks || graph->form == GRAPH_NONE)
		return;
	vec_resize(&shown->trees, with_graph);
	calltrees_init(shown->trees.at, hist, shown->rows.at, with_graph, graph->order);
}

void shown_rows_release(struct shown_rows *shown)
{
	vec_for_each(tree, &shown->trees)
		calltree_release(tree);
	vec_release(&shown->trees);
	vec_release(&shown->rows);
}

struct writing {
	struct shown_rows *shown;
	const struct hist *hist;
	row_fn *format;
	const void *context;
	size_t first, step;
	struct text *texts; /* for each step */
};

/* Sorted rows lie all over memory. Each step of the way to a row's text is fetched some rows ahead.
 */
static void prefetch_rows(const struct hist *hist, const u32_vec *rows, size_t at)
{
	if (at + 16 >= rows->len)
		return;
	const uint32_t *ids = rows->at + at;
	__builtin_prefetch(&hist->rows.at[ids[16]]);
	__builtin_prefetch(hist->rows.at[ids[12]].cells);
	__builtin_prefetch(hist->rows.at[ids[12]].counts);
	for (uint32_t key = 0; key < hist->keys; key++) {
		__builtin_prefetch(hist_row_cell(hist, &hist->rows.at[ids[8]], key));
		__builtin_prefetch(hist_row_cell(hist, &hist->rows.at[ids[4]], key)->text);
	}
}

static void format_rows(void *context, size_t first, size_t end, unsigned int worker)
{
	const struct writing *writing = context;
	struct shown_rows *shown = writing->shown;
	struct text text = writing->texts[first / writing->step];
	for (size_t i = writing->first + first; i < writing->first + end; i++) {
		prefetch_rows(writing->hist, &shown->rows, i);
		struct calltree *tree = i < shown->trees.len ? &shown->trees.at[i] : nullptr;
		writing->format(writing->context, &writing->hist->rows.at[shown->rows.at[i]], tree,
				&text);
		if (tree)
			calltree_release(tree);
	}
	writing->texts[first / writing->step] = text;
}

void shown_rows_write(struct shown_rows *shown, const struct hist *hist, row_fn *format,
		      const void *context, FILE *out)
{
	size_t steps = (size_t)workers_count() * STEPS_PER_WORKER;
	AUTO_FREE struct text *texts = xcalloc(steps, sizeof(*texts));
	struct writing writing = { shown, hist, format, context, .texts = texts };
	while (writing.first < shown->rows.len) {
		bool trees = writing.first < shown->trees.len;
		writing.step = trees ? TREES_PER_STEP : ROWS_PER_STEP;
		size_t left = (trees ? shown->trees.len : shown->rows.len) - writing.first;
		size_t count = MIN(left, steps * writing.step);
		workers_run_ranges(count, writing.step, format_rows, &writing);
		for (size_t i = 0; i < steps; i++)
			text_flush(&texts[i], out);
		writing.first += count;
	}
	for (size_t i = 0; i < steps; i++)
		text_release(&texts[i]);
}
