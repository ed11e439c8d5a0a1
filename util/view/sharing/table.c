#include "util/view/sharing/table.h"

#include <inttypes.h>

#include "util/base/parse.h"
#include "util/base/strtab.h"

enum {
	MOST_ROWS = 12,
	LEAST_FUNCTION_COLUMNS = 16,
	MOST_LISTED_COLUMNS = 64, /* of a function's name below the table */
};

void text_add_cost(struct text *text, double percent)
{
	if (percent < 0.05)
		text_puts(text, percent > 0 ? "<0.1%" : "-");
	else
		text_printf(text, "%.*f%%", percent < 9.95, percent);
}

enum column {
	COLUMN_OFFSET,
	COLUMN_FIELD,
	COLUMN_KIND,
	COLUMN_THREAD,
	COLUMN_CPUS,
	COLUMN_FUNCTION,
	COLUMN_SOURCE,
	COLUMN_TRANSFERS,
	COLUMN_CYCLES,
	COLUMN_COST,
	COLUMNS,
};

struct row {
	struct text cells[COLUMNS];
	const char *caption; /* a line before it, or null */
	bool has_source_line;
};
typedef VEC(struct row) row_vec;

static void add_code(struct row *row, const struct sharing_code *code, bool with_source)
{
	if (code->function)
		text_puts(&row->cells[COLUMN_FUNCTION], code->function);
	else
		text_printf(&row->cells[COLUMN_FUNCTION], "%#" PRIx64, code->place.offset);
	row->has_source_line = with_source && code->file;
	if (row->has_source_line)
		text_printf(&row->cells[COLUMN_SOURCE], "%s:%u", basename(code->file), code->line);
	else if (with_source)
		text_puts(&row->cells[COLUMN_SOURCE], code->binary);
}

/* An access, or the like accesses of several threads. */
struct entry {
	const struct sharing_access *access; /* the first */
	uint32_t threads;
	u32_vec cpus;
	double cost, transfer_cycles;
	uint64_t weight, transfers;
};
typedef VEC(struct entry) entry_vec;

static struct row row_of(const struct entry *entry, bool by_line, bool with_source)
{
	const struct sharing_access *access = entry->access;
	struct row row = {};
	text_printf(&row.cells[COLUMN_OFFSET], "+%" PRIu64,
		    by_line ? access->line_offset : access->data.offset);
	struct sharing_data data = access->data;
	/* Threads that fold into one row may each be in a line, and an element, of their own. */
	data.is_element &= access->in_worst_line || entry->threads == 1;
	text_add_sharing_data(&row.cells[COLUMN_FIELD], &data);
	text_puts(&row.cells[COLUMN_KIND], sharing_access_kind(access));
	if (entry->threads > 1)
		text_printf(&row.cells[COLUMN_THREAD], "(%u)", entry->threads);
	else
		text_add_decimal(&row.cells[COLUMN_THREAD], access->tid, 0);
	text_add_ranges(&row.cells[COLUMN_CPUS], &entry->cpus);
	add_code(&row, &access->code, with_source);
	if (entry->transfers) {
		text_add_decimal(&row.cells[COLUMN_TRANSFERS], entry->transfers, 0);
		text_printf(&row.cells[COLUMN_CYCLES], "%.0f",
			    entry->transfer_cycles / (double)entry->transfers);
	}
	text_add_cost(&row.cells[COLUMN_COST], entry->cost);
	return row;
}

/*
 * The function gives way first. Where too little of it would be left, and source lines tell the
 * rows apart, it leaves the table. Gives the columns that are still too many.
 */
static int narrow_function(const row_vec *rows, int excess, int *widths)
{
	int *width = &widths[COLUMN_FUNCTION];
	int spare = MAX(*width - LEAST_FUNCTION_COLUMNS, 0), cut = MIN(excess, spare);
	bool may_leave = excess > spare;
	for (size_t i = 1; i < rows->len; i++)
		may_leave &= rows->at[i].has_source_line;
	if (may_leave) {
		excess -= *width + 1;
		*width = 0;
		return excess;
	}
	*width -= cut;
	return excess - cut;
}

