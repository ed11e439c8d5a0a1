#include "util/view/annotation/line.h"

enum {
	PERCENT_COLUMNS = 8,
	PERIOD_COLUMNS = 12,
	ADDRESS_COLUMNS = 8,
	NUMBER_COLUMNS = 6,
	MNEMONIC_COLUMNS = 6,
	BYTES_COLUMNS = 3 * 8,
};

static const struct {
	const char *option, *name;
} percent_types[] = {
	[PERCENT_LOCAL_PERIOD] = { "local-period", "local period" },
	[PERCENT_LOCAL_HITS] = { "local-hits", "local hits" },
	[PERCENT_GLOBAL_PERIOD] = { "global-period", "global period" },
	[PERCENT_GLOBAL_HITS] = { "global-hits", "global hits" },
};

const char *percent_type_name(enum percent_type type)
{
	return percent_types[type].name;
}

struct error *percent_type_parse(const char *name, enum percent_type *ret)
{
	for (*ret = 0; *ret < ARRAY_LEN(percent_types); ++*ret) {
		if (!strcasecmp(name, percent_types[*ret].option))
			return nullptr;
	}
	return error_usage("unknown percent type '%s'; use local-period, local-hits, "
			   "global-period or global-hits",
			   name);
}

double annotation_percent(const struct annotation *annotation, const struct annotation_style *style,
			  uint32_t event, struct code_cost cost)
{
	enum percent_type type = style->percent_type;
	struct code_cost whole = type == PERCENT_LOCAL_PERIOD || type == PERCENT_LOCAL_HITS
					 ? annotation->function->costs[event]
					 : annotation->hot->events.at[event].total;
	return type == PERCENT_LOCAL_HITS || type == PERCENT_GLOBAL_HITS
		       ? cost_percent(cost.samples, whole.samples)
		       : cost_percent(cost.period, whole.period);
}

int annotation_cost_width(const struct annotation_style *style)
{
	return style->show_period ? PERIOD_COLUMNS : PERCENT_COLUMNS;
}

void annotation_add_cost(struct text *text, const struct annotation *annotation,
			 const struct annotation_style *style, const struct annotation_line *line,
			 uint32_t event)
{
	int width = annotation_cost_width(style);
	struct code_cost cost = annotation_cost(line, event);
	if (line->kind == ANNOTATION_SOURCE) {
		text_repeat(text, ' ', width);
		return;
	}
	text_putc(text, ' ');
	if (style->show_period || style->show_samples)
		text_add_decimal(text, style->show_period ? cost.period : cost.samples, width - 1);
	else if (!cost.samples)
		text_puts(text, "   0.00");
	else
		text_printf(text, "%*.2f", width - 1,
			    annotation_percent(annotation, style, event, cost));
}

void annotation_add_position(struct text *text, const struct annotation_style *style,
			     const struct source_frame *source)
{
	text_add_name(text, style->full_paths ? source->file : basename(source->file));
	text_putc(text, ':');
	text_add_decimal(text, source->line, 0);
}

static void add_source(struct text *text, const struct annotation *annotation,
		       const struct annotation_style *style, const struct annotation_line *line)
{
	const struct source_frame *source = line->source;
	text_add_decimal(text, source->line, -NUMBER_COLUMNS);
	text_putc(text, ' ');
	text_puts(text, line->text);
	if (*line->text && !source->function && annotation->file &&
	    !strcmp(source->file, annotation->file))
		return;
	text_puts(text, *line->text ? "  // " : "// ");
	annotation_add_position(text, style, source);
	if (source->function) {
		text_puts(text, ", inlined ");
		text_add_name(text, source->function);
	}
}

static void add_bytes(struct text *text, const struct annotation_line *line)
{
	size_t start = text->len;
	for (unsigned int i = 0; i < line->length; i++)
		text_printf(text, "%02x ", line->bytes[i]);
	text_pad(text, start, -BYTES_COLUMNS);
}

static void add_assembly(struct text *text, const struct annotation_line *line)
{
	long mnemonic = (long)strcspn(line->text, " ");
	text_add(text, line->text, mnemonic);
	if (line->text[mnemonic])
		text_repeat(text, ' ', MNEMONIC_COLUMNS - mnemonic);
	text_puts(text, line->text + mnemonic);
	if (!line->target_name)
		return;
	if (!line->is_direct) {
		text_puts(text, "  # ");
		text_add_hex(text, line->target_address, 0);
	}
	text_puts(text, " <");
	text_puts(text, line->target_name);
	text_putc(text, '>');
}

static void add_type(struct text *text, const struct typed_access *access)
{
	text_puts(text, "  # data-type: ");
	text_add_name(text, access->type->name);
	if (!type_has_members(access->type))
		return;
	text_puts(text, " +0x");
	text_add_hex(text, access->offset, 0);
	text_puts(text, " (");
	if (!type_add_field_name(text, access->type, access->offset, access->size))
		text_puts(text, "no field");
	text_putc(text, ')');
}

void annotation_add_line(struct text *text, const struct annotation *annotation,
			 const struct annotation_style *style, const struct annotation_line *line)
{
	if (line->kind == ANNOTATION_SOURCE) {
		add_source(text, annotation, style, line);
		return;
	}
	text_add_hex(text, line->address, ADDRESS_COLUMNS);
	text_puts(text, ": ");
	if (style->show_bytes)
		add_bytes(text, line);
	add_assembly(text, line);
	if (line->access && line->access->type)
		add_type(text, line->access);
	if (style->show_lines && line->costs && line->source) {
		text_puts(text, " // ");
		annotation_add_position(text, style, line->source);
	}
}
