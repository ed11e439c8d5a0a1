/* The code of a pprof file: its mappings, locations and functions. */
#pragma once

#include "util/profile/scan.h"
#include "util/view/export/pprof_file.h"

/* `places` has packed places as its keys. Each becomes the location with its id plus 1. */
void pprof_add_code(struct pprof_file *file, const struct machine *machine,
		    const struct keymap *places, bool inlines);
/* A location that is only a name. */
void pprof_add_placeholder(struct pprof_file *file, uint64_t id, const char *name);