/* Gives the gap between columns. A column that only its title would fill gets no width. */
static int fit_columns(row_vec *rows, bool may_cut, int *widths)
{
	int total = INDENT + 2, count = 0;
	for (enum column column = 0; column < COLUMNS; column++) {
		widths[column] = 0;
		for (size_t i = rows->len; i-- > !widths[column];)
			widths[column] = MAX(widths[column],
					     text_columns(text_string(&rows->at[i].cells[column])));
		total += widths[column];
		count += widths[column] > 0;
	}
	int gap = total + 2 * (count - 1) <= WIDTH ? 2 : 1;
	int excess = total + gap * (count - 1) - WIDTH;
	if (!may_cut || excess <= 0)
		return gap;
	for (excess = narrow_function(rows, excess, widths); excess > 0; excess--) {
		static const enum column names[] = { COLUMN_FUNCTION, COLUMN_CPUS, COLUMN_SOURCE };
		enum column widest = COLUMN_FIELD;
		for (size_t i = 0; i < ARRAY_LEN(names); i++)
			if (widths[names[i]] >= widths[widest])
				widest = names[i];
		widths[widest]--;
	}
	return gap;
}

/* What a cut name keeps of its end: a source's line number, or a path's last members. */
static const char *end_to_keep(enum column column, const char *cell, int width)
{
	const char *marks = column == COLUMN_SOURCE ? ":" : column == COLUMN_FIELD ? ".:" : "";
	const char *end = cell + strcspn(cell, marks);
	while (*end && text_columns(end) > width - 1)
		end += 1 + strcspn(end + 1, marks);
	return end;
}

static void add_cell(struct text *text, enum column column, const char *cell, int width)
{
	if (text_columns(cell) <= width) {
		bool is_number = column == COLUMN_OFFSET || column >= COLUMN_TRANSFERS;
		text_add_fitted(text, cell, is_number ? width : -width);
		return;
	}
	const char *end = end_to_keep(column, cell, width);
	text_add_fitted(text, cell, 1 + text_columns(end) - width);
	text_printf(text, "~%s", end);
}

static void list_functions(row_vec *rows, struct text *text)
{
	AUTO(strtab_release) struct strtab listed = {};
	uint32_t count = 0;
	for (size_t i = 1; i < rows->len; i++) {
		const char *name = text_string(&rows->at[i].cells[COLUMN_FUNCTION]);
		if (strtab_add(&listed, name) < count)
			continue;
		text_puts(text, count++ ? ", " : "functions: ");
		add_cell(text, COLUMN_FUNCTION, name, MIN(text_columns(name), MOST_LISTED_COLUMNS));
	}
}

/* The first row has the titles. Releases the rows. */
static void add_table(row_vec *rows, bool may_cut, struct text *text)
{
	int widths[COLUMNS], gap = fit_columns(rows, may_cut, widths);
	AUTO_TEXT struct text functions = {};
	if (!widths[COLUMN_FUNCTION])
		list_functions(rows, &functions);
	vec_for_each(row, rows) {
		int space = INDENT + 2;
		if (row->caption)
			text_add_wrapped(text, row->caption, indented(space, space));
		for (enum column column = 0; column < COLUMNS; column++) {
			if (widths[column]) {
				text_repeat(text, ' ', space);
				add_cell(text, column, text_string(&row->cells[column]),
					 widths[column]);
				space = gap;
			}
			text_release(&row->cells[column]);
		}
		text_putc(text, '\n');
	}
	if (functions.len)
		text_add_wrapped(text, text_string(&functions), indented(INDENT + 2, INDENT + 4));
	vec_release(rows);
}

static void add_titles(row_vec *rows, const char *offset)
{
	const char *const titles[COLUMNS] = { offset,	  "field",  "access", "thread", "cpu",
					      "function", "source", "hits",   "cycles", "cost" };
	struct row *row = vec_push(rows, (struct row){});
	for (enum column column = 0; column < COLUMNS; column++)
		text_puts(&row->cells[column], titles[column]);
}

