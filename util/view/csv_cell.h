/* Text as a cell of CSV, which a spreadsheet neither splits nor runs. */
#pragma once

#include "util/base/text.h"

/* Makes a cell of the printable text that was appended since `start`. */
void csv_quote_cell(struct text *out, size_t start, const char *separator);
