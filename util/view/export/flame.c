#include "util/view/export/flame.h"

#include "util/analysis/places.h"
#include "util/base/sort.h"

struct builder {
	struct flame *flame;
	const struct hist *hist;
	const struct machine *machine;
	flame_label_fn *label;
	const struct hist_column *code;
	u32_vec of_command, of_code; /* by cell: its label's id plus 1, once it has one */
	struct text name, dso, text;
};

static void builder_release(struct builder *builder)
{
	vec_release(&builder->of_command);
	vec_release(&builder->of_code);
	text_release(&builder->name);
	text_release(&builder->dso);
	text_release(&builder->text);
}

static uint32_t add_label(struct builder *builder, struct flame_frame frame)
{
	builder->text.len = 0;
	builder->label(&frame, &builder->text);
	return strtab_add(&builder->flame->strings, text_string(&builder->text));
}

static struct flame_frame describe(struct builder *builder, uint32_t index)
{
	const struct hist *hist = builder->hist;
	const struct hist_cell *cell = &builder->code->cells.at[index];
	if (hist->has_stacks && index == hist->calls.at[hist->cut_site])
		return (struct flame_frame){ cell->text, "", FLAME_UNNAMED };

	struct place place = place_unpack(cell->value);
	const struct dso *dso = machine_dso(builder->machine, place.dso);
	const char *name = cell->text + builder->code->key->name_at;
	enum flame_kind kind = place.mode == PERF_RECORD_MISC_KERNEL ? FLAME_KERNEL : FLAME_USER;
	builder->name.len = builder->dso.len = 0;
	text_add_name(&builder->dso, dso->name);
	if (place.inline_level) {
		text_add(&builder->name, name, strlen(name) - strlen(" (inlined)"));
		name = text_string(&builder->name);
		kind = FLAME_INLINED;
	} else if (!binary_symbol(dso->binary, place.offset)) {
		name = text_string(&builder->dso);
		if (*name != '[') {
			text_printf(&builder->name, "[%s]", name);
			name = text_string(&builder->name);
		}
		kind = FLAME_UNNAMED;
	}
	return (struct flame_frame){ name, text_string(&builder->dso), kind };
}

static void push_code(struct builder *builder, uint32_t cell)
{
	uint32_t *known = &builder->of_code.at[cell];
	if (!*known)
		*known = 1 + add_label(builder, describe(builder, cell));
	vec_push(&builder->flame->stacks.items, *known - 1);
}

static void push_command(struct builder *builder, const struct hist_row *row)
{
	uint32_t *known = &builder->of_command.at[row->cells[0]];
	const char *name = hist_row_cell(builder->hist, row, 0)->text;
	if (!*known)
		*known = 1 + add_label(builder, (struct flame_frame){ name, "", FLAME_COMMAND });
	vec_push(&builder->flame->stacks.items, *known - 1);
}

static void add_paths(struct builder *builder, uint32_t table)
{
	const struct hist *hist = builder->hist;
	vec_for_each(path, &hist->paths) {
		uint32_t row = hist_find_row(hist, path->context, path->site);
		if (row == HIST_NO_ROW || hist->rows.at[row].table != table)
			continue;
		push_command(builder, &hist->rows.at[row]);
		struct id_list stack = id_lists_get(&hist->stacks, path->stack);
		for (uint32_t i = stack.len; i--;)
			push_code(builder, hist->calls.at[stack.at[i]]);
		if (!stack.len || stack.at[0] == hist->cut_site)
			push_code(builder, hist->calls.at[path->site]);
		chains_close(&builder->flame->stacks, path->samples, path->period);
	}
}

static void add_rows(struct builder *builder, uint32_t table)
{
	const struct hist *hist = builder->hist;
	vec_for_each(id, &hist->tables.at[table].rows) {
		const struct hist_row *row = &hist->rows.at[*id];
		push_command(builder, row);
		push_code(builder, row->cells[hist->keys - 1]);
		chains_close(&builder->flame->stacks, row->counts->samples, row->counts->period);
	}
}

static void sort_by_label(struct flame *flame)
{
	const string_vec *strings = &flame->strings.strings;
	AUTO_FREE uint32_t *ranks = xcalloc(strings->len, sizeof(*ranks));
	rank_strings(strings->at, strings->len, ranks);
	vec_resize(&flame->labels, strings->len);
	for (size_t i = 0; i < strings->len; i++)
		flame->labels.at[ranks[i]] = strings->at[i];
	vec_for_each(item, &flame->stacks.items)
		*item = ranks[*item];
	chains_sort(&flame->stacks);
}

void flame_init(struct flame *flame, const struct hist *hist, uint32_t table,
		const struct profile *profile, flame_label_fn *label)
{
	*flame = (struct flame){ 0 };
	AUTO(builder_release) struct builder builder = { flame, hist, profile->machine, label };
	builder.code =
		hist->has_stacks ? vec_last(&hist->columns) : &hist->columns.at[hist->keys - 1];
	vec_resize(&builder.of_command, hist->columns.at->cells.len);
	vec_resize(&builder.of_code, builder.code->cells.len);
	if (hist->has_stacks)
		add_paths(&builder, table);
	else
		add_rows(&builder, table);
	sort_by_label(flame);
}

void flame_release(struct flame *flame)
{
	chains_release(&flame->stacks);
	vec_release(&flame->labels);
	strtab_release(&flame->strings);
}
