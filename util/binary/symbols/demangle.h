/* C++ and Rust names as perf shows them: with no parameters, and no hash. */
#pragma once

#include "util/binary/binary.h"

/*
 * `name` must last as long as the binary, as the result does. It reads the same if it is not
 * mangled, or if the user wants no demangling.
 */
const char *binary_demangle(struct binary *binary, const char *name);
