#include <inttypes.h>

#include "util/binary/lines.h"
#include "util/view/data_types/declaration.h"
#include "util/view/data_types/heat_view.h"
#include "util/view/prose.h"

enum {
	MARGIN = 22, /* share, reads and writes */
	INDENT = 2,
	COMMENT_COLUMN = 61,
};

struct page {
	const struct heat_map *map;
	const struct heat_style *style;
	uint32_t line_size;
	struct text text;
	const struct heat_type *type; /* in hand */
	uint64_t line;		      /* the last cache line whose border was drawn */
};

/* Starts a line of the layout, and gives its position in the text. */
static size_t start_line(struct page *page, const struct heat *heat, uint32_t depth)
{
	size_t start = page->text.len;
	if (heat && heat->samples) {
		text_add_percent(&page->text, heat_share(heat, &page->type->heat), 6);
		text_printf(&page->text, " %6" PRIu64 " %6" PRIu64 " ", heat->reads, heat->writes);
	}
	text_repeat(&page->text, ' ', MARGIN - (long)(page->text.len - start));
	text_repeat(&page->text, ' ', 1 + depth * INDENT);
	return start;
}

PRINTF_LIKE(3) static void add_comment(struct page *page, uint32_t depth, const char *format, ...)
{
	start_line(page, nullptr, depth);
	text_puts(&page->text, "/* ");
	va_list args;
	va_start(args, format);
	text_vprintf(&page->text, format, args);
	va_end(args);
	text_puts(&page->text, " */\n");
}

static void add_border(struct page *page, uint64_t offset, uint32_t depth)
{
	uint64_t line = offset / page->line_size, ago = offset % page->line_size;
	if (line <= page->line)
		return;
	page->line = line;
	if (ago)
		add_comment(page, depth,
			    "--- cacheline %" PRIu64 " boundary was %" PRIu64 " byte%s ago ---",
			    line, ago, plural(ago));
	else
		add_comment(page, depth,
			    "--- cacheline %" PRIu64 " boundary (%" PRIu64 " bytes) ---", line,
			    offset);
}

static void end_member_line(struct page *page, size_t start, const struct heat_field *row)
{
	struct text *text = &page->text;
	text_repeat(text, ' ', COMMENT_COLUMN - text_columns(text_string(text) + start));
	text_printf(text, " /* %5" PRIu64, row->offset);
	if (row->member->bit_size)
		text_printf(text, ":%u %3" PRIu64, row->member->bit_offset, row->member->size);
	else
		text_printf(text, " %5" PRIu64, row->member->size);
	text_puts(text, row->is_shared ? " */ +\n" : " */\n");
}

void heat_site_add_place(struct text *text, const struct heat_map *map,
			 const struct heat_site *site)
{
	struct binary *binary = machine_dso(map->profile->machine, site->place.dso)->binary;
	const struct symbol *symbol = binary_symbol(binary, site->place.offset);
	if (symbol) {
		text_add_name(text, binary_symbol_name(binary, symbol));
		text_putc(text, '+');
	}
	text_printf(text, "0x%" PRIx64, site->place.offset - (symbol ? symbol->start : 0));
}

void heat_site_add_source(struct text *text, const struct heat_map *map,
			  const struct heat_site *site)
{
	const struct dso *dso = machine_dso(map->profile->machine, site->place.dso);
	const struct source_frame *source = binary_source(dso->binary, site->place.offset);
	text_add_name(text, source && source->file ? basename(source->file) : dso->name);
	if (source && source->file)
		text_printf(text, ":%u", source->line);
}

static void end_site_line(struct page *page, const struct heat_site *site)
{
	heat_site_add_place(&page->text, page->map, site);
	text_puts(&page->text, "  ");
	heat_site_add_source(&page->text, page->map, site);
	text_putc(&page->text, '\n');
}

static void add_sites(struct page *page, uint32_t field, uint32_t depth)
{
	vec_for_each(site, &page->type->sites) {
		if (!page->style->show_sites || site->field != field)
			continue;
		start_line(page, &site->heat, depth + 1);
		text_puts(&page->text, "// ");
		end_site_line(page, site);
	}
}

static void add_rows(struct page *page, uint32_t first, uint32_t end);

static void add_row(struct page *page, uint32_t index)
{
	const struct heat_field *row = &page->type->fields.at[index];
	struct text *text = &page->text;
	uint32_t depth = row->depth + 1;
	add_border(page, row->offset, depth);
	size_t start = start_line(page, &row->heat, depth);
	if (row->end > index + 1) {
		declare_member_opening(text, row->member);
		text_putc(text, '\n');
		add_rows(page, index + 1, row->end);
		start = start_line(page, nullptr, depth);
		declare_member_closing(text, row->member);
	} else {
		declare_member_type(text, row->member);
		declare_member_name(text, row->member);
	}
	end_member_line(page, start, row);
	add_sites(page, index, depth);
}

static void add_rows(struct page *page, uint32_t first, uint32_t end)
{
	for (uint32_t index = first; index < end; index = page->type->fields.at[index].end) {
		const struct heat_field *row = &page->type->fields.at[index];
		if (row->heat.samples || !page->style->skip_empty)
			add_row(page, index);
		if (row->hole && !page->style->skip_empty)
			add_comment(page, row->depth + 1, "XXX %" PRIu64 " byte%s %s", row->hole,
				    plural(row->hole), row->end < end ? "hole" : "of padding");
	}
}

