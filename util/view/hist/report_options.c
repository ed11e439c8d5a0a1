#include "util/view/hist/report_options.h"

#include "util/base/parse.h"

constexpr double DEFAULT_THRESHOLD = 0.5;

enum {
	DEEPEST_STACK = 8192,
	WIDEST_GIVEN_COLUMN = 10000,
};

#define FIELD(field) OPTION(struct report_options, field)

const struct option_spec row_options[] = {
	{ "sort", 's', FIELD(sort), "KEYS",
	  "one row for each value of these, such as comm,dso,sym" },
	{ "field-separator", 't', FIELD(style.separator), "TEXT", "put TEXT between the columns" },
	{ "quiet", 'q', FIELD(style.quiet), nullptr, "print only the rows" },
	{ "percent-limit", 0, FIELD(style.percent_limit), "PERCENT", "hide smaller rows" },
	{ "comms", 'c', FIELD(comms), "LIST", "only these commands" },
	{ "dsos", 'd', FIELD(dsos), "LIST", "only these binaries" },
	{ "symbols", 'S', FIELD(symbols), "LIST", "only these functions" },
	{ "filter", 0, FIELD(filters), "KEY=LIST", "only these values of any sort key" },
	{ "percentage", 0, FIELD(percentage), "absolute|relative",
	  "shares of everything, or of what the filters keep" },
	{},
};

const struct option_spec report_options[] = {
	{ .kind = OPTION_KIND_GROUP, .group = row_options },
	{ "fields", 'F', FIELD(fields), "FIELDS",
	  "the columns: overhead, sample, period, or keys" },
	{ "show-nr-samples", 'n', FIELD(style.show_samples), nullptr,
	  "add a column of sample counts" },
	{ "show-total-period", 0, FIELD(style.show_period), nullptr, "add a column of periods" },
	{ "show-cpu-utilization", 0, FIELD(cpu_utilization), nullptr,
	  "add kernel and user shares" },
	{ "group", 0, FIELD(grouping), nullptr,
	  "show all events in one table; --no-group splits groups" },
	{ "branch-stack", 'b', FIELD(branches), nullptr,
	  "count branches (the default if they were recorded)" },
	{ "call-graph", 'g', FIELD(call_graph), "STYLE",
	  "graph|fractal|flat|folded|none, threshold, caller|callee, ...", .implied = "graph",
	  .takes_next_word = true },
	{ "inverted", 'G', FIELD(inverted), nullptr, "the same as -g caller" },
	{ "children", 0, FIELD(children), nullptr,
	  "add callees' cost to callers (default); or --no-children" },
	{ "max-stack", 0, FIELD(max_stack), "FRAMES",
	  "use this many frames of a stack (default 1024)" },
	{ "inline", 0, FIELD(inlines), nullptr,
	  "show inlined calls in stacks (default); or --no-inline" },
	{ "parent", 'p', OPTION_ABSENT("use --symbols with the call graph") },
	{ "exclude-other", 'x', OPTION_ABSENT("use --symbols with the call graph") },
	{},
};

const struct option_spec report_only_options[] = {
	{ "hierarchy", 'H', FIELD(style.hierarchy), nullptr,
	  "nest the sort keys, with a sum at each level" },
	{ "hide-unresolved", 'U', FIELD(hist.named_only), nullptr,
	  "leave out samples and frames with no symbol" },
	{ "symbol-filter", 0, FIELD(symbol_filter), "TEXT",
	  "only functions with TEXT in their name" },
	{ "column-widths", 'w', FIELD(widths), "LIST",
	  "the widths of the first columns; 0 fits one to its rows" },
	{ "stdio-color", 0, FIELD(color), "always|never|auto", "colour the larger shares",
	  .implied = "always", .takes_next_word = true },
	{},
};

struct graph_word {
	const char *word;
	enum {
		SETS_FORM,
		SETS_ORDER,
		SETS_BY_LINE,
		SETS_VALUE
	} sets;
	int to;
};

