/* A histogram as one JSON document. perch-report(1) describes it. */
#pragma once

#include "util/view/hist_style.h"

void hist_print_json(const struct hist *hist, const struct hist_style *style, FILE *out);
