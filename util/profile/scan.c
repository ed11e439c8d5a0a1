#include "util/profile/scan.h"

#include "util/base/progress.h"
#include "util/profile/scanner.h"

enum {
	/* For each worker: enough to hide the pause between batches, and little to keep mapped. */
	BATCH_BYTES = 1 << 20,
	FIRST_BATCH_BYTES = 256 << 10, /* a small file is not worth the fresh memory of more */
	BATCH_GROWTH_BYTES = 16 << 10,
	BATCH_OUTPUT_BYTES = 2 << 20,
};

struct scan {
	struct profile *profile;
	struct scanner_state *scanners;
	unsigned int workers;
	size_t batch_bytes;
	parcel_vec batch;
	ssize_t to_read;
	bool reading; /* item 0 of the batch is to read the next */
	pthread_t loader;
	bool loading;
};

static void scan_item(void *context, size_t item, unsigned int worker)
{
	struct scan *scan = context;
	if (scan->reading && !item) {
		scan->to_read -= (ssize_t)feed_read(scan->profile->feed, scan->to_read);
		return;
	}
	struct parcel *parcel = &scan->batch.at[item - scan->reading];
	scanner_run(&scan->scanners[worker], parcel);
	feed_return(scan->profile->feed, parcel);
}

static void *load_symbols(void *binary)
{
	binary_load_symbols(binary);
	return nullptr;
}

/* The kernel's symbols can take as long to read as the whole recording. */
static void load_kernel_meanwhile(struct scan *scan)
{
	const struct dsos *dsos = &scan->profile->machine->dsos;
	for (unsigned int i = 0; i < scan->workers && !scan->loading; i++)
		if (scan->scanners[i].saw_kernel && scan->workers > 1)
			scan->loading = !pthread_create(&scan->loader, nullptr, load_symbols,
							dsos->at[dsos->kernel].binary);
}

static size_t next_batch_bytes(const struct scan *scan, const struct visitor *visitor, size_t last)
{
	if (visitor->batch_output) {
		double growth = (double)last / (double)(*visitor->batch_output + 1);
		return MIN(scan->batch_bytes,
			   (size_t)(growth * BATCH_OUTPUT_BYTES * scan->workers));
	}
	/* With everything read, only a visitor that takes batches needs the workers to pause. */
	return scan->batch_bytes * (scan->profile->feed->ended && !visitor->batch_done ? 128 : 1);
}

static struct error *scan_batches(struct scan *scan, const struct visitor *visitor)
{
	struct feed *feed = scan->profile->feed;
	/* A visitor that takes batches prints as it goes. */
	AUTO(progress_end) struct progress progress = {};
	if (!visitor->batch_done)
		progress_begin(&progress, "reading samples");
	TRY(feed_start(feed));
	AUTO(crew_drop) struct crew *crew = crew_create();
	for (size_t taken = 0; !feed->ended || feed->waiting.len;) {
		taken = feed_take(feed, next_batch_bytes(scan, visitor, taken), scan->workers,
				  &scan->batch);
		/* Reading keeps pace with scanning, and gets ahead only when it must. */
		scan->to_read = feed_has_ready(feed) ? scan->to_read + (ssize_t)taken
						     : (ssize_t)scan->batch_bytes;
		/* Waiting for a live pipe must not hold up what is ready. */
		scan->reading = !feed->ended && scan->to_read > 0 &&
				(!taken || recording_ready(scan->profile->recording));
		crew_run(crew, scan->batch.len + scan->reading, scan_item, scan);
		TRY(feed_settle(feed));
		scan->batch_bytes =
			MIN(scan->batch_bytes + (size_t)scan->workers * BATCH_GROWTH_BYTES,
			    (size_t)scan->workers * BATCH_BYTES);

		scan->profile->samples = 0;
		for (unsigned int i = 0; i < scan->workers; i++) {
			scanner_forget(&scan->scanners[i]);
			scan->profile->samples += scan->scanners[i].samples;
		}
		if (visitor->wants_symbols && !feed->ended)
			load_kernel_meanwhile(scan);
		uint64_t horizon = feed_horizon(feed);
		progress.done = scan->profile->samples;
		if (visitor->batch_done && horizon != UINT64_MAX)
			TRY(visitor->batch_done(visitor->context, horizon));
	}
	return visitor->batch_done ? visitor->batch_done(visitor->context, UINT64_MAX) : nullptr;
}

static void warn_of_gaps(const struct profile *profile, bool passed)
{
	const struct recording *recording = profile->recording;
	recording_warn_of_damage(recording);
	if (!profile->samples)
		notice("warning: '%s' has no samples; record for longer, or at a higher rate",
		       recording->path);
	else if (!passed)
		notice("warning: no sample of '%s' passes --time, --cpu, --pid and --tid; 'perch "
		       "script' shows the values that there are",
		       recording->path);
}

struct error *profile_scan(struct profile *profile, const struct visitor *visitor)
{
	struct scan scan = { .profile = profile, .workers = workers_count() };
	scan.batch_bytes = (size_t)scan.workers * FIRST_BATCH_BYTES;
	scan.scanners = xcalloc(scan.workers, sizeof(*scan.scanners));
	for (unsigned int i = 0; i < scan.workers; i++)
		scanner_init(&scan.scanners[i], profile, i, visitor);

	struct error *error = scan_batches(&scan, visitor);
	if (scan.loading)
		pthread_join(scan.loader, nullptr);
	profile->losses.malformed = 0;
	bool passed = !scan.scanners->filter;
	for (unsigned int i = 0; i < scan.workers; i++) {
		profile->losses.malformed += scan.scanners[i].malformed;
		passed |= scan.scanners[i].passed;
		scanner_release(&scan.scanners[i]);
	}
	free(scan.scanners);
	vec_release(&scan.batch);
	recording_park(profile->recording);

	if (!error && !visitor->wants_internal && !profile->feed->warned) {
		profile->feed->warned = true;
		warn_of_gaps(profile, passed);
	}
	return error;
}