static bool apply_graph_word(struct report_options *options, const char *word)
{
	static const struct graph_word words[] = {
		{ "graph", SETS_FORM, GRAPH_TREE },	  { "fractal", SETS_FORM, GRAPH_FRACTAL },
		{ "flat", SETS_FORM, GRAPH_FLAT },	  { "folded", SETS_FORM, GRAPH_FOLDED },
		{ "none", SETS_FORM, GRAPH_NONE },	  { "caller", SETS_ORDER, ORDER_CALLER },
		{ "callee", SETS_ORDER, ORDER_CALLEE },	  { "function", SETS_BY_LINE, false },
		{ "address", SETS_BY_LINE, true },	  { "srcline", SETS_BY_LINE, true },
		{ "percent", SETS_VALUE, VALUE_PERCENT }, { "period", SETS_VALUE, VALUE_PERIOD },
		{ "count", SETS_VALUE, VALUE_COUNT },
	};
	struct graph_style *graph = &options->style.graph;
	for (const struct graph_word *known = words; known < words + ARRAY_LEN(words); known++) {
		if (strncasecmp(word, known->word, strlen(word)) != 0)
			continue;
		if (known->sets == SETS_FORM)
			graph->form = known->to;
		else if (known->sets == SETS_ORDER)
			graph->order = known->to;
		else if (known->sets == SETS_VALUE)
			graph->value = known->to;
		else
			options->hist.calls_by_line = known->to;
		return true;
	}
	return false;
}

/* A level of a hierarchy is the sum of its parts, which the shares of callers are not. */
static bool adds_children(const struct report_options *options)
{
	return options->children ? options->children == CHOICE_YES
				 : !options->self_by_default && !options->style.hierarchy;
}

static struct error *resolve_graph(struct report_options *options)
{
	struct graph_style *graph = &options->style.graph;
	struct hist_options *hist = &options->hist;
	hist->children = adds_children(options);
	*graph = (struct graph_style){
		.form = GRAPH_TREE,
		.order = hist->children || options->inverted ? ORDER_CALLER : ORDER_CALLEE,
		.threshold = options->style.percent_limit ?: DEFAULT_THRESHOLD,
	};
	AUTO_VEC string_vec words = {};
	parse_list(options->call_graph ?: "", &options->arena, &words);
	unsigned int numbers = 0;
	vec_for_each(word, &words) {
		char *end;
		double number = strtod(*word, &end);
		bool is_number =
			end != *word && (!*end || !strcmp(end, "%")) && number >= 0 && number < 1e9;
		if (is_number && !numbers++)
			graph->threshold = number;
		else if (is_number)
			graph->most_chains = (uint64_t)number;
		else if (!apply_graph_word(options, *word))
			return error_usage("--call-graph: unknown word '%s'; try graph,0.5,caller",
					   *word);
	}
	if (options->max_stack > DEEPEST_STACK)
		return error_usage("--max-stack: the limit is %d", DEEPEST_STACK);
	if (options->inverted && graph->order != ORDER_CALLER)
		return error_usage("--inverted is -g caller; leave out it or 'callee'");
	if (options->inverted && graph->form == GRAPH_NONE)
		return error_usage("--inverted turns the graph that -g none hides; leave one out");
	if (graph->form == GRAPH_NONE && !hist->children && report_options_for_stacks(options))
		return error_usage("%s does not apply to -g none without --children; leave it out",
				   report_options_for_stacks(options));
	hist->inlines = options->inlines != CHOICE_NO;
	bool wanted = !hist->by_branch && (hist->children || graph->form != GRAPH_NONE);
	hist->max_stack = wanted ? options->max_stack : 0;
	return nullptr;
}

