/* Sort keys for the code that ran: its binary and its function. */
#include <inttypes.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "util/analysis/places.h"
#include "util/analysis/sort_key.h"

enum {
	PLACES_PER_STEP = 4096,
};

struct place_state {
	bool named; /* a key has looked up symbols, so their gaps matter */
};

static void take_place(const struct key_context *context, struct scanner *scanner,
		       const struct sample *sample, uint64_t *value)
{
	place_pack(scanner_place(scanner, sample->ip, sample_mode(sample)), value);
}

static struct error *open_places(struct key_context *context)
{
	context->state = xcalloc(1, sizeof(struct place_state));
	return nullptr;
}

static void close_places(struct key_context *context)
{
	free(context->state);
}

static const struct symbol *symbol_at(const struct key_context *context, struct place place)
{
	return binary_symbol(place_binary(context->profile->machine, place), place.offset);
}

static const char *why_unnamed(const struct dso *dso, bool unmapped)
{
	if (unmapped)
		return "the recording has no mapping for them; if it lost records, record with a "
		       "larger -m";
	return binary_trouble(dso->binary)
		       ?: "its symbols do not cover them; install its debug symbols";
}

static void describe_unnamed(const struct key_context *context, const struct keymap *values,
			     const uint64_t *periods, struct text *lines)
{
	if (!((const struct place_state *)context->state)->named)
		return;
	const struct dsos *dsos = &context->profile->machine->dsos;
	AUTO_FREE uint64_t *unnamed = xcalloc(dsos->len, sizeof(*unnamed));
	double total = 0, missing = 0;
	for (uint32_t id = 0; id < values->len; id++) {
		struct place place = places_get(values, id);
		total += (double)periods[id];
		if (periods[id] && !symbol_at(context, place)) {
			unnamed[place.dso] += periods[id];
			missing += (double)periods[id];
		}
	}
	uint32_t worst = 0;
	for (uint32_t dso = 1; dso < dsos->len; dso++)
		worst = unnamed[dso] > unnamed[worst] ? dso : worst;
	if (!(missing * 10000 >= total && missing > 0))
		return;
	text_printf(lines, "Unnamed: %.2f%% of the profile has no symbol, %.2f%% in ",
		    100 * missing / total, 100 * (double)unnamed[worst] / total);
	text_add_name(lines, dsos->at[worst].name);
	text_puts(lines, ": ");
	text_add_name(lines, why_unnamed(&dsos->at[worst], worst == DSO_UNKNOWN));
	text_putc(lines, '\n');
}

const struct facet facet_place = { PLACE_WORDS,	 take_place,	   open_places,
				   close_places, describe_unnamed, true };

static void take_branch_end(struct scanner *scanner, uint64_t address, uint64_t *value)
{
	place_pack(scanner_place(scanner, address, scanner_mode_of(scanner, address)), value);
}

static void take_source(const struct key_context *context, struct scanner *scanner,
			const struct sample *sample, uint64_t *value)
{
	take_branch_end(scanner, sort_key_branch(sample).from, value);
}

static void take_target(const struct key_context *context, struct scanner *scanner,
			const struct sample *sample, uint64_t *value)
{
	take_branch_end(scanner, sort_key_branch(sample).to, value);
}

static struct error *open_branch_ends(struct key_context *context)
{
	return sort_key_needs_branches(context) ?: open_places(context);
}

static const struct facet facet_source = { PLACE_WORDS, take_source, open_branch_ends,
					   close_places };
static const struct facet facet_target = { PLACE_WORDS, take_target, open_branch_ends,
					   close_places };

static const char *dso_name(const struct key_context *context, struct place place)
{
	return machine_dso(context->profile->machine, place.dso)->name;
}

static void group_dsos(const struct key_context *context, const struct keymap *values,
		       uint64_t *groups)
{
	for (uint32_t id = 0; id < values->len; id++)
		groups[id] = (uintptr_t)dso_name(context, places_get(values, id));
}

static void print_dso(const struct key_context *context, const uint64_t *value, struct text *text)
{
	text_add_name(text, dso_name(context, place_unpack(value)));
}

static uint64_t hash_name(uint64_t seed, const char *name)
{
	return XXH3_64bits_withSeed(name, strlen(name), seed);
}

static const char *inlined_name(const struct key_context *context, struct place place)
{
	const struct source_frame *frame = place_source(context->profile->machine, place, true);
	return frame && frame->function ? frame->function : "??";
}

/* Two copies of a binary share their rows; two static functions of one name do not. */
static uint64_t function_identity(const struct key_context *context, struct place place)
{
	const struct symbol *symbol = symbol_at(context, place);
	uint64_t identity = hash_mix((uintptr_t)dso_name(context, place), place.mode);
	if (symbol)
		identity = hash_name(
			hash_mix(identity, symbol->start),
			binary_symbol_name(place_binary(context->profile->machine, place), symbol));
	else
		identity = hash_mix(identity, place.offset + place.is_return);
	return place.inline_level ? hash_name(identity, inlined_name(context, place)) : identity;
}

static uint64_t instruction_identity(const struct key_context *context, struct place place)
{
	return hash_mix(function_identity(context, place), place.offset + place.is_return);
}

static uint64_t line_identity(const struct key_context *context, struct place place)
{
	const struct source_frame *frame = place_source(context->profile->machine, place, false);
	if (!frame || !frame->file)
		return instruction_identity(context, place);
	return hash_name(hash_mix(function_identity(context, place), frame->line), frame->file);
}

struct grouping {
	const struct key_context *context;
	const struct keymap *values;
	uint64_t *groups;
	uint64_t (*identity)(const struct key_context *context, struct place place);
};

