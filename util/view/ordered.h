/*
 * Output in time order, from a scan that visits samples in no order. Each worker formats entries
 * into its own buffers. At each batch_done(), a thread of this module merges those that are due by
 * (moment, position) and writes them, while the workers go on to the next batch.
 */
#pragma once

#include "util/base/error.h"
#include "util/base/text.h"

struct ordered_options {
	FILE *stream;
	/*
	 * Optional, for text that depends on earlier entries: gets every entry, in order, on one
	 * thread, and appends what is to be written.
	 */
	void (*finish)(void *context, uint64_t moment, const char *entry, size_t size,
		       struct text *out);
	void *context;
};

/* Entries that are not from the scan. They follow the scan's own of the same moment. */
struct ordered_list {
	size_t count;
	uint64_t (*moment)(void *context, size_t index); /* never falls */
	void (*format)(void *context, size_t index, struct text *out);
	void *context;
};

struct ordered *ordered_create(const struct ordered_options *options);
/* Waits for what is being written, and drops the rest. */
void ordered_destroy(struct ordered *ordered);
DEFINE_DROP(ordered, ordered_destroy)
void ordered_add_list(struct ordered *ordered, const struct ordered_list *list);

/* On a worker: append one entry, of any number of lines, to this text, and then commit it. */
struct text *ordered_text(struct ordered *ordered, unsigned int worker);
void ordered_commit(struct ordered *ordered, unsigned int worker, uint64_t moment,
		    uint64_t position);

/* For visitor.batch_output. */
const size_t *ordered_batch_size(const struct ordered *ordered);
/* Call from batch_done(). With UINT64_MAX, everything has been written when it returns. */
struct error *ordered_flush(struct ordered *ordered, uint64_t horizon);