static void add_summary(struct page *page)
{
	const struct data_type *type = page->type->type;
	uint64_t holes = 0, unused = 0;
	for (size_t i = 0; i + 1 < type->member_count; i++) {
		uint64_t hole = type_hole_after(type, i);
		holes += hole != 0;
		unused += hole;
	}
	add_comment(page, 1, "size: %" PRIu64 ", cachelines: %" PRIu64 ", members: %zu", type->size,
		    howmany(type->size, page->line_size), type->member_count);
	if (holes)
		add_comment(page, 1, "holes: %" PRIu64 ", sum holes: %" PRIu64, holes, unused);
}

static void add_notes(struct page *page)
{
	const struct data_type *type = page->type->type;
	bool is_shared = false;
	vec_for_each(row, &page->type->fields)
		is_shared |= row->is_shared;
	if (is_shared)
		text_puts(&page->text,
			  "+ also counts the bit-fields or union members that share its "
			  "bytes.\n");
	if (type->size > page->line_size && !type_starts_line(type, page->line_size))
		text_printf(&page->text,
			    "Line numbers are relative to its start: it is aligned to %u byte%s, "
			    "not to a line.\n",
			    type->alignment, plural(type->alignment));
}

static void add_advice(struct page *page)
{
	const struct layout_advice *advice = page->type->advice;
	const struct data_type *type = page->type->type;
	text_printf(&page->text,
		    "\nAdvice: the hot fields span %" PRIu64
		    " cache lines; in this order they span "
		    "%" PRIu64 ".\nThe size ",
		    advice->hot_lines_before, advice->hot_lines_after);
	if (advice->size == type->size)
		text_puts(&page->text, "stays the same");
	else
		text_printf(&page->text, "becomes %" PRIu64, advice->size);
	text_puts(&page->text, ". Keep apart any fields that different threads write.\n\n");
	declare_advice(&page->text, type, advice, page->line_size);
}

static void add_layout(struct page *page)
{
	const struct heat_type *type = page->type;
	struct text *text = &page->text;
	if (!page->style->quiet)
		text_printf(text, "%7s %6s %6s %*s\n", "Share", "Reads", "Writes",
			    COMMENT_COLUMN - MARGIN + 15, "Offset  Size");
	start_line(page, &type->heat, 0);
	if (type_has_members(type->type))
		declare_opening(text, type->type);
	else
		text_add_name(text, type->type->name);
	text_putc(text, '\n');
	add_sites(page, HEAT_NO_FIELD, 0);
	if (!type_has_members(type->type))
		return;
	page->line = 0;
	add_rows(page, 0, type->fields.len);
	add_summary(page);
	start_line(page, nullptr, 0);
	declare_closing(text, type->type);
	text_putc(text, '\n');
	add_notes(page);
}

static void add_type(struct page *page, const struct heat_event *event,
		     const struct heat_type *type)
{
	struct text *text = &page->text;
	page->type = type;
	text_puts(text, "Annotate type: '");
	text_add_name(text, type->type->name);
	text_putc(text, '\'');
	if (type->type->alias) {
		text_puts(text, " (");
		text_add_name(text, type->type->alias);
		text_putc(text, ')');
	}
	text_puts(text, " in ");
	text_add_name(text, machine_dso(page->map->profile->machine, type->dso)->name);
	text_printf(text, " (%" PRIu64 " sample%s, %.2f%%):\n", type->heat.samples,
		    plural(type->heat.samples), heat_share(&type->heat, &event->total));
	add_layout(page);
	if (type->advice)
		add_advice(page);
	text_putc(text, '\n');
}

static void add_gaps(struct text *text, const struct heat_event *event)
{
	text_printf(text, "Annotate data type stats:\n%7s %9s  %-19s %s\n", "Share", "Samples",
		    "Shown as", "Reason");
	for (enum type_gap gap = 0; gap < GAP_COUNT; gap++) {
		const struct heat *heat = &event->gaps[gap];
		if (gap && !heat->samples)
			continue;
		text_add_percent(text, heat_share(heat, &event->total), 6);
		text_printf(text, " %9" PRIu64 "  %-19s %s\n", heat->samples, type_gap_label(gap),
			    type_gap_reason(gap));
	}
	text_printf(
		text,
		"Accesses off the stack are %.2f%% of the profile; %.2f%% of that is typed.\n\n",
		heat_share(&event->off_stack, &event->total),
		heat_share(&event->off_stack_typed, &event->off_stack));
}

static void add_untyped(struct page *page, const struct heat_event *event)
{
	text_printf(&page->text, "%7s %9s  %-19s %s\n", "Share", "Samples", "Reason",
		    "Instruction");
	vec_for_each(site, &event->untyped) {
		double share = heat_share(&site->heat, &event->total);
		if (share < page->style->percent_limit)
			break;
		text_add_percent(&page->text, share, 6);
		text_printf(&page->text, " %9" PRIu64 "  %-19s ", site->heat.samples,
			    type_gap_name(site->access.gap));
		end_site_line(page, site);
	}
	text_putc(&page->text, '\n');
}

void heat_print_text(const struct heat_map *map, const struct heat_style *style, FILE *out)
{
	struct page page = { map, style, map->profile->cacheline_size };
	vec_for_each(event, &map->events) {
		if (!style->quiet) {
			text_printf(&page.text, "# Samples: %" PRIu64 " of event '",
				    event->total.samples);
			text_add_name(&page.text, event->name);
			text_printf(&page.text, "'; cache lines of %u bytes\n\n", page.line_size);
		}
		if (style->show_gaps)
			add_gaps(&page.text, event);
		if (style->show_gaps && style->show_sites)
			add_untyped(&page, event);
		vec_for_each(type, &event->types) {
			if (style->show_types && heat_style_shows(style, event, type))
				add_type(&page, event, type);
			text_flush(&page.text, out);
		}
	}
	text_flush(&page.text, out);
	text_release(&page.text);
}
