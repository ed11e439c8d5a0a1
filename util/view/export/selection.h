/* For formats that see every sample: which samples the options keep, and a printer for each. */
#pragma once

#include <stdatomic.h>

#include "util/view/export/export.h"
#include "util/view/script/printer.h"

struct selection {
	struct profile *profile;
	const struct export_options *options;
	struct script_options script;
	VEC(struct printer) printers; /* by worker */
	atomic_bool any_kept, any_filtered;
};

/* `render` may be null if no place is printed. A selection cannot move. */
void selection_init(struct selection *selection, struct profile *profile,
		    const struct export_options *options, place_renderer *render);
void selection_release(struct selection *selection);

/* The worker's printer, or null if the sample is left out. */
struct printer *selection_take(struct selection *selection, struct scanner *scanner,
			       const struct sample *sample);

/* Scans with a visitor that takes its samples so, and warns if the filters keep none. */
struct error *selection_scan(struct selection *selection, const struct visitor *visitor);

typedef void entry_fn(void *context, struct printer *printer, struct scanner *scanner,
		      const struct sample *sample, struct text *entry);

/* Scans, and gives `ordered` an entry for each sample that is kept. */
struct error *selection_stream(struct selection *selection, struct ordered *ordered,
			       entry_fn *format, void *context);
