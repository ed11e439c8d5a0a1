/*
 * Unoptimised code stores each argument in its frame, and loads it again for every use. A sample
 * has no copy of the frame, but the argument's own register often still holds the value.
 */
#pragma once

#include "util/binary/code.h"

/*
 * The register that, whenever the instruction `load` runs, equals the word that it loads from the
 * frame. ARCH_NO_REG if it is no such load, or if that cannot be proved.
 */
uint8_t spill_source(const struct code *code, uint32_t load);
