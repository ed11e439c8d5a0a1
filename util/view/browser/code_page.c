/* A function's source and instructions, with their costs. */
#include <inttypes.h>

#include "util/base/sort.h"
#include "util/view/browser/pages.h"

struct code_page {
	struct page page;
	struct annotation *annotation;
	uint32_t event;
};

static const struct annotation_line *line_at_cursor(const struct code_page *code)
{
	return &code->annotation->lines.at[code->page.cursor];
}

static void print_title(const struct page *page, struct text *text)
{
	const struct code_page *code = (const struct code_page *)page;
	const struct hot_code *hot = code->annotation->hot;
	const struct hot_function *function = code->annotation->function;
	const struct hot_event *event = &hot->events.at[code->event];
	text_printf(text, "%.2f%% of ",
		    cost_percent(function->costs[code->event].period, event->total.period));
	text_add_name(text, event->name);
	text_puts(text, code->annotation->notes.len ? " | ! notes | " : " | ");
	text_add_name(text, machine_dso(hot->profile->machine, function->dso)->name);
	text_puts(text, " | ");
	hot_function_add_name(text, hot, function);
}

/* A rail joins the jump at the cursor to its target. */
static const char *rail_at(const struct code_page *code, size_t index)
{
	size_t from = code->page.cursor, to = line_at_cursor(code)->target;
	if (line_at_cursor(code)->kind != ANNOTATION_INSN || to == ANNOTATION_NO_LINE ||
	    index < MIN(from, to) || index > MAX(from, to))
		return "  ";
	return index == to ? "+>" : index == from ? "+-" : "| ";
}

static void print_line(const struct page *page, size_t index, struct text *text)
{
	const struct code_page *code = (const struct code_page *)page;
	const struct annotation *annotation = code->annotation;
	const struct annotation_style *style = &page->browser->source->code_style;
	const struct annotation_line *line = &annotation->lines.at[index];
	const char *look = look_of_share(annotation_share(annotation, line, code->event));
	text_puts(text, look);
	if (annotation_cost(line, code->event).samples)
		annotation_add_cost(text, annotation, style, line, code->event);
	else
		text_repeat(text, ' ', annotation_cost_width(style));
	text_printf(text, LOOK_BOLD " %s" LOOK_PLAIN "%s", rail_at(code, index),
		    line->kind == ANNOTATION_SOURCE ? LOOK_ACCENT : look);
	annotation_add_line(text, annotation, style, line);
}

/* The first instruction at or after an offset. */
static void go_to_offset(struct code_page *code, uint64_t offset)
{
	vec_for_each(line, &code->annotation->lines) {
		if (line->kind == ANNOTATION_INSN && line->offset >= offset) {
			page_go_to(&code->page, line - code->annotation->lines.at);
			return;
		}
	}
}

/* Steps through the sampled instructions, from the hottest down. */
static void go_by_heat(struct code_page *code, int key)
{
	AUTO_VEC VEC(struct ranked) order = {};
	for (size_t i = 0; i < code->page.count; i++) {
		struct code_cost cost =
			annotation_cost(&code->annotation->lines.at[i], code->event);
		if (cost.samples)
			vec_push(&order, (struct ranked){ ~cost.period, i });
	}
	sort_ranked(order.at, order.len);
	size_t next = 0;
	for (size_t i = 0; i < order.len && key != 'H'; i++)
		if (order.at[i].value == code->page.cursor)
			next = (i + (key == PRESS_TAB ? 1 : order.len - 1)) % order.len;
	if (order.len)
		page_go_to(&code->page, order.at[next].value);
}

static struct error *annotate(struct code_page *code, const struct hot_function *function)
{
	const struct browser_source *source = code->page.browser->source;
	browser_busy(code->page.browser, "Annotating");
	struct annotation *annotation;
	TRY(annotation_create(source->hot, function, &source->code_options, &annotation));
	annotation_drop(&code->annotation);
	code->annotation = annotation;
	code->page.count = annotation->lines.len;
	return nullptr;
}

static struct error *toggle_option(struct code_page *code, bool *option)
{
	const struct annotation_line *line = line_at_cursor(code);
	while (line->kind != ANNOTATION_INSN && line < vec_last(&code->annotation->lines))
		line++;
	uint64_t offset = line->offset;
	*option = !*option;
	TRY(annotate(code, code->annotation->function));
	go_to_offset(code, offset);
	return nullptr;
}

static struct error *show_function(struct browser *browser, const struct hot_function *function,
				   uint32_t event, const struct place *place);

