#include "util/view/annotation/listing.h"

enum {
	FUNCTIONS_PER_BATCH = 128, /* bounds the text that is held */
};

struct page {
	struct text text;
	struct error *error;
};

struct batch {
	const struct listing *listing;
	size_t first;
	struct page pages[FUNCTIONS_PER_BATCH];
};

static void write_page(void *context, size_t item, unsigned int worker)
{
	struct batch *batch = context;
	const struct listing *listing = batch->listing;
	struct page *page = &batch->pages[item];
	AUTO(annotation_drop) struct annotation *annotation = nullptr;
	*page = (struct page){ .error = annotation_create(
				       listing->hot, listing->functions.at[batch->first + item],
				       &listing->options, &annotation) };
	if (!page->error)
		(listing->json ? listing_add_json : listing_add_text)(&page->text, listing,
								      annotation);
}

struct printer {
	const struct listing *listing;
	FILE *out;
	size_t printed;
	VEC(struct error *) errors;
};

static void print_json_start(const struct printer *printer)
{
	AUTO_TEXT struct text start = {};
	listing_add_json_start(&start, printer->listing);
	text_flush(&start, printer->out);
}

static void print_page(struct printer *printer, struct page *page)
{
	if (page->error) {
		vec_push(&printer->errors, page->error);
		return;
	}
	if (printer->printed++)
		fputs(printer->listing->json ? ",\n" : "\n", printer->out);
	else if (printer->listing->json)
		print_json_start(printer);
	text_flush(&page->text, printer->out);
	text_release(&page->text);
}

/* With nothing printed, the costliest failure is the result. */
static struct error *report_errors(struct printer *printer)
{
	struct error *result = nullptr;
	fflush(printer->out);
	vec_for_each(error, &printer->errors) {
		if (!printer->printed && !result) {
			result = *error;
			continue;
		}
		if (!printer->listing->quiet)
			notice("%s", (*error)->message);
		error_free(*error);
	}
	vec_release(&printer->errors);
	return result;
}

struct error *listing_print(const struct listing *listing, FILE *out)
{
	struct printer printer = { listing, out };
	struct batch batch = { listing };
	for (; batch.first < listing->functions.len; batch.first += FUNCTIONS_PER_BATCH) {
		size_t count = MIN(listing->functions.len - batch.first, FUNCTIONS_PER_BATCH);
		workers_run(count, write_page, &batch);
		for (size_t i = 0; i < count; i++)
			print_page(&printer, &batch.pages[i]);
	}
	if (listing->json && !listing->functions.len)
		print_json_start(&printer);
	if (listing->json && (printer.printed || !listing->functions.len))
		fputs(LISTING_JSON_END, out);
	return report_errors(&printer);
}