static void group_range(void *argument, size_t first, size_t end, unsigned int worker)
{
	const struct grouping *grouping = argument;
	for (size_t id = first; id < end; id++)
		grouping->groups[id] =
			grouping->identity(grouping->context, places_get(grouping->values, id));
}

static void group_by(struct grouping grouping)
{
	((struct place_state *)grouping.context->state)->named = true;
	places_load_symbols(grouping.context->profile->machine, grouping.values);
	workers_run_ranges(grouping.values->len, PLACES_PER_STEP, group_range, &grouping);
}

static void group_functions(const struct key_context *context, const struct keymap *values,
			    uint64_t *groups)
{
	group_by((struct grouping){ context, values, groups, function_identity });
}

static void group_instructions(const struct key_context *context, const struct keymap *values,
			       uint64_t *groups)
{
	group_by((struct grouping){ context, values, groups, instruction_identity });
}

static void group_lines(const struct key_context *context, const struct keymap *values,
			uint64_t *groups)
{
	AUTO_FREE const struct source_frame **frames = xcalloc(values->len, sizeof(*frames));
	places_find_sources(context->profile->machine, values, false, frames);
	group_by((struct grouping){ context, values, groups, line_identity });
}

/* False, with nothing added, if the place is in no known function. */
static bool add_function(const struct key_context *context, struct place place, struct text *text)
{
	const struct symbol *symbol = symbol_at(context, place);
	if (place.inline_level) {
		text_add_name(text, inlined_name(context, place));
		text_puts(text, " (inlined)");
	} else if (symbol) {
		text_add_name(
			text,
			binary_symbol_name(place_binary(context->profile->machine, place), symbol));
	}
	return place.inline_level || symbol;
}

static void print_symbol(const struct key_context *context, const uint64_t *value,
			 struct text *text)
{
	struct place place = place_unpack(value);
	text_add_mode_tag(text, place.mode);
	if (!add_function(context, place, text))
		text_add_address(text, place.offset + place.is_return);
}

static void add_offset(const struct key_context *context, struct place place, const char *before,
		       struct text *text)
{
	const struct symbol *symbol = symbol_at(context, place);
	if (!symbol)
		return;
	text_puts(text, before);
	text_add_hex(text, place.offset + place.is_return - symbol->start, 0);
}

static void print_symbol_offset(const struct key_context *context, const uint64_t *value,
				struct text *text)
{
	print_symbol(context, value, text);
	add_offset(context, place_unpack(value), "+0x", text);
}

static void print_symbol_size(const struct key_context *context, const uint64_t *value,
			      struct text *text)
{
	const struct symbol *symbol = symbol_at(context, place_unpack(value));
	if (symbol)
		text_add_decimal(text, symbol->size, 0);
	else
		text_puts(text, "unknown");
}

static void group_symbol_sizes(const struct key_context *context, const struct keymap *values,
			       uint64_t *groups)
{
	places_load_symbols(context->profile->machine, values);
	for (uint32_t id = 0; id < values->len; id++) {
		const struct symbol *symbol = symbol_at(context, places_get(values, id));
		groups[id] = symbol ? symbol->size : UINT64_MAX;
	}
}

static void print_call(const struct key_context *context, const uint64_t *value, struct text *text)
{
	struct place place = place_unpack(value);
	if (add_function(context, place, text))
		return;
	uint64_t address = place.offset + place.is_return;
	text_puts(text, address ? "0x" : "");
	text_add_hex(text, address, 0);
}

static void print_call_line(const struct key_context *context, const uint64_t *value,
			    struct text *text)
{
	struct place place = place_unpack(value);
	print_call(context, value, text);
	const struct source_frame *frame = place_source(context->profile->machine, place, false);
	if (!frame || !frame->file) {
		add_offset(context, place, " +0x", text);
		return;
	}
	text_putc(text, ' ');
	text_add_name(text, basename(frame->file));
	text_printf(text, ":%" PRIu32, frame->line);
}

const struct sort_key code_keys[] = {
	{ "dso", nullptr, "Shared Object", &facet_place, group_dsos, print_dso },
	{ "symbol", "sym", "Symbol", &facet_place, group_functions, print_symbol,
	  .name_at = MODE_TAG_LENGTH },
	{ "symoff", nullptr, "Symbol Offset", &facet_place, group_instructions, print_symbol_offset,
	  .name_at = MODE_TAG_LENGTH },
	{ "symbol_size", nullptr, "Symbol size", &facet_place, group_symbol_sizes,
	  print_symbol_size, .right_aligned = true },
	{ "dso_from", nullptr, "Source Shared Object", &facet_source, group_dsos, print_dso },
	{ "dso_to", nullptr, "Target Shared Object", &facet_target, group_dsos, print_dso },
	{ "symbol_from", "sym_from", "Source Symbol", &facet_source, group_functions, print_symbol,
	  .name_at = MODE_TAG_LENGTH },
	{ "symbol_to", "sym_to", "Target Symbol", &facet_target, group_functions, print_symbol,
	  .name_at = MODE_TAG_LENGTH },
	{ "addr_from", nullptr, "Source Address", &facet_source, group_instructions,
	  print_symbol_offset, .name_at = MODE_TAG_LENGTH },
	{ "addr_to", nullptr, "Target Address", &facet_target, group_instructions,
	  print_symbol_offset, .name_at = MODE_TAG_LENGTH },
	{},
};

const struct sort_key key_call = { "call",	 nullptr,	  "Call",
				   &facet_place, group_functions, print_call };
const struct sort_key key_call_line = { "call",	      nullptr,	   "Call",
					&facet_place, group_lines, print_call_line };
