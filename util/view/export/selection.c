#include "util/view/export/selection.h"

static void render_nothing(const void *context, const struct place_facts *facts, uint32_t style,
			   struct text *out)
{
}

void selection_init(struct selection *selection, struct profile *profile,
		    const struct export_options *options, place_renderer *render)
{
	*selection = (struct selection){ profile, options };
	selection->script = (struct script_options){
		.inlines = options->rows.inlines,
		.comms = export_filter(options, "comm"),
		.dsos = export_filter(options, "dso"),
		.symbols = export_filter(options, "symbol"),
	};
	vec_resize(&selection->printers, workers_count());
	vec_for_each(printer, &selection->printers)
		printer_init(printer, profile, &selection->script, render ?: render_nothing,
			     printer == selection->printers.at ? nullptr : selection->printers.at);
}

void selection_release(struct selection *selection)
{
	vec_for_each(printer, &selection->printers)
		printer_release(printer);
	vec_release(&selection->printers);
}

struct printer *selection_take(struct selection *selection, struct scanner *scanner,
			       const struct sample *sample)
{
	const struct export_options *options = selection->options;
	struct printer *printer = &selection->printers.at[scanner->worker];
	if (options->event && !export_wants_event(options, sample->event->name))
		return nullptr;
	if (!options->rows.filters.len)
		return printer;
	bool wanted = printer_wants(printer, scanner, sample);
	atomic_bool *seen = wanted ? &selection->any_kept : &selection->any_filtered;
	/* A store for every sample would have the workers contend. */
	if (!*seen)
		*seen = true;
	return wanted ? printer : nullptr;
}

struct error *selection_scan(struct selection *selection, const struct visitor *visitor)
{
	TRY(profile_scan(selection->profile, visitor));
	if (selection->any_filtered && !selection->any_kept)
		notice("warning: no sample passes --comms, --dsos and --symbols; give names as "
		       "'perch report' prints them");
	return nullptr;
}

struct stream {
	struct selection *selection;
	struct ordered *ordered;
	entry_fn *format;
	void *context;
};

static void visit(void *context, struct scanner *scanner, const struct sample *sample)
{
	const struct stream *stream = context;
	struct printer *printer = selection_take(stream->selection, scanner, sample);
	if (!printer)
		return;
	stream->format(stream->context, printer, scanner, sample,
		       ordered_text(stream->ordered, scanner->worker));
	ordered_commit(stream->ordered, scanner->worker, scanner->moment, scanner->position);
}

static struct error *flush(void *context, uint64_t horizon)
{
	return ordered_flush(((const struct stream *)context)->ordered, horizon);
}

struct error *selection_stream(struct selection *selection, struct ordered *ordered,
			       entry_fn *format, void *context)
{
	struct stream stream = { selection, ordered, format, context };
	return selection_scan(selection,
			      &(struct visitor){ .context = &stream,
						 .sample = visit,
						 .batch_done = flush,
						 .batch_output = ordered_batch_size(ordered) });
}
