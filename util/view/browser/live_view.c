/*
 * Keys and updates are served between the batches of one endless scan, in place of its wait for the
 * pipe. So pages read the profile as they would a file's, with no locks.
 */
#include "util/view/browser/live_view.h"

#include <errno.h>
#include <poll.h>

#include "util/analysis/hist/live_tally.h"
#include "util/base/clock.h"
#include "util/profile/pruner.h"
#include "util/view/browser/table.h"
#include "util/view/hist/text.h"

constexpr double DECAY = 7.0 / 8; /* for each update, as in perf */
constexpr uint64_t FIRST_DELAY = 500 * NANOSECONDS_PER_MS;
#define CLEAR_SCREEN "\033[H\033[2J"

enum {
	PINNED_UPDATES = 64, /* after which a tally that prevents pruning starts afresh */
};

struct live_view {
	const struct live_view_options *options;
	const struct hist_options *hist_options;
	const struct hist_style *style;
	int fd;
	struct live_tally tally;
	struct pruner pruner;
	struct browser_source source;
	struct browser *browser; /* null for text */
	uint64_t due, updates;
};

static void live_view_release(struct live_view *view)
{
	browser_drop(&view->browser);
	browser_source_release(&view->source);
	live_tally_release(&view->tally);
	pruner_release(&view->pruner);
}

static bool is_over(const struct live_view *view)
{
	return (view->browser && view->browser->ended) ||
	       (view->options->iterations && view->updates >= view->options->iterations);
}

static struct error *print_text(struct live_view *view)
{
	AUTO(hist_drop) struct hist *hist = nullptr;
	TRY(live_tally_hist(&view->tally, view->hist_options, &hist));
	vec_for_each(table, &hist->tables)
		table->rows.len = MIN(table->rows.len, view->options->entries);
	if (isatty(STDOUT_FILENO) && !view->options->iterations)
		fputs(CLEAR_SCREEN, stdout);
	hist_print(hist, view->style, stdout);
	return fflush(stdout) ? error_errno(errno, "cannot write the output") : nullptr;
}

static struct error *show(struct live_view *view)
{
	view->updates++;
	if (!view->browser)
		return print_text(view);
	struct table *table = table_of(*vec_last(&view->browser->pages));
	if (!table || view->source.frozen)
		return nullptr;
	view->browser->stale = true;
	return table_refresh(table);
}

static void prune(struct live_view *view, uint64_t horizon)
{
	struct machine *machine = view->tally.profile->machine;
	pruner_trim_tasks(&view->pruner, machine, horizon);
	/* Other pages point into binaries. */
	if (!view->browser || table_of(*vec_last(&view->browser->pages)))
		pruner_unload_binaries(&view->pruner, machine, horizon);
}

static struct error *update(struct live_view *view, uint64_t horizon)
{
	bool pinned = live_tally_pins_machine(&view->tally);
	if (!pinned)
		prune(view, horizon);
	TRY(show(view));
	/* This also empties the tally's caches, which know the layouts by their old ids. */
	live_tally_decay(&view->tally, view->options->zero ? 0 : DECAY);
	if (pinned && view->updates % PINNED_UPDATES == 0) {
		TRY(live_tally_unpin(&view->tally));
		prune(view, horizon);
	}
	view->due = clock_now(CLOCK_MONOTONIC) + (uint64_t)(view->options->delay * 1e9);
	return nullptr;
}

static struct error *serve(void *context, uint64_t horizon)
{
	struct live_view *view = context;
	if (horizon == UINT64_MAX)
		return nullptr;
	const struct recording *recording = view->tally.profile->recording;
	do {
		if (clock_now(CLOCK_MONOTONIC) >= view->due)
			TRY(update(view, horizon));
		if (is_over(view))
			return error_format("the view is over");
		uint64_t now = clock_now(CLOCK_MONOTONIC);
		int wait_ms = (int)howmany(view->due - MIN(now, view->due), NANOSECONDS_PER_MS);
		if (view->browser)
			browser_serve(view->browser, view->fd,
				      recording_ready(recording) ? 0 : wait_ms);
		else if (!recording_ready(recording))
			poll(&(struct pollfd){ view->fd, POLLIN }, 1, wait_ms);
	} while (!recording_ready(recording));
	return nullptr;
}

static void count(void *context, struct scanner *scanner, const struct sample *sample)
{
	const struct visitor *counter = &((const struct live_view *)context)->tally.counter;
	counter->sample(counter->context, scanner, sample);
}

static struct error *begin(struct live_view *view)
{
	struct profile *profile = view->tally.profile;
	if (profile->trace)
		return error_format("top cannot follow a hardware trace; use 'perch record'");
	vec_push(&view->source.profiles, profile);
	view->source.live = &view->tally;
	AUTO(hist_drop) struct hist *empty = nullptr;
	TRY(live_tally_hist(&view->tally, view->hist_options, &empty));
	uint64_t delay = (uint64_t)(view->options->delay * 1e9);
	view->due = clock_now(CLOCK_MONOTONIC) +
		    (view->options->browse ? MIN(delay, FIRST_DELAY) : delay);
	if (!view->options->browse)
		return nullptr;
	TRY(browser_open(&view->source, &view->browser));
	table_push(view->browser, STEAL(empty), view->style);
	return nullptr;
}

struct error *live_view_run(struct profile *profile, int fd, const struct hist_options *options,
			    const struct hist_style *style, const struct live_view_options *how)
{
	AUTO(live_view_release) struct live_view view = { how, options, style, fd, { profile } };
	TRY(begin(&view));
	AUTO(error_drop)
	struct error *error = profile_scan(
		profile,
		&(struct visitor){ .context = &view, .sample = count, .batch_done = serve });
	if (is_over(&view))
		return nullptr;
	TRY(STEAL(error));
	TRY(show(&view));
	if (view.browser) {
		browser_say(view.browser, "Sampling has ended; q quits");
		browser_run(view.browser);
	}
	return nullptr;
}
