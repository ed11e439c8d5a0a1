/* The pages other than tables. Each function puts one on top of the browser. */
#pragma once

#include "util/analysis/mem_summary.h"
#include "util/view/browser/sheet.h"
#include "util/view/data_types/heat_view.h"
#include "util/view/sharing/text.h"

/* `event` is a printable name, or null for the first event. */

/* The instructions of the function that `place` is in; the cursor is on it, or on the hottest. */
struct error *code_page_push(struct browser *browser, const char *event, struct place place,
			     bool at_place);
/* Some functions of source->hot, each leading to that page; for one function, that page itself. */
struct error *functions_page_push(struct browser *browser, const hot_function_vec *functions);
/* Leads to an instruction. */
struct link link_to_code(const char *event, struct place place);

/* The fields of a type. The cursor is on the one at `offset`, or else on the hottest. */
struct error *type_page_push(struct browser *browser, const char *event,
			     const struct data_type *type, uint64_t offset);
/* The types of source->heat that the style shows, each leading to its fields. */
void types_page_push(struct browser *browser, const struct heat_style *style);

/* What these are given must outlive the page. */
void sharing_page_push(struct browser *browser, const struct sharing *sharing,
		       const struct sharing_style *style);
void memory_page_push(struct browser *browser, const struct mem_summary *summary);
/* sharing_page_push() with the default options. */
struct error *sharing_page_find(struct browser *browser);
