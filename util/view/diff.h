/* A diff as text or JSON. Of the style, the limit, the separator and `quiet` count. */
#pragma once

#include "util/analysis/diff.h"
#include "util/view/hist/style.h"

void diff_print(const struct diff *diff, const struct hist_style *style, FILE *out);
void diff_print_json(const struct diff *diff, const struct hist_style *style, FILE *out);
