#include "util/analysis/hist/cells.h"

enum {
	CELLS_PER_STEP = 512,
};

void value_groups_find(struct value_groups *groups, const struct sort_key *key,
		       const struct key_context *context, const struct keymap *values)
{
	AUTO_FREE uint64_t *numbers = xreallocarray(nullptr, values->len, sizeof(*numbers));
	for (uint32_t id = 0; id < values->len; id++)
		numbers[id] = id;
	if (key->group)
		key->group(context, values, numbers);

	*groups = (struct value_groups){ xreallocarray(nullptr, values->len, sizeof(uint32_t)) };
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
		if (column->filter->partial ? strstr(text, *name) != nullptr : !strcmp(text, *name))
			return false;
	return true;
}

static struct hist_cell make_cell(struct hist *hist, const struct hist_column *column,
				  const char *text, const uint64_t *value, unsigned int worker)
{
	struct arena *arena = &hist->cell_stores.at[worker].arena;
	return (struct hist_cell){
		.text = arena_strdup(arena, text),
		.value = arena_copy(arena, value, column->key->facet->words * sizeof(*value)),
		.input = hist->inputs,
		.rejected = is_rejected(column, text),
	};
}

/* Takes in a cell that lies past the column's end, unless it has one of that name already. */
static uint32_t keep_cell(const struct hist *hist, struct hist_column *column, size_t at)
{
	const struct hist_cell *cell = &column->cells.at[at];
	uint32_t id = hist->options.by_name ? strtab_add(&column->cell_names, cell->text)
					    : column->cells.len;
	if (id == column->cells.len)
		column->cells.at[column->cells.len++] = *cell;
	return id;
}

uint32_t hist_add_cell(struct hist *hist, struct hist_column *column, const char *text,
		       const uint64_t *value)
{
	vec_reserve(&column->cells, 1);
	column->cells.at[column->cells.len] = make_cell(hist, column, text, value, 0);
	return keep_cell(hist, column, column->cells.len);
}

struct naming {
	struct hist *hist;
	const struct hist_column *column;
	const struct key_context *context;
	const struct keymap *values;
	const uint32_t *first_value;
};

static void name_range(void *context, size_t first, size_t end, unsigned int worker)
{
	const struct naming *naming = context;
	const struct hist_column *column = naming->column;
	AUTO_TEXT struct text text = {};
	for (size_t group = first; group < end; group++) {
		const uint64_t *value = keymap_key(naming->values, naming->first_value[group]);
		text.len = 0;
		column->key->print(naming->context, value, &text);
		column->cells.at[column->cells.len + group] =
			make_cell(naming->hist, column, text_string(&text), value, worker);
	}
}

uint32_t *hist_add_cells(struct hist *hist, struct hist_column *column,
			 const struct key_context *context, const struct keymap *values,
			 const struct value_groups *groups)
{
	const uint32_t *first_value = groups->first_value.at;
	size_t count = PARTITION_POINT(groups->first_value.len, i, first_value[i] < values->len);
	vec_reserve(&column->cells, count);
	workers_run_ranges(
		count, column->key->facet->prints_in_parallel ? CELLS_PER_STEP : count + 1,
		name_range, &(struct naming){ hist, column, context, values, first_value });

	AUTO_FREE uint32_t *of_group = xreallocarray(nullptr, count, sizeof(*of_group));
	for (size_t group = 0, first = column->cells.len; group < count; group++)
		of_group[group] = keep_cell(hist, column, first + group);
	uint32_t *cells = xreallocarray(nullptr, values->len, sizeof(*cells));
	for (uint32_t id = 0; id < values->len; id++)
		cells[id] = of_group[groups->of_value[id]];
	return cells;
}