static struct error *check_graph(const struct report_options *options,
				 const struct recording *recording)
{
	if ((!options->call_graph && !options->inverted) || options->style.graph.form == GRAPH_NONE)
		return nullptr;
	if (!recording_has_stacks(recording))
		return error_format("'%s' has no stacks for a call graph; record with -g",
				    recording->path);
	if (options->hist.by_branch)
		return error_usage("a table of branches has no call graphs; add --no-branch-stack");
	return nullptr;
}

static struct error *add_filter(struct report_options *options, const char *key,
				const string_vec *lists)
{
	AUTO_VEC string_vec names = {};
	vec_for_each(list, lists)
		TRY((strcmp(key, "dso") ? parse_names : parse_file_names)(*list, &options->arena,
									  &names));
	if (names.len) {
		vec_push(&options->hist.filters, (struct hist_filter){ key, names });
		names.at = nullptr;
	}
	return nullptr;
}

static struct error *resolve_filters(struct report_options *options)
{
	TRY(add_filter(options, "dso", &options->dsos));
	TRY(add_filter(options, "comm", &options->comms));
	TRY(add_filter(options, "symbol", &options->symbols));
	if (options->symbol_filter) {
		struct hist_filter *filter = vec_push(
			&options->hist.filters, (struct hist_filter){ "symbol", .partial = true });
		vec_push(&filter->names, options->symbol_filter);
	}
	vec_for_each(filter, &options->filters) {
		const char *list = strchr(*filter, '=');
		if (!list || list == *filter || !list[1])
			return error_usage("--filter: '%s' is not KEY=LIST, such as cpu=001",
					   *filter);
		const char *key = arena_strndup(&options->arena, *filter, list++ - *filter);
		TRY(add_filter(options, key, &(string_vec){ &list, 1 }));
	}
	const char *percentage = options->percentage ?: "absolute";
	options->hist.relative = !strcmp(percentage, "relative");
	if (!options->hist.relative && strcmp(percentage, "absolute") != 0)
		return error_usage("--percentage: give 'absolute' or 'relative'");
	return nullptr;
}

static const char *usual_sort(const struct report_options *options,
			      const struct recording *recording)
{
	if (options->hist.by_branch)
		return "comm,dso_from,symbol_from,symbol_to,cycles";
	bool tracepoints = false;
	vec_for_each(event, &recording->events) {
		const struct perf_event_attr *attr = &(*event)->attr;
		if (attr->type == PERF_TYPE_TRACEPOINT && attr->sample_type & PERF_SAMPLE_RAW)
			tracepoints = true;
		else if (attr->type != PERF_TYPE_SOFTWARE || attr->config != PERF_COUNT_SW_DUMMY)
			return "comm,dso,symbol";
	}
	return tracepoints ? "trace" : "comm,dso,symbol";
}

static void order_by(struct hist_options *hist, const char *name)
{
	struct hist_order order = { ORDER_BY_KEY, name };
	enum field_kind kind;
	if (hist_field_named(name, &kind))
		order.by = kind == FIELD_CHILDREN  ? ORDER_BY_CHILDREN
			   : kind == FIELD_SAMPLES ? ORDER_BY_SAMPLES
						   : ORDER_BY_PERIOD;
	vec_push(&hist->order, order);
}

/* As in perf, the columns give the order, and so do the sort keys if a number is among them. */
static void resolve_order(struct report_options *options, const string_vec *sort)
{
	if (options->fields.len && **options->fields.at != '+')
		vec_for_each(name, &options->style.fields)
			order_by(&options->hist, *name);
	size_t ordering = 0;
	enum field_kind kind;
	for (size_t i = 0; i < sort->len; i++)
		if (hist_field_named(sort->at[i], &kind) && (!i || kind <= FIELD_OVERHEAD))
			ordering = i + 1;
	for (size_t i = 0; i < ordering; i++)
		order_by(&options->hist, sort->at[i]);
}

