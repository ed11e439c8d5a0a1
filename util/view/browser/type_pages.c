/* From a type to its fields, and from a field to the instructions that touch it. */
#include <inttypes.h>

#include "util/view/browser/pages.h"
#include "util/view/data_types/declaration.h"

enum {
	NUMBERS_WIDTH = 33,
};

static void add_heat(struct text *text, const struct heat *heat, const struct heat *whole)
{
	if (!heat->samples) {
		text_printf(text, LOOK_FAINT "%21s", "");
		return;
	}
	text_add_share(text, heat_share(heat, whole));
	text_printf(text, " %6" PRIu64 " %6" PRIu64, heat->reads, heat->writes);
}

static const struct heat_event *event_of(const struct heat_map *map, const struct heat_type *type)
{
	const struct heat_event *event = map->events.at;
	while ((uintptr_t)type - (uintptr_t)event->types.at >= event->types.len * sizeof(*type))
		event++;
	return event;
}

static void add_site(struct sheet *sheet, const struct heat_map *map, const struct heat_type *type,
		     const struct heat_site *site)
{
	struct text *text = &sheet->text;
	add_heat(text, &site->heat, &type->heat);
	text_printf(text, " %6" PRIu64 " %4u  ", site->access.offset, site->access.size);
	heat_site_add_place(text, map, site);
	text_puts(text, "  " LOOK_FAINT);
	heat_site_add_source(text, map, site);
	sheet_end_line(sheet, link_to_code(event_of(map, type)->name, site->place));
}

static struct error *show_sites(struct browser *browser, const struct link *link)
{
	const struct heat_map *map = browser->source->heat;
	const struct heat_type *type = link->subject;
	const struct heat_field *field =
		link->index == HEAT_NO_FIELD ? nullptr : &type->fields.at[link->index];
	browser_busy(browser, "Finding source lines");
	struct sheet *sheet = sheet_push(browser, &sheet_with_heading, "Instructions that touch ");
	sheet->heading = "  Share  Reads Writes Offset Size  Instruction";
	text_add_name(&sheet->title, type->type->name);
	if (field) {
		text_puts(&sheet->title, ": ");
		text_add_name(&sheet->title, field->member->name ?: field->member->type->name);
	}
	vec_for_each(site, &type->sites)
		if (!field || (site->field >= link->index && site->field < field->end))
			add_site(sheet, map, type, site);
	return nullptr;
}

static void add_field(struct sheet *sheet, struct heat_type *type, uint32_t index)
{
	const struct heat_field *field = &type->fields.at[index];
	struct text *text = &sheet->text;
	add_heat(text, &field->heat, &type->heat);
	text_printf(text, " %6" PRIu64 " %4" PRIu64 "%*s", field->offset, field->member->size,
		    (int)(4 + 2 * field->depth), "");
	declare_member_type(text, field->member);
	declare_member_name(text, field->member);
	sheet_add(sheet, (struct link){ field->heat.samples ? show_sites : nullptr, type, index },
		  "%s",
		  field->is_shared ? LOOK_FAINT "  /* with those that share its bytes */" : "");
}

/* Holes come after the rows inside a field. */
static void add_holes(struct sheet *sheet, const struct heat_type *type, uint32_t last)
{
	for (uint32_t i = last + 1; i--;) {
		const struct heat_field *field = &type->fields.at[i];
		if (field->end == last + 1 && field->hole)
			sheet_add(sheet, (struct link){}, LOOK_FAINT "%*s/* %" PRIu64 " unused */",
				  (int)(NUMBERS_WIDTH + 4 + 2 * field->depth), "", field->hole);
		if (!field->depth)
			return;
	}
}

static void add_advice(struct sheet *sheet, const struct heat_type *type, uint32_t line_size)
{
	sheet_add(sheet, (struct link){},
		  "\n" LOOK_BOLD "The hot fields span %" PRIu64
		  " cache lines; in this order they span %" PRIu64 ".\n"
		  "Keep apart any fields that different threads write.\n",
		  type->advice->hot_lines_before, type->advice->hot_lines_after);
	declare_advice(&sheet->text, type->type, type->advice, line_size);
	sheet_end_lines(sheet, (struct link){});
}

