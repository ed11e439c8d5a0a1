/* Sort keys for the source that code was compiled from. */
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "util/analysis/places.h"
#include "util/analysis/sort_key.h"
#include "util/binary/contents.h"

typedef void print_fn(const struct key_context *context, const uint64_t *value, struct text *text);

/* The sampled ip is on its innermost line; a frame of a stack, on the line of its own call. */
static const struct source_frame *source_of(const struct key_context *context, struct place place)
{
	const struct machine *machine = context->profile->machine;
	const struct source_frame *frame =
		place.inline_level || place.is_return
			? place_source(machine, place, false)
			: binary_source(place_binary(machine, place), place.offset);
	return frame && frame->file ? frame : nullptr;
}

static const char *file_name(const struct key_context *context, const struct source_frame *frame)
{
	return context->profile->options.full_paths ? frame->file : basename(frame->file);
}

static void print_line(const struct key_context *context, const uint64_t *value, struct text *text)
{
	struct place place = place_unpack(value);
	const struct source_frame *frame = source_of(context, place);
	if (frame) {
		text_add_name(text, file_name(context, frame));
		text_putc(text, ':');
		text_add_decimal(text, frame->line, 0);
		return;
	}
	const struct dso *dso = machine_dso(context->profile->machine, place.dso);
	const struct symbol *symbol = binary_symbol(dso->binary, place.offset);
	uint64_t offset = place.offset + place.is_return;
	if (symbol) {
		text_add_name(text, binary_symbol_name(dso->binary, symbol));
		text_putc(text, '+');
		text_add_decimal(text, offset - symbol->start, 0);
	} else if (place.dso == DSO_UNKNOWN) {
		text_puts(text, "??:0");
	} else {
		uint64_t address = offset;
		binary_address(dso->binary, offset, &address);
		text_add_name(text, dso->name);
		text_printf(text, "[%llx]", (unsigned long long)address);
	}
}

static void print_file(const struct key_context *context, const uint64_t *value, struct text *text)
{
	const struct source_frame *frame = source_of(context, place_unpack(value));
	if (frame)
		text_add_name(text, file_name(context, frame));
}

/* As in perf, places share a row if they print the same. */
static void group_by_text(const struct key_context *context, const struct keymap *values,
			  uint64_t *groups, print_fn *print)
{
	AUTO_FREE const struct source_frame **frames = xcalloc(values->len, sizeof(*frames));
	places_find_sources(context->profile->machine, values, false, frames);
	AUTO_TEXT struct text text = {};
	for (uint32_t id = 0; id < values->len; id++) {
		text.len = 0;
		print(context, keymap_key(values, id), &text);
		groups[id] = XXH3_64bits(text_string(&text), text.len);
	}
}

static void group_lines(const struct key_context *context, const struct keymap *values,
			uint64_t *groups)
{
	group_by_text(context, values, groups, print_line);
}

static void group_files(const struct key_context *context, const struct keymap *values,
			uint64_t *groups)
{
	group_by_text(context, values, groups, print_file);
}

const struct sort_key source_keys[] = {
	{ "srcline", nullptr, "Source:Line", &facet_place, group_lines, print_line },
	{ "srcfile", nullptr, "Source File", &facet_place, group_files, print_file },
	{},
};
