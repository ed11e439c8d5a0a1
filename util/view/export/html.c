/* One page that needs nothing else. page/ draws it from the JSON that is written here. */
#include "util/base/sort.h"
#include "util/base/version.h"
#include "util/view/data_types/heat_view.h"
#include "util/view/export/export.h"
#include "util/view/export/flame.h"
#include "util/view/sharing/json.h"
#include "util/view/sharing/text.h"

constexpr double LEAST_FRAME_PERCENT = 0.01;
constexpr double LEAST_TYPE_PERCENT = 0.1;
#define DATA_MARK "@DATA@"

enum {
	MOST_FUNCTIONS = 250,
};

static const unsigned char page[] = {
#embed "util/view/export/page.html" suffix(, 0)
};

static void label_frame(const struct flame_frame *frame, struct text *label)
{
	static const char *const kinds[] = { [FLAME_COMMAND] = "command",
					     [FLAME_USER] = "user",
					     [FLAME_KERNEL] = "kernel",
					     [FLAME_INLINED] = "inlined",
					     [FLAME_UNNAMED] = "unnamed" };
	/* Printable text has no tabs. */
	text_printf(label, "%s\t%s\t%s", frame->name, frame->dso, kinds[frame->kind]);
}

struct box {
	uint32_t label;
	uint64_t period, samples; /* of all that lies to its left */
};

/* Lays the sorted stacks side by side. A box ends where the next stack has another frame. */
struct boxes {
	const struct flame *flame;
	const struct hist_event *event;
	VEC(struct box) open;
	uint64_t period, samples;
	struct keymap used; /* the labels that `list` has */
	json_t *list, *labels;
	bool pruned;
};

static void close_boxes(struct boxes *boxes, size_t keep)
{
	for (; boxes->open.len > keep; boxes->open.len--) {
		const struct box *box = vec_last(&boxes->open);
		uint64_t period = boxes->period - box->period;
		if (hist_share(boxes->event, period) < LEAST_FRAME_PERCENT) {
			boxes->pruned = true;
			continue;
		}
		uint32_t label = keymap_add(&boxes->used, KEY(box->label));
		if (label == json_array_size(boxes->labels))
			json_array_append_new(boxes->labels,
					      json_string(boxes->flame->labels.at[box->label]));
		json_array_append_new(boxes->list,
				      json_pack("[iiIII]", (int)boxes->open.len, (int)label,
						(json_int_t)box->period, (json_int_t)period,
						(json_int_t)(boxes->samples - box->samples)));
	}
}

static json_t *flame_json(const struct flame *flame, uint32_t index, const struct hist_event *event)
{
	struct boxes boxes = { flame, event, .used = KEYMAP(1, 0), .list = json_array(),
			       .labels = json_array() };
	vec_for_each(stack, &flame->stacks) {
		if (flame_event(flame, stack) != index)
			continue;
		struct id_list frames = flame_frames(flame, stack);
		size_t same = 0;
		while (same < MIN(frames.len, boxes.open.len) &&
		       frames.at[same] == boxes.open.at[same].label)
			same++;
		close_boxes(&boxes, same);
		for (; same < frames.len; same++)
			vec_push(&boxes.open,
				 (struct box){ frames.at[same], boxes.period, boxes.samples });
		boxes.period += stack->period;
		boxes.samples += stack->samples;
	}
	close_boxes(&boxes, 0);
	vec_release(&boxes.open);
	keymap_release(&boxes.used);
	return json_pack("{sososbsIsI}", "labels", boxes.labels, "boxes", boxes.list, "pruned",
			 boxes.pruned, "period", (json_int_t)boxes.period, "samples",
			 (json_int_t)boxes.samples);
}

static json_t *function_json(const struct hist *hist, const struct hist_row *row)
{
	const struct hist_event *event = hist->tables.at[row->table].events.at;
	json_t *object =
		json_pack("{sfsfsI}", "self", hist_share(event, row->counts->period), "total",
			  hist_row_share(hist, row), "samples", (json_int_t)row->counts->samples);
	for (uint32_t key = 0; key < hist->keys; key++) {
		const struct hist_column *column = &hist->columns.at[key];
		json_put(object, column->key->name,
			 json_string(hist_cell_name(column, hist_row_cell(hist, row, key)->text)));
	}
	return object;
}

/* The rows with most cost of their own, and those that lead the table with their callees'. */
static json_t *functions_json(const struct hist *hist, const struct hist_table *table)
{
	size_t count = table->rows.len;
	AUTO_FREE struct ranked *order = xreallocarray(nullptr, count, sizeof(*order));
	for (size_t i = 0; i < count; i++)
		order[i] = (struct ranked){ ~hist->rows.at[table->rows.at[i]].counts->period, i };
	sort_ranked(order, count);
	json_t *functions = json_array();
	for (size_t i = 0; i < count; i++)
		if (i < MOST_FUNCTIONS || order[i].value < MOST_FUNCTIONS)
			json_array_append_new(
				functions,
				function_json(hist,
					      &hist->rows.at[table->rows.at[order[i].value]]));
	return functions;
}

