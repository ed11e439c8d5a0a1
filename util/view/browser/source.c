#include "util/view/browser/source.h"

#include "util/analysis/hist/live_tally.h"

void browser_source_release(struct browser_source *source)
{
	hot_code_drop(&source->hot);
	heat_map_drop(&source->heat);
	sharing_drop(&source->sharing);
	vec_release(&source->profiles);
}

struct error *browser_source_hist(struct browser_source *source, const struct hist_options *options,
				  struct hist **ret)
{
	if (source->live)
		return live_tally_hist(source->live, options, ret);
	AUTO(hist_drop) struct hist *hist = hist_create(options);
	vec_for_each(profile, &source->profiles)
		TRY(hist_add_profile(hist, *profile));
	hist_finish(hist);
	*ret = STEAL(hist);
	return nullptr;
}

static struct error *needs_one_file(const struct browser_source *source)
{
	if (source->live)
		return error_format("this needs a recording; make one with 'perch record'");
	if (source->profiles.len > 1)
		return error_format("this needs one recording; give -i once");
	return nullptr;
}

bool name_prints_as(const char *name, const char *printable)
{
	AUTO_TEXT struct text text = {};
	text_add_name(&text, name);
	return !printable || !strcmp(text_string(&text), printable);
}

static void find_live_code(struct browser_source *source, const char *event_name)
{
	const struct profile *profile = *source->profiles.at;
	const struct event *shown = *profile->recording->events.at;
	vec_for_each(event, &profile->recording->events)
		if (event_name && name_prints_as((*event)->name, event_name))
			shown = *event;
	AUTO(keymap_release)
	struct keymap counts = live_tally_counts(source->live, &facet_access, shown->index);
	hot_code_drop(&source->hot);
	source->hot = hot_code_from_counts(profile, &counts, shown->name);
}

struct error *browser_source_find_code(struct browser_source *source, const char *event)
{
	if (source->live) {
		find_live_code(source, event);
		return nullptr;
	}
	TRY(needs_one_file(source));
	return source->hot ? nullptr : hot_code_scan(*source->profiles.at, &source->hot);
}

struct error *browser_source_find_heat(struct browser_source *source)
{
	TRY(needs_one_file(source));
	if (source->heat)
		return nullptr;
	return heat_map_create(*source->profiles.at, &(struct heat_options){}, &source->heat);
}

struct error *browser_source_find_sharing(struct browser_source *source)
{
	TRY(needs_one_file(source));
	if (source->sharing)
		return nullptr;
	return sharing_find(*source->profiles.at, &(struct sharing_options){}, &source->sharing);
}

struct error *browser_source_forget(struct browser_source *source)
{
	if (!source->live)
		return error_format("only top can forget its samples");
	live_tally_decay(source->live, 0);
	return nullptr;
}
