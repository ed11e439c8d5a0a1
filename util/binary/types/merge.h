/* Combines two accounts of one value. */
#pragma once

#include "util/binary/types/objects.h"

/* What a register holds where two paths meet. `loops` means that `arriving` came round a loop. */
struct value value_join(const struct viewpoint *view, struct value known, struct value arriving,
			bool loops);
/* Reconciles what was inferred with what a declaration says of the same value. */
struct value value_refine(const struct viewpoint *view, struct value inferred,
			  struct value declared, bool is_derived);
