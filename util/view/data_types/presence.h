/* Whether a heat map has anything to show, and what to tell the user if it has not. */
#pragma once

#include "util/analysis/data_types/heat.h"

bool heat_has_samples(const struct heat_map *map);
bool heat_has_types(const struct heat_map *map);
/* Fails unless a sampled type answers to the name. */
struct error *heat_check_type(const struct heat_map *map, const char *name);
