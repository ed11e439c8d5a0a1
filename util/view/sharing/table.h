/* The tables of accesses in the text about contended lines. */
#pragma once

#include "util/view/prose.h"
#include "util/view/sharing/text.h"

enum {
	WIDTH = 80,
	INDENT = 3,
};

/* "46%", "0.4%", "<0.1%", or "-" for nothing. */
void text_add_cost(struct text *text, double percent);

static inline struct wrapping indented(int indent, int hang)
{
	return (struct wrapping){ WIDTH, indent, hang, .cuts = true };
}

/* Gives the number of rows that it left out. */
size_t sharing_add_accesses(const struct sharing_finding *finding,
			    const struct sharing_style *style, struct text *text);
void sharing_add_unresolved(const struct sharing *sharing, struct text *text);
