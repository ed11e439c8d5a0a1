#include "util/analysis/hist_cells.h"

enum {
	CELLS_PER_STEP = 512,
};

void value_groups_find(struct value_groups *groups, const struct sort_key *key,
		       const struct key_context *context, const struct keymap *values)
{
	AUTO_FREE uint64_t *numbers = xreallocarray(NULL, values->len, sizeof(*numbers));
	for (uint32_t id = 0; id < values->len; id++)
		numbers[id] = id;
	if (key->group)
		key->group(context, values, numbers);

	*groups = (struct value_groups){ xreallocarray(NULL, values->len, sizeof(uint32_t)) };
	AUTO(keymap_release) struct keymap seen = KEYMAP(1, 0);
	keymap_add_many(&seen, numbers, 1, values->len, groups->of_value);
	for (uint32_t id = 0; id < values->len; id++)
		if (groups->of_value[id] == groups->first_value.len)
			vec_push(&groups->first_value, id);
}

void value_groups_release(struct value_groups *groups)
{
	free(groups->of_value);
	vec_release(&groups->first_value);
}

static bool is_rejected(const struct hist_column *column, const char *text)
{
	if (!column->filter)
		return false;
	text = hist_cell_name(column, text);
	vec_for_each(name, &column->filter->names)
		if (column->filter->partial ? strstr(text, *name) != NULL : !strcmp(text, *name))
			return false;
	return true;
}

uint32_t hist_add_cell(struct hist *hist, struct hist_column *column, struct hist_cell cell)
{
	if (hist->options.by_name) {
		uint32_t id = strtab_add(&column->cell_names, cell.text);
		if (id < column->cells.len)
			return id;
		cell.text = strtab_string(&column->cell_names, id);
	} else {
		cell.text = arena_strdup(&hist->arena, cell.text);
	}
	cell.value = arena_copy(&hist->arena, cell.value,
				column->key->facet->words * sizeof(*cell.value));
	cell.input = hist->inputs;
	cell.rejected = is_rejected(column, cell.text);
	vec_push(&column->cells, cell);
	return column->cells.len - 1;
}

struct naming {
	const struct sort_key *key;
	const struct key_context *context;
	const struct keymap *values;
	const uint32_t *first_value;
	struct text *texts; /* for each step, its names with a NUL after each */
};

static void name_range(void *context, size_t first, size_t end, unsigned int worker)
{
	const struct naming *naming = context;
	struct text text = { 0 };
	for (size_t group = first; group < end; group++) {
		naming->key->print(naming->context,
				   keymap_key(naming->values, naming->first_value[group]), &text);
		text_putc(&text, '\0');
	}
	naming->texts[first / CELLS_PER_STEP] = text;
}

uint32_t *hist_add_cells(struct hist *hist, struct hist_column *column,
			 const struct key_context *context, const struct keymap *values,
			 const struct value_groups *groups)
{
	size_t count = groups->first_value.len;
	size_t step = column->key->facet->prints_in_parallel ? CELLS_PER_STEP : count + 1;
	AUTO_FREE struct text *texts = xcalloc(howmany(count, step), sizeof(*texts));
	workers_run_ranges(
		count, step, name_range,
		&(struct naming){ column->key, context, values, groups->first_value.at, texts });

	uint32_t *cells = xreallocarray(NULL, count, sizeof(*cells));
	for (size_t group = 0; group < count;) {
		AUTO_TEXT struct text names = texts[group / step];
		for (size_t at = 0; at < names.len; at += strlen(names.at + at) + 1, group++) {
			const uint64_t *value = keymap_key(values, groups->first_value.at[group]);
			cells[group] = hist_add_cell(hist, column,
						     (struct hist_cell){ names.at + at, value });
		}
	}
	return cells;
}
