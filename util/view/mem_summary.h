/* `mem report` with no sort keys: one screen of text, or the same as JSON. */
#pragma once

#include "util/analysis/mem_summary.h"

void mem_summary_add_text(const struct mem_summary *summary, struct text *text);
void mem_summary_print_json(const struct mem_summary *summary, FILE *out);
