#include "util/view/script/function_text.h"

#include "util/binary/lines.h"

void function_texts_init(struct function_texts *texts, struct place_texts *places)
{
	*texts = (struct function_texts){ places, KEYMAP(3, 1) };
	size_t set_size = RANGE_WAYS * sizeof(*texts->ranges);
	/* Each set is to lie in one cache line. */
	char *room = arena_alloc(&places->arena, (set_size << RANGE_SET_BITS) + set_size);
	texts->ranges = (struct function_range *)(room + -(uintptr_t)room % set_size);
}

void function_texts_release(struct function_texts *texts)
{
	keymap_release(&texts->texts);
}

static const struct function_text *render_function(struct place_texts *places,
						   const struct dso *dso,
						   const struct symbol *symbol, uint32_t style)
{
	struct place_facts facts = {
		.symbol = symbol ? binary_symbol_name(dso->binary, symbol) : nullptr,
		.dso = dso,
		.dso_path = dso ? dso_shown_path(dso) : "[unknown]",
	};
	struct text *scratch = &places->scratch;
	scratch->len = 0;
	places->render(places->context, &facts, FIELD_BIT(SYM), scratch);
	size_t name_size = scratch->len;
	places->render(places->context, &facts, style & ~FIELD_RANGE(SYM, SYMOFF), scratch);

	struct function_text *text =
		arena_alloc(&places->arena, sizeof(*text) + scratch->len + TEXT_BLOCK);
	*text = (struct function_text){ name_size, scratch->len - name_size, symbol };
	memcpy(text->bytes, scratch->at, scratch->len);
	return text;
}

static const struct function_text *text_for(struct function_texts *texts,
					    const struct scanner *scanner, uint32_t id,
					    const struct symbol *symbol, uint32_t style)
{
	uint64_t *text = keymap_at(&texts->texts, KEY((uintptr_t)symbol, id, style));
	const struct dso *dso =
		id == DSO_UNKNOWN ? nullptr : machine_dso(scanner->profile->machine, id);
	if (!*text)
		*text = (uintptr_t)render_function(texts->places, dso, symbol, style);
	return (const struct function_text *)(uintptr_t)*text;
}

/* How many offsets around one have the same answer: `before` it, and from it on. */
struct reach {
	uint64_t before, after;
};

/* Symbols can lie inside others, so the reach ends where any symbol starts or ends. */
static struct reach reach_of(struct binary *binary, const struct symbol *symbol, uint64_t offset)
{
	size_t count;
	const struct symbol *all = binary_symbols(binary, &count);
	size_t next = PARTITION_POINT(count, i, all[i].start <= offset);
	struct reach reach = { offset, next < count ? all[next].start - offset : UINT64_MAX };
	if (symbol)
		reach.after = MIN(reach.after, symbol->size - (offset - symbol->start));
	if (next) {
		const struct symbol *last = &all[next - 1];
		reach.before = offset - last->start - (last == symbol ? 0 : last->size);
		if (last != symbol && binary_symbol(binary, offset - reach.before) != symbol)
			reach.before = 0;
	}
	return reach;
}

static void fill_range(struct function_texts *texts, const struct scanner *scanner,
		       const struct mapping *mapping, uint64_t address,
		       struct function_range *range)
{
	const struct dso *dso = machine_dso(scanner->profile->machine, mapping->dso);
	if (dso->kind != BINARY_ELF ||
	    (range->style & STYLE_INLINES && binary_has_source(dso->binary)))
		return;
	uint64_t offset = address - mapping->bias;
	const struct symbol *symbol = binary_symbol(dso->binary, offset);
	if (symbol && symbol->size > INT32_MAX)
		return;
	struct reach reach = reach_of(dso->binary, symbol, offset);
	uint64_t in_block = address - range->start;
	reach.before = MIN(reach.before, MIN(address - mapping->start, in_block));
	reach.after = MIN(reach.after, MIN(mapping->end - address, range->size - in_block));
	range->text = text_for(texts, scanner, mapping->dso, symbol, range->style);
	range->start = address - reach.before;
	range->size = reach.before + reach.after;
	range->symbol_offset = symbol ? offset - reach.before - symbol->start : 0;
}

const struct function_range *function_range_find(struct function_texts *texts,
						 struct scanner *scanner, uint64_t address,
						 unsigned int mode, uint32_t style)
{
	const struct mapping *mapping = scanner_mapping(scanner, address, mode);
	/* A walk through code without frame pointers gives many wild addresses. None is kept. */
	if (!mapping) {
		if (texts->unmapped.style != style)
			texts->unmapped = (struct function_range){
				.text = text_for(texts, scanner, DSO_UNKNOWN, nullptr, style),
				.style = style,
			};
		return &texts->unmapped;
	}
	layout_id layout = task_layout(scanner->task, mode);
	struct function_range *set = function_range_set(texts, address, layout);
	memmove(set + 1, set, (RANGE_WAYS - 1) * sizeof(*set));
	/* To have no text is never wrong, so that answer is for the whole block. */
	*set = (struct function_range){ .start = address >> RANGE_BITS << RANGE_BITS,
					.layout = layout,
					.style = style,
					.size = 1 << RANGE_BITS };
	fill_range(texts, scanner, mapping, address, set);
	return set;
}
