/*
 * The text for a code address, made once for each distinct place. One worker owns each cache. The
 * address itself is left out, since a place has another in each process.
 */
#pragma once

#include "util/profile/scan.h"
#include "util/view/script/fields.h"

/* What is known of one level of a place. Strings are not escaped. */
struct place_facts {
	const char *symbol; /* null if unknown */
	uint64_t symbol_offset;
	const struct dso *dso; /* null if nothing is mapped */
	const char *dso_path;
	uint64_t dso_offset;
	const char *file; /* null if unknown, or if srcline is not among the fields */
	uint32_t line;
	bool inlined;
};

/* How a place is to be shown: some of FIELD_RANGE(SYM, SRCLINE), and these. */
enum place_style {
	STYLE_INLINES = 1 << 0,	   /* a level for each inlined call */
	STYLE_RETURN = 1 << 1,	   /* the address follows the call that is to be named */
	STYLE_DATA = 1 << 2,	   /* it may be a variable's */
	STYLE_NAMED = 1 << 3,	   /* the symbol is wanted though it may not be shown */
	STYLE_FIRST_FREE = 1 << 4, /* this bit and those up to FIELD_SYM's are the renderer's */
};

typedef void place_renderer(const void *context, const struct place_facts *facts, uint32_t style,
			    struct text *out);

struct place_text {
	const struct place_text *caller; /* the next level, outwards */
	const char *symbol;		 /* not escaped; null if unknown */
	const char *dso_name;
	uint32_t size;
	char bytes[];
};

/* Goes from an address straight to its text, with one cache miss where the full way has four. */
struct recent_place {
	uint64_t address;
	layout_id layout;
	uint32_t style;
	const struct place_text *text;
};

enum {
	RECENT_PLACE_BITS = 15,
};

struct place_texts {
	place_renderer *render;
	const void *context;
	struct keymap places;
	struct arena arena;
	struct text scratch;
	struct recent_place *recent;
};

void place_texts_init(struct place_texts *texts, place_renderer *render, const void *context);
void place_texts_release(struct place_texts *texts);

/* The slow half of place_text(). Sets `lasting` unless the answer depends on the time. */
const struct place_text *place_text_find(struct place_texts *texts, struct scanner *scanner,
					 uint64_t address, unsigned int mode, uint32_t style,
					 bool *lasting);

static inline const char *dso_shown_path(const struct dso *dso)
{
	return dso->kind == BINARY_KERNEL ? dso->name : dso->path;
}

/* The innermost level, which lasts as long as the cache. */
static inline const struct place_text *place_text(struct place_texts *texts,
						  struct scanner *scanner, uint64_t address,
						  unsigned int mode, uint32_t style)
{
	layout_id layout = task_layout(scanner->task, mode);
	uint64_t hash = (address + ((uint64_t)(layout + style) << 24)) * 0x9e3779b97f4a7c15;
	struct recent_place *recent = &texts->recent[hash >> (64 - RECENT_PLACE_BITS)];
	if (recent->address == address && recent->layout == layout && recent->style == style &&
	    recent->text)
		return recent->text;

	bool lasting;
	const struct place_text *text =
		place_text_find(texts, scanner, address, mode, style, &lasting);
	if (lasting)
		*recent = (struct recent_place){ address, layout, style, text };
	return text;
}