static struct error *follow(struct code_page *code)
{
	const struct annotation_line *line = line_at_cursor(code);
	const struct hot_code *hot = code->annotation->hot;
	if (line->kind == ANNOTATION_INSN && line->target != ANNOTATION_NO_LINE) {
		page_go_to(&code->page, line->target);
		return nullptr;
	}
	if (line->access && line->access->type)
		return type_page_push(code->page.browser, hot->events.at[code->event].name,
				      line->access->type, line->access->offset);
	if (!line->target_name)
		return nullptr;
	AUTO_TEXT struct text name = {};
	vec_for_each(function, &hot->functions) {
		name.len = 0;
		if (function->dso == code->annotation->function->dso)
			hot_function_add_name(&name, hot, function);
		if (!strcmp(text_string(&name), line->target_name))
			return show_function(code->page.browser, function, code->event, nullptr);
	}
	return error_format("'%s' has no samples of its own", line->target_name);
}

static struct error *press(struct page *page, int key)
{
	struct code_page *code = (struct code_page *)page;
	struct browser_source *source = page->browser->source;
	if (!page->count)
		return nullptr;
	switch (key) {
	case PRESS_ENTER:
		return follow(code);
	case 's':
		return toggle_option(code, &source->code_options.no_source);
	case 'T':
		return toggle_option(code, &source->code_options.no_types);
	case 'H':
	case PRESS_TAB:
	case PRESS_BACK_TAB:
		go_by_heat(code, key);
		break;
	case 't':
		source->code_style.show_samples = !source->code_style.show_samples;
		source->code_style.show_period = false;
		break;
	case 'e':
		code->event = (code->event + 1) % source->hot->events.len;
		break;
	case '!':
		sheet_add_wrapped(sheet_push(page->browser, &sheet_for_reading, "Notes"),
				  &code->annotation->notes);
		break;
	default:
		break;
	}
	return nullptr;
}

static void destroy(struct page *page)
{
	annotation_drop(&((struct code_page *)page)->annotation);
	free(page);
}

static const struct page_kind code_kind = {
	.hints = "Tab next hottest  Enter follow  s source  / search  ? help  q close",
	.help = "H              the hottest instruction\n"
		"Tab Shift-Tab  the next hottest, or the previous\n"
		"Enter          follow a jump or a call, or show the type that is accessed\n"
		"s T            show or hide the source, the data types\n"
		"t              samples, or percentages\n"
		"e              the next event\n"
		"!              notes on what is missing\n",
	.title = print_title,
	.line = print_line,
	.press = press,
	.destroy = destroy,
};

static struct error *show_function(struct browser *browser, const struct hot_function *function,
				   uint32_t event, const struct place *place)
{
	struct code_page *code = xcalloc(1, sizeof(*code));
	*code = (struct code_page){ .page.kind = &code_kind, .event = event };
	browser_push(browser, &code->page);
	struct error *error = annotate(code, function);
	if (error)
		browser_pop(browser);
	else if (place)
		go_to_offset(code, place->offset);
	else
		go_by_heat(code, 'H');
	return error;
}

/* The named event if the function has samples of it; else the first that it has. */
static uint32_t choose_event(const struct hot_code *hot, const struct hot_function *function,
			     const char *name)
{
	uint32_t chosen = 0;
	for (uint32_t i = hot->events.len; i--;) {
		if (!function->costs[i].samples)
			continue;
		chosen = i;
		if (name && name_prints_as(hot->events.at[i].name, name))
			break;
	}
	return chosen;
}

struct error *code_page_push(struct browser *browser, const char *event, struct place place,
			     bool at_place)
{
	browser_busy(browser, "Annotating");
	TRY(browser_source_find_code(browser->source, event));
	const struct hot_code *hot = browser->source->hot;
	const struct hot_function *function = hot_code_find(hot, place);
	if (!function)
		return error_format(
			"no samples fall in this function itself, or its bounds are unknown");
	return show_function(browser, function, choose_event(hot, function, event),
			     at_place ? &place : nullptr);
}

static struct error *follow_place(struct browser *browser, const struct link *link)
{
	return code_page_push(browser, link->event, link->place, true);
}

struct link link_to_code(const char *event, struct place place)
{
	return (struct link){ follow_place, .place = place, .event = event };
}

static struct error *follow_function(struct browser *browser, const struct link *link)
{
	const struct hot_code *hot = browser->source->hot;
	const struct hot_function *function = &hot->functions.at[link->index];
	return show_function(browser, function, choose_event(hot, function, nullptr), nullptr);
}

struct error *functions_page_push(struct browser *browser, const hot_function_vec *functions)
{
	const struct hot_code *hot = browser->source->hot;
	if (functions->len == 1)
		return follow_function(
			browser, &(struct link){ .index = *functions->at - hot->functions.at });
	struct sheet *sheet = sheet_push(browser, &sheet_of_links, "Functions");
	vec_for_each(function, functions) {
		text_add_share(&sheet->text, (*function)->share);
		text_puts(&sheet->text, "  ");
		hot_function_add_name(&sheet->text, hot, *function);
		text_puts(&sheet->text, "  " LOOK_FAINT);
		text_add_name(&sheet->text,
			      machine_dso(hot->profile->machine, (*function)->dso)->name);
		sheet_end_line(sheet, (struct link){ follow_function,
						     .index = *function - hot->functions.at,
						     .place.dso = (*function)->dso });
	}
	return nullptr;
}