static void show_fields(struct browser *browser, struct heat_type *type, uint64_t offset)
{
	const struct heat_map *map = browser->source->heat;
	uint32_t line_size = map->profile->cacheline_size;
	struct sheet *sheet = sheet_push(browser, &sheet_with_heading, "");
	sheet->heading = "  Share  Reads Writes Offset Size  Field";
	text_add_name(&sheet->title, type->type->name);
	text_printf(&sheet->title, " | %.2f%% of ",
		    heat_share(&type->heat, &event_of(map, type)->total));
	text_add_name(&sheet->title, event_of(map, type)->name);

	add_heat(&sheet->text, &type->heat, &type->heat);
	text_printf(&sheet->text, " %6d %4" PRIu64 "  ", 0, type->type->size);
	text_add_name(&sheet->text, type->type->name);
	sheet_end_line(sheet, (struct link){ show_sites, type, HEAT_NO_FIELD });
	uint64_t line = 0, best = 0;
	for (uint32_t i = 0; i < type->fields.len; i++) {
		const struct heat_field *field = &type->fields.at[i];
		if (field->offset / line_size > line) {
			line = field->offset / line_size;
			sheet_add(sheet, (struct link){},
				  LOOK_ACCENT "%*s--- cache line %" PRIu64 " ---",
				  NUMBERS_WIDTH + 2, "", line);
		}
		bool is_leaf = field->end == i + 1;
		bool wanted = offset == UINT64_MAX ? is_leaf && field->heat.period > best
						   : offset - field->offset < field->member->size;
		if (wanted && field->heat.samples) {
			best = field->heat.period;
			page_go_to(&sheet->page, sheet->page.count);
		}
		add_field(sheet, type, i);
		add_holes(sheet, type, i);
	}
	if (type->advice)
		add_advice(sheet, type, line_size);
}

struct error *type_page_push(struct browser *browser, const char *event_name,
			     const struct data_type *type, uint64_t offset)
{
	browser_busy(browser, "Finding data types");
	TRY(browser_source_find_heat(browser->source));
	struct heat_type *found = nullptr;
	vec_for_each(event, &browser->source->heat->events)
		vec_for_each(known, &event->types)
			if (known->type->id == type->id &&
			    (!found || name_prints_as(event->name, event_name)))
				found = known;
	if (!found)
		return error_format("no sample touches '%s'", type->name);
	show_fields(browser, found, offset);
	return nullptr;
}

static struct error *follow_type(struct browser *browser, const struct link *link)
{
	show_fields(browser, link->subject, UINT64_MAX);
	return nullptr;
}

void types_page_push(struct browser *browser, const struct heat_style *style)
{
	const struct heat_map *map = browser->source->heat;
	struct sheet *sheet = sheet_push(browser, &sheet_with_heading, "Data types");
	sheet->heading = "  Share  Reads Writes     Size  Type";
	vec_for_each(event, &map->events) {
		if (map->events.len > 1) {
			text_puts(&sheet->text, LOOK_ACCENT);
			text_add_name(&sheet->text, event->name);
			sheet_end_line(sheet, (struct link){});
		}
		vec_for_each(type, &event->types) {
			if (!heat_style_shows(style, event, type))
				continue;
			add_heat(&sheet->text, &type->heat, &event->total);
			text_printf(&sheet->text, " %8" PRIu64 "  ", type->type->size);
			text_add_name(&sheet->text, type->type->name);
			sheet_end_line(sheet, (struct link){ follow_type, type });
		}
	}
	sheet_go_to_link(sheet);
	if (sheet->page.count == 1)
		show_fields(browser, sheet->lines.at->link.subject, UINT64_MAX);
}