static void resolve_keys(struct report_options *options, const char *default_sort)
{
	struct hist_style *style = &options->style;
	AUTO_VEC string_vec names = {};
	vec_for_each(list, &options->fields) {
		if (**list == '+')
			parse_list("overhead_children,overhead", &options->arena, &style->fields);
		parse_list(*list + (**list == '+'), &options->arena, &style->fields);
	}
	bool extend = options->sort.len ? **options->sort.at == '+'
					: !options->fields.len || **options->fields.at == '+';
	if (extend)
		parse_list(default_sort, &options->arena, &names);
	vec_for_each(list, &options->sort)
		parse_list(*list + (**list == '+'), &options->arena, &names);
	resolve_order(options, &names);
	size_t sorted = names.len;
	vec_append(&names, style->fields.at, style->fields.len);

	for (size_t i = 0; i < names.len; i++) {
		enum field_kind kind;
		if (!hist_field_named(names.at[i], &kind)) {
			vec_push(&options->hist.keys, names.at[i]);
		} else if (i < sorted) {
			style->show_samples |= kind == FIELD_SAMPLES;
			style->show_period |= kind == FIELD_PERIOD;
		}
	}
}

static struct error *resolve_widths(struct report_options *options)
{
	AUTO_VEC string_vec items = {};
	parse_list(options->widths ?: "", &options->arena, &items);
	vec_for_each(item, &items) {
		uint64_t width;
		if (!parse_u64(*item, &width) || width > WIDEST_GIVEN_COLUMN)
			return error_usage("--column-widths: '%s' is not a width from 0 to %d",
					   *item, WIDEST_GIVEN_COLUMN);
		vec_push(&options->style.widths, width);
	}
	return nullptr;
}

static struct error *resolve_layout(struct report_options *options)
{
	struct hist_style *style = &options->style;
	if (style->separator && !strcmp(style->separator, "."))
		return error_usage("--field-separator: '.' is part of numbers; choose another");
	if (style->separator && !*style->separator)
		return error_usage("--field-separator: it is empty; give one such as ','");
	if (style->hierarchy && (style->separator || options->widths))
		return error_usage("--hierarchy has a layout of its own; leave out -t and -w");
	const char *color = options->color ?: "never";
	bool by_terminal = !strcasecmp(color, "auto");
	style->color = by_terminal ? isatty(STDOUT_FILENO) : !strcasecmp(color, "always");
	if (!by_terminal && !style->color && strcasecmp(color, "never") != 0)
		return error_usage("--stdio-color: give 'always', 'never' or 'auto'");
	if (style->hierarchy && options->children == CHOICE_YES)
		return error_usage("--hierarchy adds up its levels, and callers' shares do not add "
				   "up; leave out --children");
	return resolve_widths(options);
}

static bool take_kernel_period(const struct sample *sample, uint64_t *value)
{
	*value = sample->period;
	return sample_mode(sample) == PERF_RECORD_MISC_KERNEL;
}

static bool take_user_period(const struct sample *sample, uint64_t *value)
{
	*value = sample->period;
	return sample_mode(sample) == PERF_RECORD_MISC_USER;
}

struct error *report_options_resolve(struct report_options *options, const char *default_sort,
				     const struct recording *recording)
{
	static const struct measure modes[] = { { "sys", take_kernel_period, MEASURE_OVERHEAD },
						{ "usr", take_user_period, MEASURE_OVERHEAD } };
	struct hist_options *hist = &options->hist;
	for (size_t i = 0; options->cpu_utilization && i < ARRAY_LEN(modes); i++)
		vec_push(&hist->measures, &modes[i]);
	hist->grouping = options->grouping == CHOICE_YES  ? GROUP_ALL
			 : options->grouping == CHOICE_NO ? GROUP_NONE
							  : GROUP_AS_RECORDED;
	hist->by_branch = options->branches != CHOICE_NO && recording_has_branches(recording) &&
			  (options->branches == CHOICE_YES || !default_sort);
	if (options->branches == CHOICE_YES && !hist->by_branch)
		return error_format("'%s' has no branch stacks; record with -b", recording->path);
	TRY(resolve_layout(options));
	TRY(resolve_graph(options));
	TRY(check_graph(options, recording));
	TRY(resolve_filters(options));
	resolve_keys(options, default_sort ?: usual_sort(options, recording));
	if (!hist->keys.len && (!hist->order.len || options->style.hierarchy))
		return error_usage("no sort key was given; try --sort comm,dso,sym");
	return nullptr;
}

