/* Spreads a type's samples over the rows of its layout. */
#pragma once

#include "util/analysis/data_types/heat.h"

/* Fills in `fields`, and each site's row, from `type` and `sites`. */
void heat_type_lay_out(struct heat_type *type);
