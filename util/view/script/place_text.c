#include "util/view/script/place_text.h"

#include "util/binary/contents.h"
#include "util/binary/lines.h"

enum {
	KEY_WORDS = 2,
};

void place_texts_init(struct place_texts *texts, place_renderer *render, const void *context)
{
	*texts = (struct place_texts){ render, context, KEYMAP(KEY_WORDS, 1) };
	texts->recent = xcalloc(1 << RECENT_PLACE_BITS, sizeof(*texts->recent));
}

void place_texts_release(struct place_texts *texts)
{
	keymap_release(&texts->places);
	arena_release(&texts->arena);
	text_release(&texts->scratch);
	free(texts->recent);
}

static struct place_text *render_level(struct place_texts *texts, const struct place_facts *facts,
				       uint32_t style)
{
	texts->scratch.len = 0;
	texts->render(texts->context, facts, style, &texts->scratch);

	struct place_text *text = arena_alloc(&texts->arena, sizeof(*text) + texts->scratch.len);
	text->symbol = facts->symbol;
	text->dso_name = facts->dso ? facts->dso->name : "[unknown]";
	text->size = texts->scratch.len;
	memcpy(text->bytes, text_string(&texts->scratch), text->size);
	return text;
}

static void find_symbol(struct place_facts *facts, uint64_t offset, uint32_t style)
{
	struct binary *binary = facts->dso->binary;
	const struct symbol *symbol = binary_symbol(binary, offset);

	if (!symbol && style & STYLE_DATA && binary_address(binary, offset, &offset))
		symbol = binary_variable(binary, offset);
	if (symbol) {
		facts->symbol = binary_symbol_name(binary, symbol);
		facts->symbol_offset = offset - symbol->start + !!(style & STYLE_RETURN);
	}
}

static const struct source_frame *find_source(struct binary *binary, uint64_t offset,
					      uint32_t style)
{
	const struct source_frame *source = nullptr;
	bool lines = style & FIELD_BIT(SRCLINE);

	if ((lines || style & STYLE_INLINES) && binary_has_source(binary))
		binary_sources(binary, &offset, 1, !lines, &source);
	return source;
}

static const struct place_text *render_place(struct place_texts *texts, const struct dso *dso,
					     uint64_t offset, uint32_t style)
{
	struct place_facts outer = { .dso = dso, .dso_path = "[unknown]" };
	if (!dso)
		return render_level(texts, &outer, style);

	outer.dso_path = dso_shown_path(dso);
	outer.dso_offset = offset + !!(style & STYLE_RETURN);
	if (style & (FIELD_BIT(SYM) | STYLE_NAMED))
		find_symbol(&outer, offset, style);

	const struct place_text *first = nullptr, **link = &first;
	for (const struct source_frame *source = find_source(dso->binary, offset, style);;
	     source = source->caller) {
		struct place_facts facts = outer;
		if (source && style & FIELD_BIT(SRCLINE)) {
			facts.file = source->file;
			facts.line = source->line;
		}
		facts.inlined = source && source->caller && style & STYLE_INLINES;
		if (facts.inlined)
			facts.symbol = source->function;
		struct place_text *level = render_level(texts, &facts, style);
		*link = level;
		link = &level->caller;
		if (!facts.inlined)
			return first;
	}
}

const struct place_text *place_text_find(struct place_texts *texts, struct scanner *scanner,
					 uint64_t address, unsigned int mode, uint32_t style,
					 bool *lasting)
{
	struct place place = scanner_place(scanner, address - !!(style & STYLE_RETURN), mode);
	const struct dso *dso = place.dso == DSO_UNKNOWN
					? nullptr
					: machine_dso(scanner->profile->machine, place.dso);
	/* JIT code can be replaced, so there an address leads to another place as time passes. */
	*lasting = !dso || dso->kind != BINARY_JIT;
	uint64_t key[KEY_WORDS] = { dso ? place.offset : 0, (uint64_t)style << 32 | place.dso };
	uint32_t id = keymap_add_sized(&texts->places, key, KEY_WORDS);
	uint64_t *text = keymap_value(&texts->places, id);

	if (!*text)
		*text = (uintptr_t)render_place(texts, dso, place.offset, style);
	return (const struct place_text *)(uintptr_t)*text;
}
