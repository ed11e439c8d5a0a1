#include "util/view/browser/browse.h"

#include "util/view/browser/table.h"

const struct option_spec display_options[] = {
	{ "stdio", 0, OPTION(struct display_options, stdio), nullptr,
	  "print text, also on a terminal" },
	{ "tui", 0, OPTION(struct display_options, tui), nullptr, "open the browser" },
	{},
};

struct error *display_choose(const struct display_options *options, const char *printing,
			     struct profile *profile, bool *ret)
{
	if (options->stdio)
		printing = "--stdio";
	if (options->tui && printing)
		return error_usage("--tui and %s exclude each other; give one of them", printing);
	/* What writes to a pipe may be using the terminal too. */
	bool piped = profile && !profile->recording->repeatable;
	*ret = options->tui ||
	       (!printing && !options->prefers_text && !piped && terminal_is_usable());
	if (*ret && profile)
		profile_keep(profile);
	return nullptr;
}

#define AUTO_BROWSER AUTO(browser_drop)

struct error *browse_table(struct browser_source *source, const struct hist_options *options,
			   const struct hist_style *style)
{
	AUTO(hist_drop) struct hist *hist = nullptr;
	TRY(browser_source_hist(source, options, &hist));
	if (!hist->tables.len)
		return nullptr;
	AUTO_BROWSER struct browser *browser = nullptr;
	TRY(browser_open(source, &browser));
	table_push(browser, STEAL(hist), style);
	browser_run(browser);
	return nullptr;
}

struct error *browse_memory(struct profile *profile, const struct mem_summary *summary)
{
	AUTO(browser_source_release) struct browser_source source = {};
	vec_push(&source.profiles, profile);
	AUTO_BROWSER struct browser *browser = nullptr;
	TRY(browser_open(&source, &browser));
	memory_page_push(browser, summary);
	browser_run(browser);
	return nullptr;
}

struct error *browse_sharing(struct profile *profile, const struct sharing *sharing,
			     const struct sharing_style *style)
{
	AUTO(browser_source_release) struct browser_source source = {};
	vec_push(&source.profiles, profile);
	AUTO_BROWSER struct browser *browser = nullptr;
	TRY(browser_open(&source, &browser));
	sharing_page_push(browser, sharing, style);
	browser_run(browser);
	return nullptr;
}

struct error *browse_types(struct browser_source *source, const struct heat_style *style)
{
	AUTO_BROWSER struct browser *browser = nullptr;
	TRY(browser_open(source, &browser));
	types_page_push(browser, style);
	browser_run(browser);
	return nullptr;
}

struct error *browse_functions(struct browser_source *source, const hot_function_vec *functions)
{
	AUTO_BROWSER struct browser *browser = nullptr;
	TRY(browser_open(source, &browser));
	TRY(functions_page_push(browser, functions));
	browser_run(browser);
	return nullptr;
}