static bool names_key(const struct profile *profile, const char *typed, const char *name)
{
	const struct sort_key *key;
	AUTO(error_drop) struct error *unknown = sort_key_find(profile, typed, &key);
	return !unknown && !strcmp(key->name, name);
}

static bool uses_key(const struct report_options *options, const struct profile *profile,
		     const char *name)
{
	vec_for_each(typed, &options->hist.keys)
		if (names_key(profile, *typed, name))
			return true;
	vec_for_each(filter, &options->hist.filters)
		if (names_key(profile, filter->key, name))
			return true;
	return false;
}

struct error *report_options_fit_text(const struct report_options *options,
				      const struct profile *profile)
{
	const struct profile_options *given = &profile->options;
	if (given->time_quantum && !uses_key(options, profile, "time"))
		return error_usage("--time-quantum is the step of a sort key; add --sort time");
	if (given->cacheline_size && !uses_key(options, profile, "typecln") &&
	    !uses_key(options, profile, "dcacheline"))
		return error_usage("--cacheline-size needs --sort typecln or dcacheline");
	if (given->full_paths && !options->hist.calls_by_line &&
	    !uses_key(options, profile, "srcline") && !uses_key(options, profile, "srcfile"))
		return error_usage("--full-source-path needs --sort srcline or srcfile");
	return nullptr;
}

const char *report_options_for_stacks(const struct report_options *options)
{
	return options->max_stack != REPORT_MAX_STACK ? "--max-stack"
	       : options->children == CHOICE_YES      ? "--children"
	       : options->inlines == CHOICE_YES	      ? "--inline"
	       : options->inverted		      ? "--inverted"
						      : nullptr;
}

struct error *report_options_fit_json(const struct report_options *options)
{
	const char *option = style_needs_text(&options->style);
	return option ? error_usage("%s does not apply to --json; leave one of them out", option)
		      : nullptr;
}

bool report_options_given(const struct report_options *options)
{
	const struct hist_style *style = &options->style;
	return options->sort.len || options->fields.len || options->comms.len ||
	       options->dsos.len || options->symbols.len || options->filters.len ||
	       options->symbol_filter || options->hist.named_only || options->percentage ||
	       options->grouping || options->branches || options->cpu_utilization ||
	       options->call_graph || options->inlines || report_options_for_stacks(options) ||
	       options->widths || options->color || style->hierarchy || style->show_samples ||
	       style->show_period || style->quiet || style->separator || style->percent_limit;
}

const char *style_needs_text(const struct hist_style *style)
{
	if (style->graph.form == GRAPH_FLAT || style->graph.form == GRAPH_FOLDED)
		return "-g flat or folded";
	return style->graph.most_chains ? "a print limit in -g"
	       : style->hierarchy	? "--hierarchy"
	       : style->color		? "--stdio-color"
	       : style->widths.len	? "--column-widths"
	       : style->separator	? "--field-separator"
	       : style->quiet		? "--quiet"
					: nullptr;
}

void report_options_release(struct report_options *options)
{
	string_vec *lists[] = { &options->sort,	     &options->fields,	    &options->comms,
				&options->dsos,	     &options->symbols,	    &options->filters,
				&options->hist.keys, &options->style.fields };
	for (size_t i = 0; i < ARRAY_LEN(lists); i++)
		vec_release(lists[i]);
	vec_for_each(filter, &options->hist.filters)
		vec_release(&filter->names);
	vec_release(&options->hist.filters);
	vec_release(&options->style.widths);
	vec_release(&options->hist.order);
	vec_release(&options->hist.measures);
	arena_release(&options->arena);
}
