#include "util/view/annotation/listing.h"
#include "util/view/json.h"

static json_t *cost_json(struct code_cost cost, struct code_cost whole)
{
	return json_pack("{sf sI sI}", "share", cost_percent(cost.period, whole.period), "samples",
			 (json_int_t)cost.samples, "period", (json_int_t)cost.period);
}

static json_t *access_json(const struct typed_access *access)
{
	json_t *object = json_pack("{sb sb si}", "reads", access->reads, "writes", access->writes,
				   "size", access->size);
	if (!access->type) {
		json_put(object, "reason", json_string(type_gap_name(access->gap)));
		return object;
	}
	json_put(object, "type", json_name(access->type->name));
	json_put(object, "offset", json_integer((json_int_t)access->offset));
	AUTO_TEXT struct text field = {};
	if (type_add_field_name(&field, access->type, access->offset, access->size))
		json_put(object, "field", json_string(text_string(&field)));
	return object;
}

static json_t *line_json(const struct annotation *annotation, const struct annotation_line *line)
{
	bool is_source = line->kind == ANNOTATION_SOURCE;
	json_t *object = json_pack("{ss}", is_source ? "source" : "instruction", line->text);
	if (line->source && (is_source || line->costs)) {
		json_put(object, "file", json_name(line->source->file));
		json_put(object, "line", json_integer(line->source->line));
		if (line->source->function)
			json_put(object, "inlined", json_name(line->source->function));
	}
	if (is_source)
		return object;
	json_put(object, "address", json_address(line->address));
	if (line->target_address)
		json_put(object, "target", json_address(line->target_address));
	if (line->target_name)
		json_put(object, "target_name", json_string(line->target_name));
	if (line->target != ANNOTATION_NO_LINE)
		json_put(object, "target_index", json_integer(line->target));
	if (line->access)
		json_put(object, "access", access_json(line->access));
	if (line->costs) {
		json_t *costs = json_array();
		for (size_t i = 0; i < annotation->hot->events.len; i++)
			json_array_append_new(
				costs, cost_json(line->costs[i], annotation->function->costs[i]));
		json_put(object, "costs", costs);
	}
	return object;
}

/* Appends the object without its end, and starts an array as its last member. */
static void open_with_array(struct text *text, json_t *object, const char *name)
{
	text_add_json(text, object);
	text->len--;
	text_printf(text, ", \"%s\": [\n", name);
}

void listing_add_json(struct text *text, const struct listing *listing,
		      const struct annotation *annotation)
{
	const struct hot_code *hot = listing->hot;
	const struct hot_function *function = annotation->function;
	const struct dso *dso = machine_dso(hot->profile->machine, function->dso);
	json_t *costs = json_array();
	for (size_t i = 0; i < hot->events.len; i++)
		json_array_append_new(costs,
				      cost_json(function->costs[i], hot->events.at[i].total));
	AUTO_TEXT struct text name = {};
	hot_function_add_name(&name, hot, function);
	open_with_array(text,
			json_pack("{ss so so so so so}", "name", text_string(&name), "dso",
				  json_name(dso->name), "path", json_name(dso->path), "address",
				  json_address(annotation->address), "costs", costs, "notes",
				  json_lines(&annotation->notes)),
			"lines");
	vec_for_each(line, &annotation->lines) {
		text_puts(text, line == annotation->lines.at ? " " : ",\n ");
		text_add_json(text, line_json(annotation, line));
	}
	text_puts(text, "]}");
}

void listing_add_json_start(struct text *text, const struct listing *listing)
{
	json_t *events = json_array();
	vec_for_each(event, &listing->hot->events)
		json_array_append_new(
			events, json_pack("{so sI sI sb}", "name", json_name(event->name),
					  "samples", (json_int_t)event->total.samples, "period",
					  (json_int_t)event->total.period, "stepped_back",
					  event->steps_back && !listing->options.as_sampled));
	open_with_array(text, json_pack("{so}", "events", events), "functions");
}
