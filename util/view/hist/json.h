/* A histogram as one JSON document. perch-report(1) describes it. */
#pragma once

#include "util/view/hist/style.h"
#include "util/view/json.h"

/* An object with the text of each key. */
json_t *hist_row_keys_json(const struct hist *hist, const struct hist_row *row);

void hist_print_json(const struct hist *hist, const struct hist_style *style, FILE *out);