/* An event's object lacks its flame graph; an event that the page leaves out has null. */
static struct error *put_functions(json_t *data, json_t *by_event, struct profile *profile,
				   const struct export_options *options)
{
	AUTO(hist_drop) struct hist *hist = hist_create(&options->rows);
	TRY(hist_add_profile(hist, profile));
	hist_finish(hist);
	/* Without groups, each event has the table with its index. */
	vec_for_each(table, &hist->tables) {
		const struct hist_event *event = table->events.at;
		bool shown = table->rows.len && export_wants_event(options, event->name);
		json_array_append_new(by_event,
				      shown ? json_pack("{sssIsIsbso}", "name", event->name,
							"samples", (json_int_t)event->samples,
							"period", (json_int_t)event->period,
							"is_time", event->is_time, "functions",
							functions_json(hist, table))
					    : json_null());
	}
	json_put(data, "has_stacks", json_boolean(hist->has_stacks));
	json_put(data, "notes", json_lines(&hist->gaps));
	return nullptr;
}

static struct error *put_events(json_t *data, struct profile *profile,
				const struct export_options *options)
{
	json_auto_t *by_event = json_array();
	TRY(put_functions(data, by_event, profile, options));
	export_end_stage();
	AUTO(flame_release) struct flame flame = {};
	TRY(flame_fill(&flame, profile, options, label_frame));
	json_t *events = json_array(), *object;
	size_t index;
	json_array_foreach(by_event, index, object)
	{
		if (json_is_null(object))
			continue;
		struct hist_event whole = { .period = json_integer_value(
						    json_object_get(object, "period")) };
		json_put(object, "flame", flame_json(&flame, index, &whole));
		json_array_append(events, object);
	}
	json_put(data, "events", events);
	return nullptr;
}

static struct error *put_heat(json_t *data, struct profile *profile,
			      const struct export_options *options)
{
	const struct heat_options filters = { export_filter(options, "dso"),
					      export_filter(options, "symbol") };
	AUTO(heat_map_drop) struct heat_map *map = nullptr;
	TRY(heat_map_create(profile, &filters, &map));
	json_put(data, "heat",
		 heat_json(map, &(struct heat_style){ .percent_limit = LEAST_TYPE_PERCENT,
						      .show_types = true }));
	return nullptr;
}

/* A recording that cannot answer gives the reason, and the rest of the page stands. */
static void put_sharing(json_t *data, struct profile *profile)
{
	const struct sharing_options options = {};
	AUTO(sharing_drop) struct sharing *sharing = nullptr;
	AUTO(error_drop) struct error *error = sharing_find(profile, &options, &sharing);
	if (error)
		return json_put(data, "no_sharing", json_name(error->message));

	json_t *object = sharing_json(sharing);
	AUTO_TEXT struct text text = {};
	for (size_t i = 0; i < sharing->findings.len; i++) {
		const struct sharing_finding *finding = &sharing->findings.at[i];
		json_t *line = json_array_get(json_object_get(object, "lines"), i);
		text_add_sharing_subject(&text, sharing, finding);
		json_put(line, "subject", json_take_text(&text));
		text_add_sharing_distance(&text, &finding->distance);
		json_put(line, "distance", json_take_text(&text));
	}
	if (!sharing->findings.len) {
		sharing_add_no_finding(sharing, &text);
		json_put(object, "headline", json_take_text(&text));
		text_add_sharing_doubt(&text, sharing);
		json_put(object, "doubt", json_take_text(&text));
	}
	sharing_add_basis(sharing, &text);
	json_put(object, "basis", json_take_text(&text));
	json_put(data, "sharing", object);
}

static json_t *about_json(const struct profile *profile, const struct export_options *options)
{
	const struct features *features = &profile->recording->features;
	json_t *command = json_array(), *filters = json_object();
	vec_for_each(word, &features->command_line)
		json_array_append_new(command, json_name(*word));
	vec_for_each(filter, &options->rows.filters) {
		json_t *names = json_array();
		vec_for_each(name, &filter->names)
			json_array_append_new(names, json_name(*name));
		json_put(filters, filter->key, names);
	}
	uint64_t first = features->first_sample_time, last = features->last_sample_time;
	return json_pack("{sssosososososI}", "version", PERCH_VERSION, "file",
			 json_name(basename(profile->recording->path)), "command", command,
			 "filters", filters, "cpu", json_name(features->cpu_description), "kernel",
			 json_name(features->os_release), "duration",
			 (json_int_t)(MAX(first, last) - first));
}

/* In JSON, '<' can only be in a string. Without one, nothing can end the element that holds it. */
static void write_page(json_t *data, FILE *out)
{
	AUTO_TEXT struct text json = {}, text = {};
	text_add_json(&json, data);
	const char *start = (const char *)page, *mark = strstr(start, DATA_MARK);
	text_add(&text, start, mark - start);
	vec_for_each(byte, &json) {
		if (*byte == '<')
			text_puts(&text, "\\u003c");
		else
			text_putc(&text, *byte);
	}
	text_puts(&text, mark + strlen(DATA_MARK));
	text_flush(&text, out);
}

struct error *export_html(struct profile *profile, const struct export_options *options, FILE *out)
{
	profile_keep(profile);
	binary_supply_expect_types(profile->options.binaries.supply);
	json_auto_t *data = json_object();
	TRY(put_events(data, profile, options));
	export_end_stage();
	TRY(put_heat(data, profile, options));
	put_sharing(data, profile);
	json_put(data, "about", about_json(profile, options));
	write_page(STEAL(data), out);
	return nullptr;
}
