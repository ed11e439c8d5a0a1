/* Lets tracepoints print kernel addresses (%pS) by name. */
#pragma once

#include "util/data/trace/tracepoints.h"
#include "util/profile/scan.h"

/* tracepoints_print(), with the symbols of the kernel that the scanner's sample ran on. */
void scanner_print_tracepoint(struct scanner *scanner, struct tracepoints *tracepoints,
			      const struct sample *sample, struct text *text);
