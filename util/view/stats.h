/* `report --stats`: how many records of each type, and samples of each event. */
#pragma once

#include "util/profile/profile.h"

struct error *stats_print(struct profile *profile, FILE *out);
