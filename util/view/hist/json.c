#include "util/view/hist/json.h"

#include <inttypes.h>

#include "util/view/hist/calltree_text.h"
#include "util/view/json.h"

struct document {
	const struct hist *hist;
	const struct hist_style *style;
	const struct hist_row *first; /* of the table in hand */
};

static json_t *counts_json(const struct hist_event *event, uint64_t samples, uint64_t period)
{
	return json_pack("{sfsIsI}", "overhead", hist_share(event, period), "samples",
			 (json_int_t)samples, "period", (json_int_t)period);
}

static json_t *calls_json(struct calltree *tree, struct call_node *node,
			  const struct hist_event *event, const struct graph_style *style)
{
	json_t *calls = json_array();
	calltree_split(tree, node);
	uint32_t shown = call_node_shown_children(node, event, style);
	for (struct call_node *child = node->children; child < node->children + shown; child++) {
		json_t *call = counts_json(event, child->samples, child->period);
		json_object_set_new(call, "name", json_string(child->call->text));
		json_object_set_new(call, "calls", calls_json(tree, child, event, style));
		json_array_append_new(calls, call);
	}
	return calls;
}

static json_t *row_counts_json(const struct hist *hist, const struct hist_row *row, uint32_t index)
{
	const struct hist_event *event = &hist->tables.at[row->table].events.at[index];
	const struct hist_counts *counts = &row->counts[index];
	json_t *object = counts_json(event, counts->samples, counts->period);
	if (hist_has_children(hist))
		json_object_set_new(object, "children",
				    json_real(hist_share(event, counts->children)));
	return object;
}

static json_t *measure_json(const struct hist *hist, const struct hist_row *row, uint32_t index)
{
	double value;
	if (!hist_row_measure(hist, row, index, &value))
		return json_null();
	if (hist->options.measures.at[index]->form != MEASURE_SET)
		return json_real(value);
	AUTO_TEXT struct text set = {};
	hist_field_print(hist, row, (struct hist_field){ FIELD_MEASURE, index }, 0, &set);
	return json_string(text_string(&set));
}

json_t *hist_row_keys_json(const struct hist *hist, const struct hist_row *row)
{
	json_t *keys = json_object();
	for (uint32_t key = 0; key < hist->keys; key++) {
		const struct hist_column *column = &hist->columns.at[key];
		AUTO_TEXT struct text text = {};
		hist_field_print(hist, row, (struct hist_field){ FIELD_KEY, key }, 0, &text);
		json_object_set_new(keys, hist_column_argument(column) ?: column->key->name,
				    json_string(hist_cell_name(column, text_string(&text))));
	}
	return keys;
}

static void print_row(const void *context, const struct hist_row *row, struct calltree *tree,
		      struct text *text)
{
	const struct document *document = context;
	const struct hist *hist = document->hist;
	const struct hist_table *table = &hist->tables.at[row->table];
	json_t *object = row_counts_json(hist, row, 0);
	json_object_set_new(object, "keys", hist_row_keys_json(hist, row));
	json_t *measures = json_object(), *group = json_array();
	for (uint32_t i = 0; i < hist->options.measures.len; i++)
		json_object_set_new(measures, hist->options.measures.at[i]->header,
				    measure_json(hist, row, i));
	for (uint32_t event = 1; event < table->events.len; event++)
		json_array_append_new(group, row_counts_json(hist, row, event));
	if (json_object_size(measures))
		json_object_set(object, "measures", measures);
	if (json_array_size(group))
		json_object_set(object, "group", group);
	json_decref(measures);
	json_decref(group);
	if (tree)
		json_object_set_new(
			object, "calls",
			calls_json(tree, &tree->root, table->events.at, &document->style->graph));
	text_puts(text, row == document->first ? "\n" : ",\n");
	text_add_json(text, object);
}

static void print_table(const struct hist *hist, const struct hist_table *table,
			const struct hist_style *style, struct text *text, FILE *out)
{
	json_t *events = json_array();
	vec_for_each(event, &table->events)
		json_array_append_new(events, json_pack("{sssIsI}", "name", event->name, "samples",
							(json_int_t)event->samples, "period",
							(json_int_t)event->period));
	text_puts(text, "{\"events\": ");
	text_add_json(text, events);
	text_puts(text, ", \"rows\": [");
	text_flush(text, out);

	AUTO(shown_rows_release) struct shown_rows shown;
	shown_rows_find(&shown, hist, table, style);
	struct document document = { hist, style,
				     shown.rows.len ? &hist->rows.at[*shown.rows.at] : nullptr };
	shown_rows_write(&shown, hist, print_row, &document, out);
	text_puts(text, "]}");
}

void hist_print_json(const struct hist *hist, const struct hist_style *style, FILE *out)
{
	AUTO_TEXT struct text text = {};
	text_printf(&text, "{\"lost_samples\": %" PRIu64 ", \"notes\": ", hist->lost);
	text_add_json(&text, json_lines(&hist->gaps));
	text_puts(&text, ", \"tables\": [");
	const char *before = "\n";
	vec_for_each(table, &hist->tables) {
		if (!hist_table_total(table).samples)
			continue;
		text_puts(&text, before);
		print_table(hist, table, style, &text, out);
		before = ",\n";
	}
	text_puts(&text, "]}\n");
	text_flush(&text, out);
}
