/* Options of perf's that perch lacks, and that several commands share. Put them last in a table. */
#pragma once

#include "util/base/options.h"

/* Those about finding names and stacks. */
extern const struct option_spec absent_name_options[];
/* Those, and the rest of what `perf report` passes on to `perf top` and `perf mem report`. */
extern const struct option_spec absent_table_options[];