static void add_to_entry(struct entry *entry, const struct sharing_access *access)
{
	entry->threads++;
	vec_for_each(cpu, &access->cpus)
		sorted_insert(&entry->cpus, *cpu);
	entry->cost += access->cost;
	entry->weight += access->samples + access->evidence;
	for (enum transfer kind = 0; kind < TRANSFER_NONE; kind++) {
		entry->transfers += access->counts.latencies[kind].loads;
		entry->transfer_cycles += (double)access->counts.latencies[kind].cycles;
	}
}

static void list_entries(const struct sharing_finding *finding, bool folds, entry_vec *entries)
{
	AUTO(keymap_release) struct keymap ids = KEYMAP(5, 0);
	vec_for_each(access, &finding->accesses) {
		uint32_t id = keymap_add(&ids, KEY(folds ? 0 : (uintptr_t)access,
						   sharing_code_id(&access->code),
						   access->in_worst_line, access->line_offset,
						   (uintptr_t)sharing_access_kind(access)));
		if (id == entries->len)
			vec_push(entries, (struct entry){ access });
		add_to_entry(&entries->at[id], access);
	}
}

static int compare_importance(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;
	return COMPARE(b->access->in_worst_line, a->access->in_worst_line) ?: COMPARE(b->cost, a->cost) ?:
	       COMPARE(b->weight, a->weight) ?: COMPARE(a->access, b->access);
}

static int compare_order(const void *left, const void *right)
{
	return COMPARE(((const struct entry *)left)->access, ((const struct entry *)right)->access);
}

/* Brings the entries to show to the front. A writer can cost nothing, and must still be named. */
static void choose_entries(entry_vec *entries)
{
	vec_sort(entries, compare_importance);
	size_t writer = 0;
	while (writer < entries->len && !entries->at[writer].access->writes)
		writer++;
	if (writer >= MOST_ROWS && writer < entries->len) {
		struct entry last = entries->at[MOST_ROWS - 1];
		entries->at[MOST_ROWS - 1] = entries->at[writer];
		entries->at[writer] = last;
	}
	qsort(entries->at, MOST_ROWS, sizeof(*entries->at), compare_order);
}

/* Offsets in a type would not tell two objects apart. */
static bool holds_several_objects(const struct sharing_finding *finding)
{
	const struct sharing_access *first = finding->accesses.at;
	vec_for_each(access, &finding->accesses)
		if (access->in_worst_line &&
		    (!access->data.field || access->line_offset - access->data.offset !=
						    first->line_offset - first->data.offset))
			return true;
	return false;
}

size_t sharing_add_accesses(const struct sharing_finding *finding,
			    const struct sharing_style *style, struct text *text)
{
	bool too_many = !style->all_accesses && finding->accesses.len > MOST_ROWS;
	bool by_line = holds_several_objects(finding);
	AUTO_VEC entry_vec entries = {};
	list_entries(finding, too_many, &entries);
	size_t shown = too_many ? MIN(entries.len, MOST_ROWS) : entries.len;
	if (shown < entries.len)
		choose_entries(&entries);
	row_vec rows = {};
	add_titles(&rows, by_line ? "in line" : "offset");
	for (size_t i = 0; i < entries.len; i++) {
		if (i < shown) {
			struct row *row =
				vec_push(&rows, row_of(&entries.at[i], by_line, !style->no_source));
			if (i && entries.at[i - 1].access->in_worst_line &&
			    !entries.at[i].access->in_worst_line)
				row->caption = finding->line_count > 2 ? "in the other lines:"
								       : "in the other line:";
		}
		vec_release(&entries.at[i].cpus);
	}
	add_table(&rows, !style->full_symbols, text);
	return entries.len - shown;
}

void sharing_add_unresolved(const struct sharing *sharing, struct text *text)
{
	row_vec rows = {};
	add_titles(&rows, "");
	vec_for_each(unresolved, &sharing->unresolved) {
		struct row *row = vec_push(&rows, (struct row){});
		const struct sharing_data *data = &unresolved->data;
		text_puts(&row->cells[COLUMN_FIELD], data->type_name ?: "");
		if (data->field)
			text_printf(&row->cells[COLUMN_FIELD], ": %s", data->field);
		add_code(row, &unresolved->code, true);
		text_add_cost(&row->cells[COLUMN_COST], unresolved->cost);
	}
	add_table(&rows, true, text);
}
