/* The names of a process's JIT code, from /tmp/perf-PID.map and from its jitdump files. */
#pragma once

#include "util/binary/symbols/table.h"

const struct symbol_table *jit_symbols(struct binary *binary);
/* For an offset with no version, the last code to be loaded there. */
const struct symbol *jit_symbol(struct binary *binary, uint64_t offset);
